"""Keeping the stored states in step with labels, adjudications and settings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from annotation.core.errors import StorageError
from annotation.core.gold import derive
from annotation.core.label import History
from annotation.core.project import Project
from annotation.workflows.access import Actor, reading, require_open
from annotation.workflows.catching_up import apply_some_changes
from annotation.workflows.discarding import clear_the_stage
from db import files, items, labels, staged, states
from db.connection import Db, Workspace


def refresh(db: Db, project: Project, pks: list[int]) -> None:
    # An item that is answered goes ahead of its step, or a stale tab could still void that answer.
    if since := staged.due(db):
        staged.apply_resending(db, since, pks)
    for batch in items.batches(pks):
        histories = labels.histories(db, project.id, batch)
        states.save(db, ((pk, derive(history, project)) for pk, history in histories.items()))


class NewStates:
    """What a change of the rules does to states: derived and staged first, so that no answer waits."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._start: staged.Start | None = None

    def stage(
        self,
        db: Db,
        project: Project,
        pks: list[int],
        changed: Callable[[History], History] = lambda same: same,
    ) -> None:
        """`project` is as it will be, and `changed` makes a history so."""
        self._start = staged.start(db, project.id)
        for batch in items.batches(pks):
            stored, histories = states.of_items(db, batch), labels.histories(db, project.id, batch)
            derived = [(pk, derive(changed(history), project)) for pk, history in histories.items()]
            if altered := [(pk, state) for pk, state in derived if state != stored[pk]]:
                with self._workspace.write_in_turn() as turn:
                    staged.add_states(turn, altered)

    def stage_resending(self, db: Db, project: Project, pks: list[int]) -> None:
        """On these items, only what is said under the present rubric, or a later one, will count."""
        self._start, version = staged.start(db, project.id), project.rubric_version
        for batch in items.batches(pks):
            histories = labels.histories(db, project.id, batch)
            derived = [(pk, derive(replace(h, min_version=version), project)) for pk, h in histories.items()]
            with self._workspace.write_in_turn() as turn:
                staged.add_states(turn, derived, version)

    def make_due(self, db: Db) -> None:
        """Last in the transaction that makes the change."""
        if self._start:
            staged.add_answered(db, self._start)
            staged.make_due(db, self._start)
            apply_some_changes(db)


@contextmanager
def changing_the_rules(actor: Actor, project: str) -> Iterator[NewStates]:
    """Around a change on which states depend. It cannot overlap another, or an import."""
    with reading(actor, project) as scope:
        require_open(scope)
    workspace = actor.workspace
    with files.bulk_turn(workspace):
        clear_the_stage(workspace)
        try:
            yield NewStates(workspace)
        finally:
            # If the disk is the trouble, whoever comes next does this.
            with suppress(StorageError):
                clear_the_stage(workspace)
