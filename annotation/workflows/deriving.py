"""Keeping the stored states in step with labels, adjudications and settings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from annotation.core.gold import derive
from annotation.core.label import History, Task
from annotation.core.project import Project
from annotation.workflows.access import Actor, reading
from db import files, items, labels, states
from db.connection import Db


def refresh(db: Db, project: Project, pks: list[int]) -> None:
    for batch in items.batches(pks):
        histories = labels.histories(db, project.id, batch)
        states.save(db, ((pk, derive(history, project)) for pk, history in histories.items()))


@contextmanager
def changing_the_rules(actor: Actor, project: str) -> Iterator[None]:
    """Around a change on which states depend. It cannot overlap another, or an import."""
    with reading(actor, project):
        pass
    with files.bulk_turn(actor.workspace):
        yield


@dataclass(frozen=True)
class Forecast:
    """The states that a change will alter, derived before it so that answers need not wait for that."""

    project: Project
    altered: list[states.Row]
    next_seqs: dict[Task, int]

    def apply(self, db: Db) -> None:
        """In the transaction that makes the change, and after it."""
        states.save_rows(db, self.altered)
        answered_since = {
            item
            for task, seq in self.next_seqs.items()
            for item in labels.items_answered_from(db, self.project.id, task, seq)
        }
        refresh(db, self.project, sorted(answered_since))


def forecast(
    db: Db, project: Project, pks: list[int], changed: Callable[[History], History] = lambda history: history
) -> Forecast:
    """`project` is as it will be, and `changed` makes a history so."""
    altered = []
    for batch in items.batches(pks):
        stored = states.of_items(db, batch)
        for pk, history in labels.histories(db, project.id, batch).items():
            if (state := derive(changed(history), project)) != stored[pk]:
                altered.append(states.row(pk, state))
    return Forecast(project, altered, {task: labels.next_seq(db, task) for task in Task})
