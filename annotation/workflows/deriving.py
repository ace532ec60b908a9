"""Keeping the stored states in step with labels, adjudications and settings."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotation.core.gold import derive
from annotation.core.project import Project
from annotation.workflows.access import Actor, Scope, reading, writing
from db import files, items, labels, states
from db.connection import Db


def refresh(db: Db, project: Project, pks: list[int]) -> None:
    for batch in items.batches(pks):
        histories = labels.histories(db, project.id, batch)
        states.save(db, ((pk, derive(history, project)) for pk, history in histories.items()))


@contextmanager
def changing_the_rules(actor: Actor, project: str) -> Iterator[Scope]:
    """For a change on which states depend. It cannot overlap an import, which derives states in advance."""
    with reading(actor, project):
        pass
    with files.bulk_turn(actor.workspace), writing(actor, project) as scope:
        yield scope
