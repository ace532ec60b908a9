"""Stores a checked import in short transactions, between which people's labels get through."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace

from annotation.core.errors import StorageError
from annotation.core.gold import derive
from annotation.core.item import Image
from annotation.core.label import Adjudication, History, Label, Task
from annotation.core.merge import Addition
from annotation.core.project import Project
from annotation.workflows.access import Actor, writing
from annotation.workflows.deriving import refresh
from annotation.workflows.keeping import audit
from db import imports, labels, people, verdicts
from db.connection import Db, Workspace
from db.labels import Origin


class ImportWriter:
    def __init__(self, project: Project, opened: imports.OpenImport) -> None:
        self.project = project
        self._opened = opened
        self._origin = Origin(time.time(), import_id=opened.id)
        self._people: dict[str, int] = {}
        self._judges: dict[str, int] = {}

    def add_images(self, db: Db, images: list[Image]) -> None:
        imports.add_images(db, self._opened, images)

    def add(self, db: Db, additions: list[Addition]) -> None:
        version = self.project.rubric_version
        next_item, next_label = imports.next_item(db), labels.next_seq(db, Task.LABEL)
        next_final = labels.next_seq(db, Task.ADJUDICATE)
        set_aside = people.set_aside(db, self.project.id)
        new_labels: list[tuple[int, Label]] = []
        new_finals: list[tuple[int, Adjudication]] = []
        new_verdicts = []
        for added in additions:
            if added.stored:
                history = added.stored.history
                history = replace(history, has_content=history.has_content or bool(added.messages))
            else:
                history = History(next_item, bool(added.messages), set_aside=set_aside)
                next_item += 1
            for vote in added.votes:
                seq, person = next_label + len(new_labels), self._person(db, vote.annotator)
                label = Label(seq, person, vote.answers, version, flagged=vote.flagged, note=vote.note)
                history.labels.append(label)
                new_labels.append((history.item, label))
            if added.final:
                saw = tuple(label.seq for label in history.current())
                final = Adjudication(next_final + len(new_finals), None, added.final, version, saw)
                final = replace(final, **asdict(added.grounds))
                history.adjudications.append(final)
                new_finals.append((history.item, final))
            new_verdicts += [(history.item, self._judge(db, v.judge), v) for v in added.verdicts]
            imports.add_item(db, self._opened, history.item, added, derive(history, self.project))
        labels.add_labels(db, self.project, new_labels, self._origin)
        labels.add_adjudications(db, self.project, new_finals, self._origin)
        verdicts.add(db, new_verdicts, self._origin)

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
    """What is written becomes visible when the block ends, or not at all. The caller holds the bulk turn."""
    workspace = actor.workspace
    discard_unfinished(workspace)
    with writing(actor, name) as scope:
        project = scope.project
        opened = imports.begin(scope.db, project.id, file_names, labelled_by, scope.now)
    try:
        yield ImportWriter(project, opened)
        with workspace.write() as db:
            refresh(db, project, imports.finish(db, opened, time.time()))
            audit.record(replace(scope, db=db), "import.add", files=file_names, labelled_by=labelled_by)
    except BaseException:
        # If the disk is the trouble, the rows stay hidden until the next import removes them.
        with suppress(StorageError):
            discard_unfinished(workspace)
        raise


def discard_unfinished(workspace: Workspace) -> None:
    more = True
    while more:
        with workspace.write_in_turn() as db:
            more = imports.discard_some(db)
