"""Asking a model for its verdicts, and storing each reply."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

from annotation.core.judge import Ending, Style
from annotation.core.judge_run import Tally
from annotation.core.records import Verdict
from annotation.core.rubric import Rubric
from annotation.models.batch import ask_each
from annotation.models.chat import Chat
from annotation.models.client import Client, Failure
from annotation.models.completion import Reply
from annotation.models.endpoint import Endpoint
from annotation.models.own_verdict import own_verdict
from annotation.models.prompt import Shown, reply_schema
from annotation.models.quotes import checked_quotes
from annotation.workflows.access import Actor, reading, writing
from annotation.workflows.judge_runs.judge_drafts import Draft
from annotation.workflows.judge_runs.judge_plans import Order
from annotation.workflows.judge_runs.judge_prompts import Prompts
from annotation.workflows.judge_runs.judge_storing import store
from annotation.workflows.lookup import require_still_there
from db import judge_versions

UNREADABLE = "unreadable"


@dataclass
class Asking:
    actor: Actor
    project: str
    draft: Draft
    prompts: Prompts
    rubric: Rubric
    tally: Tally

    def ask(self, endpoint: Endpoint, order: Order, pks: list[int], tick: Callable[[], None]) -> None:
        definition = self.draft.definition
        client = Client(
            endpoint,
            definition.model,
            temperature=definition.temperature,
            reply_schema=reply_schema(definition) if definition.constrained else None,
            max_tokens=order.max_tokens,
            timeout=order.timeout,
            retries=order.retries,
        )
        with closing(client):
            ask_each(client, self._requests(pks), self._keep, concurrency=order.concurrency, tick=tick)

    def _requests(self, pks: list[int]) -> Iterator[tuple[tuple[int, Shown], Chat]]:
        for item in pks:
            # A snapshot held for a whole run would keep the write-ahead log from being emptied.
            with reading(self.actor, self.project) as scope:
                require_still_there(scope, [item])
                shown = self.prompts.shown(scope.db, item)
                chat = self.prompts.chat(scope.db, shown)
            yield (item, shown), chat

    def _keep(self, about: tuple[int, Shown], reply: Reply | Failure) -> None:
        (item, shown), tally = about, self.tally
        if isinstance(reply, Failure):
            tally.count_failure(reply.message)
            return
        label = own_verdict(reply, shown.text, self.rubric)
        has_quotes = self.draft.definition.style is Style.EVIDENCE
        quotes = checked_quotes(reply.text, shown.passages) if has_quotes else []
        verdict = Verdict(self.draft.name, self.rubric.main.id, label, reply.text)
        with writing(self.actor, self.project) as scope:
            draft = store(scope, self.draft, [(item, verdict)])
            judge_versions.add_reply(scope.db, reply.ending, reply.input_tokens, reply.output_tokens, quotes)
        self.draft = draft
        tally.count(None if label else UNREADABLE if reply.ending is Ending.COMPLETE else reply.ending.value)
        tally.input_tokens += reply.input_tokens
        tally.output_tokens += reply.output_tokens
        tally.quotes += len(quotes)
        tally.quotes_not_found += sum(quote.span is None for quote in quotes)
