"""Keeping the stored states in step with labels, adjudications and settings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from annotation.core.errors import StorageError
from annotation.core.gold import derive
from annotation.core.label import History
from annotation.core.project import Project
from annotation.workflows.access import Actor, reading, require_open
from annotation.workflows.catching_up import apply_some_changes, catch_up
from db import files, items, labels, staged, states
from db.connection import Db, Workspace


def refresh(db: Db, project: Project, pks: list[int]) -> None:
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
        _clear_the_stage(workspace)
        try:
            yield NewStates(workspace)
        finally:
            # If the disk is the trouble, whoever comes next does this.
            with suppress(StorageError):
                _clear_the_stage(workspace)


def _clear_the_stage(workspace: Workspace) -> None:
    """Applies what is due, and discards what never became so."""
    catch_up(workspace)
    with workspace.read() as db:
        more = staged.has_any(db)
    while more:
        with workspace.write_in_turn() as db:
            more = staged.discard_some(db)
