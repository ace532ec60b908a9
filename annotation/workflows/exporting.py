"""Exporting gold, labels, items or verdicts, all from one snapshot."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path

from annotation.core.errors import BadInput
from annotation.core.gold import State
from annotation.core.item import Item
from annotation.core.records import Exported, Vote
from annotation.formats.writing import EXPORT_SUFFIXES, What, write_export
from annotation.workflows.access import Actor, Scope, reading
from db import files, items, labels, people, states, verdicts

__all__ = ["EXPORT_SUFFIXES", "What"]


@dataclass(frozen=True)
class Written:
    path: str
    what: str
    lines: int
    open_disputes: int
    pending: int


def export(actor: Actor, project: str, what: What, path: Path) -> Written:
    with reading(actor, project) as scope:
        if files.is_part_of(actor.workspace, path):
            raise BadInput(f"{path} is the workspace itself. Choose another file.")
        chosen = [State.AGREED, State.ADJUDICATED] if what == "gold" else list(State)
        pks = states.in_states(scope.db, scope.project.id, chosen)
        rows = partial(_exported, scope, pks, with_content=what in ("gold", "items"))
        lines = write_export(path, what, scope.project.rubric, rows, partial(items.image, scope.db))
        status = states.status(scope.db, scope.project.id)
        return Written(str(path), what, lines, status.disputed, status.pending)


def _exported(scope: Scope, all_pks: list[int], *, with_content: bool) -> Iterator[Exported]:
    db, names = scope.db, people.names(scope.db)
    for pks in items.batches(all_pks):
        histories, item_states = labels.histories(db, scope.project.id, pks), states.of_items(db, pks)
        judged = verdicts.of_items(db, pks)
        contents = items.each_messages(db, pks) if with_content else repeat([], len(pks))
        for row, messages in zip(items.by_pks(db, pks), contents, strict=True):
            history, state = histories[row.pk], item_states[row.pk]
            votes = [Vote(names[v.person], v.answers, v.note, v.flagged) for v in history.current()]
            final = history.adjudication if state.final else None
            yield Exported(
                item=Item(row.id, messages, row.metadata, row.group),
                resolution=state.state,
                gold=state.answers,
                votes=sorted(votes, key=lambda vote: vote.annotator),
                verdicts=list(judged[row.pk].values()),
                reason=final.reason if final else "",
                guideline_unclear=bool(final and final.unclear),
                self_adjudicated=bool(final and final.own),
            )
