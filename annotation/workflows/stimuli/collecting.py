"""Asking the models under test for responses. Each is saved as it arrives, and an import makes the items."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from annotation.core.collection import Collected, Order, Request
from annotation.core.item import image_hashes
from annotation.core.judge import Ending
from annotation.core.progress import Progress, no_progress
from annotation.core.records import LabelledBy, Mapping, Record, Source
from annotation.models.batch import ask_each
from annotation.models.client import Client, Failure
from annotation.models.completion import Reply
from annotation.models.endpoint import Endpoint
from annotation.models.request import as_chat
from annotation.workflows import endpoints
from annotation.workflows.access import Actor, kept_to, reading, require_open, writing
from annotation.workflows.imports.importing import import_records
from annotation.workflows.keeping import audit
from annotation.workflows.stimuli.collect_plans import Plan, planned
from db import responses


def collect(
    actor: Actor,
    project: str,
    source: Source,
    mapping: Mapping,
    order: Order,
    progress: Progress = no_progress,
    warn: Callable[[list[str]], None] = lambda warnings: None,
) -> Collected:
    """`warn` gets the warnings before anything is sent."""
    with reading(actor, project) as scope:
        require_open(scope)
        actor = kept_to(actor, scope)
        endpoint, project_id = endpoints.permitted(actor, scope, order.base_url), scope.project.id
    with (
        responses.turn(actor.workspace, project_id),
        planned(actor, project, source, mapping, order, progress) as plan,
    ):
        tally = Collected(skipped=plan.skipped, warnings=plan.warnings)
        tally.warnings += endpoint.warnings()
        warn(tally.warnings)
        if asking := len(plan.wanted[: order.limit]):
            with writing(actor, project) as scope:
                audit.record(scope, "items.collect", models=list(order.models.values()), requests=asking)
        run = _Run(actor, project, project_id, order, plan, tally)
        try:
            run.ask(endpoint, progress)
        finally:
            run.make_items(f"responses to {source.name}")
    tally.left = len(plan.wanted) - tally.asked
    return tally


@dataclass
class _Run:
    actor: Actor
    project: str
    project_id: int
    order: Order
    plan: Plan
    tally: Collected

    def ask(self, endpoint: Endpoint, progress: Progress) -> None:
        order, tally, requests = self.order, self.tally, self.plan.wanted[: self.order.limit]

        def tick() -> None:
            counts = (
                f"{tally.asked:,} of {len(requests):,}, {tally.blocked:,} blocked, {tally.failed:,} failed"
            )
            progress(f"Collecting: {counts}", tally.asked / len(requests))

        for name, of_model in groupby(requests, lambda request: request.model):
            client = Client(
                endpoint,
                order.models[name],
                temperature=order.temperature,
                max_tokens=order.max_tokens,
                timeout=order.timeout,
                retries=order.retries,
            )
            chats = ((one, as_chat(one.prompt.messages, self.plan.prompts.image)) for one in of_model)
            with closing(client):
                ask_each(client, chats, self._keep, concurrency=order.concurrency, tick=tick)

    def make_items(self, origin: str) -> None:
        if self.plan.paid:
            imported = import_records(self.actor, self.project, origin, self._records(), LabelledBy.UNKNOWN)
            self.tally.items = imported.items
        with self.actor.workspace.write() as db:
            responses.forget_stored(db, self.project_id)

    def _keep(self, request: Request, reply: Reply | Failure) -> None:
        tally = self.tally
        if isinstance(reply, Failure):
            tally.count_failure(f"{request.model}: {reply.message}")
            return
        fingerprint = request.fingerprint(self.order)
        with writing(self.actor, self.project) as scope:
            responses.add(scope.db, self.project_id, request.item_id, fingerprint, reply.text, reply.ending)
        self.plan.paid.append(request)
        tally.blocked += reply.ending is Ending.BLOCKED
        tally.done += reply.ending is not Ending.BLOCKED
        tally.cut_off += reply.ending is Ending.CUT_OFF
        tally.input_tokens += reply.input_tokens
        tally.output_tokens += reply.output_tokens

    def _records(self) -> Iterator[Record]:
        """In the table's order, not in that of the responses' arrival."""
        places = {prompt: place for place, prompt in enumerate(self.plan.prompts.items)}
        seen: set[str] = set()
        for request in sorted(self.plan.paid, key=lambda one: (one.model, one.trial, places[one.prompt.id])):
            with self.actor.workspace.read() as db:
                item = request.item(self.order, *responses.get(db, self.project_id, request.item_id))
            new = set(image_hashes(item.messages)) - seen
            seen |= new
            yield Record(item.id, item, [self.plan.prompts.image(sha256) for sha256 in new])
