"""The routes that the labelling component calls. docs/component.md describes them."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from annotation.core.errors import BadInput
from annotation.core.label import Task
from annotation.workflows.access import Visitor
from annotation.workflows.labelling import cards, personal
from annotation.workflows.labelling import sync as loop
from annotation.workflows.labelling.answering import Submission
from annotation.workflows.logs import log, without_quotes
from annotation.workflows.sign_in import signed_in
from pages.parts.views import card_json, rubric_json
from pages.server.replies import SomebodyElse
from pages.server.site import site

MAX_BODY_BYTES = 16_000_000
_SUBMISSION = TypeAdapter(Submission)


class Call(BaseModel):
    project: str
    person: str
    task: Task = Task.LABEL
    answers: list[dict[str, Any]] = Field([], max_length=100)
    held: list[str] = Field([], max_length=200)
    passed: list[str] = Field([], max_length=5000)
    rubric_version: int | None = None
    leaving: bool = False
    key: str = ""
    names: bool = False
    before: int | None = Field(None, ge=0, lt=1 << 62)
    only_skipped: bool = False
    opted_out: list[str] | None = None


def endpoint(handle: Callable[[Visitor, Call], dict[str, Any]]) -> Callable[[Request], Awaitable[Response]]:
    def respond(visitor: Visitor, body: bytes) -> Response:
        person = signed_in(visitor)
        call = _parse(body)
        if call.person != site().person_key(person.id):
            raise SomebodyElse("Somebody else is signed in on this browser now. Reload the page.")
        return JSONResponse(handle(visitor, call))

    async def route(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise BadInput("The request is too large.")
        return await run_in_threadpool(respond, site().visitor(request.cookies), bytes(body))

    return route


def sync(visitor: Visitor, call: Call) -> dict[str, Any]:
    submissions, malformed = [], []
    for answer in call.answers:
        try:
            submissions.append(
                _SUBMISSION.validate_python({k: v for k, v in answer.items() if v is not None})
            )
        except ValidationError as error:
            malformed.append(loop.Result(str(answer.get("token")), saved=False, message=_describe(error)))
    turn = loop.sync(
        visitor, call.project, call.task, submissions, call.held, call.passed, leaving=call.leaving
    )
    for refused in (result for result in turn.results + malformed if not result.saved):
        name, cause = signed_in(visitor).name, without_quotes(refused.message)
        log.warning("Refused an answer of %r in %r: %s", name, call.project, cause)
    return {
        "results": [asdict(result) for result in turn.results + malformed],
        "cards": [card_json(card) for card in turn.cards],
        "drop": turn.drop,
        "progress": asdict(turn.progress),
        "waiting": asdict(turn.waiting),
        "rubric": None if call.rubric_version == turn.project.rubric_version else rubric_json(turn.project),
    }


def card(visitor: Visitor, call: Call) -> dict[str, Any]:
    return card_json(cards.card(visitor, call.task, call.key, names=call.names))


def history(visitor: Visitor, call: Call) -> dict[str, Any]:
    return asdict(
        personal.history(visitor, call.project, call.task, call.before, only_skipped=call.only_skipped)
    )


def examples(visitor: Visitor, call: Call) -> dict[str, Any]:
    return {"cards": [card_json(example) for example in cards.examples(visitor, call.project)]}


def categories(visitor: Visitor, call: Call) -> dict[str, Any]:
    if call.opted_out is None:
        return asdict(personal.categories(visitor, call.project))
    return asdict(personal.opt_out(visitor, call.project, call.opted_out))


def image(request: Request) -> Response:
    found = cards.image(
        site().visitor(request.cookies), request.path_params["key"], request.path_params["sha256"]
    )
    # Kept by the browser so that a prefetched image shows at once; `Vary` ends that with the sign-in.
    headers = {"Cache-Control": "private, max-age=3600, immutable", "Vary": "Cookie"}
    return Response(found.data, media_type=found.media_type, headers=headers)


def _parse(body: bytes) -> Call:
    try:
        # A browser can send half an emoji, which UTF-8 cannot hold; that must not cost the answer.
        return Call.model_validate_json(
            json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
        )
    except ValidationError as error:
        raise BadInput(_describe(error)) from None
    except (ValueError, RecursionError):
        raise BadInput("The request is not JSON.") from None


def _describe(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"The request cannot be read: {'.'.join(map(str, first['loc']))}: {first['msg']}."
