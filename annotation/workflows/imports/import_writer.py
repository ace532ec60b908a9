"""Stores a checked import in short transactions, between which people's labels get through."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count

from annotation.core.errors import StorageError
from annotation.core.gold import derive
from annotation.core.item import Image
from annotation.core.label import Adjudication, History, Label, Task
from annotation.core.merge import Addition
from annotation.core.project import Project
from annotation.workflows.access import Actor, writing
from annotation.workflows.catching_up import apply_some_changes, catch_up
from annotation.workflows.discarding import discard_unfinished
from annotation.workflows.imports.first_states import FirstStates
from annotation.workflows.keeping import audit
from db import imports, labels, people, staged, states, verdicts
from db.connection import Db
from db.labels import Origin

# How many of the labels that are there already one transaction derives states from.
_TURN_LABELS = 10_000


def in_turns(additions: list[Addition]) -> Iterator[list[Addition]]:
    """Splits a batch, so that a transaction is short however many labels its items have already."""
    turn: list[Addition] = []
    earlier = 0
    for added in additions:
        turn.append(added)
        earlier += len(added.stored.history.labels) if added.stored else 0
        if earlier >= _TURN_LABELS:
            yield turn
            turn, earlier = [], 0
    if turn:
        yield turn


class ImportWriter:
    def __init__(self, project: Project, opened: imports.OpenImport) -> None:
        self.project = project
        self._opened = opened
        self._origin = Origin(time.time(), import_id=opened.id)
        self._people: dict[str, int] = {}
        self._judges: dict[str, int] = {}
        self._first_states = FirstStates(project)

    def add_images(self, db: Db, images: list[Image]) -> None:
        imports.add_images(db, self._opened, images)

    def add(self, db: Db, additions: list[Addition]) -> None:
        pairs = list(zip(additions, self._histories(db, additions), strict=True))
        new_labels, new_finals = self._extend_by_labels(db, pairs), self._extend_by_finals(db, pairs)
        imports.add_items(
            db,
            self._opened,
            {history.item: added for added, history in pairs if not added.stored},
            [states.row(h.item, self._first_states.of(h)) for added, h in pairs if not added.stored],
        )
        known = [(added, history) for added, history in pairs if added.stored]
        imports.stage_details(
            db, self._opened, {h.item: added for added, h in known if added.updates_details}
        )
        altered = [history for added, history in known if added.votes or added.final or added.messages]
        staged.add_states(db, ((history.item, derive(history, self.project)) for history in altered))
        labels.add_labels(db, self.project, new_labels, self._origin)
        labels.add_adjudications(db, self.project, new_finals, self._origin)
        judged = [(h.item, self._judge(db, one.judge), one) for added, h in pairs for one in added.verdicts]
        verdicts.add(db, judged, self._origin)

    def _histories(self, db: Db, additions: list[Addition]) -> Iterator[History]:
        numbers, set_aside = count(imports.next_item(db)), people.set_aside(db, self.project.id)
        for added in additions:
            if added.stored:
                added.stored.history.has_content |= bool(added.messages)
                yield added.stored.history
            else:
                yield History(next(numbers), bool(added.messages), set_aside=set_aside)

    def _extend_by_labels(self, db: Db, pairs: list[tuple[Addition, History]]) -> list[tuple[int, Label]]:
        seqs, version, new = count(labels.next_seq(db, Task.LABEL)), self.project.rubric_version, []
        for added, history in pairs:
            for vote in added.votes:
                person = self._person(db, vote.annotator)
                label = Label(next(seqs), person, vote.answers, version, flagged=vote.flagged, note=vote.note)
                history.labels.append(label)
                new.append((history.item, label))
        return new

    def _extend_by_finals(
        self, db: Db, pairs: list[tuple[Addition, History]]
    ) -> list[tuple[int, Adjudication]]:
        seqs, version, new = count(labels.next_seq(db, Task.ADJUDICATE)), self.project.rubric_version, []
        for added, history in pairs:
            if added.final:
                saw = tuple(label.seq for label in history.current())
                final = Adjudication(next(seqs), None, added.final, version, saw, **vars(added.grounds))
                history.adjudications.append(final)
                new.append((history.item, final))
        return new

    def _person(self, db: Db, name: str) -> int:
        if name not in self._people:
            self._people[name] = people.ensure_imported(db, name, self._opened.id)
        return self._people[name]

    def _judge(self, db: Db, name: str) -> int:
        if name not in self._judges:
            self._judges[name] = verdicts.ensure_judge(db, self.project.id, name, self._opened.id)
        return self._judges[name]


@contextmanager
def import_writer(actor: Actor, name: str, file_names: list[str], labelled_by: str) -> Iterator[ImportWriter]:
    """What is written becomes visible when the block ends, or not at all.

    The caller holds the bulk turn, and has discarded what an earlier import left.
    """
    workspace = actor.workspace
    with writing(actor, name) as scope:
        project = scope.project
        opened = imports.begin(scope.db, project.id, file_names, labelled_by, scope.now)
        start = staged.start(scope.db, project.id)
    try:
        yield ImportWriter(project, opened)
        with workspace.write() as db:
            imports.finish(db, opened, time.time())
            staged.make_due(db, start)
            apply_some_changes(db)
            audit.record(replace(scope, db=db), "import.add", files=file_names, labelled_by=labelled_by)
    except BaseException:
        # If the disk is the trouble, the rows stay hidden until the next import removes them.
        with suppress(StorageError):
            discard_unfinished(workspace)
        raise
    # The import is whole by now. If the disk is the trouble, whoever comes next catches up.
    with suppress(StorageError):
        catch_up(workspace)
