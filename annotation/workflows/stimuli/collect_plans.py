"""What a collection still has to ask for, and a dry run that shows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from annotation.core.collection import DryRun, Order, Request
from annotation.core.errors import BadInput, shorten
from annotation.core.item import image_hashes, part_text
from annotation.core.model_run import CHARACTERS_A_TOKEN
from annotation.core.problems import Problems
from annotation.core.progress import Progress, no_progress
from annotation.core.records import Mapping, Source
from annotation.formats.stimuli.prompts import NOTHING_SENT, Prompts, open_prompts
from annotation.models.chat import readable
from annotation.models.request import as_chat
from annotation.workflows.access import Actor, Scope, reading
from db import items, responses


@dataclass
class Plan:
    """`paid` have a response from a run that ended before it made items of them; `stored` are items."""

    prompts: Prompts
    wanted: list[Request] = field(default_factory=list)
    paid: list[Request] = field(default_factory=list)
    stored: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def skipped(self) -> int:
        return self.stored + len(self.paid)


@contextmanager
def planned(
    actor: Actor, project: str, source: Source, mapping: Mapping, order: Order, progress: Progress
) -> Iterator[Plan]:
    with reading(actor, project) as scope:
        rubric = scope.project.rubric
    with open_prompts(source, mapping, rubric, order.system, progress) as prompts:
        with reading(actor, project) as scope:
            plan = _plan(scope, prompts, order)
        yield plan


def dry_run(actor: Actor, project: str, source: Source, mapping: Mapping, order: Order) -> DryRun:
    with planned(actor, project, source, mapping, order, no_progress) as plan:
        requests = plan.wanted[: order.limit]
        sent = [request.prompt.messages for request in requests]
        parts = (part for messages in sent for message in messages for part in message["content"])
        return DryRun(
            len(requests),
            plan.skipped,
            sum(1 for messages in sent for _ in image_hashes(messages)),
            sum(len(part_text(part)) for part in parts) // CHARACTERS_A_TOKEN,
            requests[0].item_id if requests else None,
            readable(as_chat(sent[0], plan.prompts.image)) if sent else [],
            plan.warnings,
        )


def _plan(scope: Scope, prompts: Prompts, order: Order) -> Plan:
    plan, problems, ids = Plan(prompts), Problems(NOTHING_SENT), set()
    waiting = responses.fingerprints(scope.db, scope.project.id)
    for request in _requests(prompts, order):
        with problems.at(shorten(request.item_id, 120)):
            if request.item_id in ids:
                raise BadInput("Two requests would get this id. Name the models anew, as NAME=MODEL.")
            ids.add(request.item_id)
            if _is_stored(scope, request, order):
                plan.stored += 1
            elif request.item_id in waiting and waiting[request.item_id] == request.fingerprint(order):
                plan.paid.append(request)
            else:
                plan.wanted.append(request)
    problems.raise_if_any()
    if order.trials > 1 and order.temperature == 0:
        plan.warnings.append("At temperature 0, the trials of a prompt will hardly differ.")
    return plan


def _requests(prompts: Prompts, order: Order) -> Iterator[Request]:
    for model in order.models:
        for trial in range(1, order.trials + 1):
            yield from (Request(prompt, model, trial) for prompt in prompts.items.values())


def _is_stored(scope: Scope, request: Request, order: Order) -> bool:
    row = items.by_id(scope.db, scope.project.id, request.item_id)
    if row is None:
        return False
    way_out = "Use another project, or another name for the model: NAME=MODEL."
    if items.messages(scope.db, row.pk)[:-1] != request.prompt.messages:
        raise BadInput(f"The project has this item with another prompt or image. {way_out}")
    if (earlier := row.metadata.get("temperature", order.temperature)) != order.temperature:
        raise BadInput(f"The project has this item at temperature {earlier}. {way_out}")
    return True
