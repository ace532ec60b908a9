"""The routes of the labelling component."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from annotation.core.errors import BadInput
from annotation.workflows.labelling import cards
from annotation.workflows.sign_in import signed_in
from pages.server.calls import HANDLERS
from pages.server.site import site

CALL_PATHS = {f"/api/{name}": name for name in HANDLERS}
MAX_BODY_BYTES = 16_000_000
# The worker looks the sign-in up. Of a stranger's request, no more than this is read before that.
UNCHECKED_BYTES = 64_000


def endpoint(name: str) -> Callable[[Request], Awaitable[Response]]:
    async def route(request: Request) -> Response:
        visitor = site().visitor(request.cookies)
        body = bytearray()
        async for chunk in request.stream():
            if len(body) <= UNCHECKED_BYTES < len(body) + len(chunk):
                await run_in_threadpool(signed_in, visitor)
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise BadInput("The request is too large.")
        reply = await asyncio.wrap_future(site().worker.ask(name, visitor.token, bytes(body)))
        return Response(reply, media_type="application/json")

    return route


def image(request: Request) -> Response:
    found = cards.image(
        site().visitor(request.cookies), request.path_params["key"], request.path_params["sha256"]
    )
    # Kept by the browser so that a prefetched image shows at once; `Vary` ends that with the sign-in.
    headers = {"Cache-Control": "private, max-age=3600, immutable", "Vary": "Cookie"}
    return Response(found.data, media_type=found.media_type, headers=headers)
