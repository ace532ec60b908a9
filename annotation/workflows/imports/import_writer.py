"""Stores a checked import in short transactions, between which people's labels get through."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count

from annotation.core.errors import StorageError
from annotation.core.gold import derive
from annotation.core.item import Image
from annotation.core.label import Adjudication, History, Label
from annotation.core.merge import Addition
from annotation.core.problems import Problems
from annotation.workflows.access import Actor, Scope, writing
from annotation.workflows.catching_up import apply_some_changes, catch_up
from annotation.workflows.discarding import discard_unfinished
from annotation.workflows.imports.checking import Batch, up_to_date
from annotation.workflows.imports.first_states import FirstStates
from annotation.workflows.imports.overlapping import Overlap, overlapping
from annotation.workflows.keeping import audit
from db import imports, people, staged, verdicts
from db.connection import Db, Workspace
from db.import_rows import ImportRows, Numbered
from db.labels import Origin

# An item that is there already is worked on within its transaction. This is how many of their labels, old and
# new, one takes on; the item itself counts as several.
_TURN_LABELS, _ITEM_AS_LABELS = 10_000, 6


def _in_turns(known: list[Addition]) -> Iterator[list[Addition]]:
    turn: list[Addition] = []
    work = 0
    for added in known:
        turn.append(added)
        earlier = added.stored.history.labels if added.stored else []
        work += _ITEM_AS_LABELS + len(earlier) + len(added.votes) + len(added.verdicts)
        if work >= _TURN_LABELS:
            yield turn
            turn, work = [], 0
    if turn:
        yield turn


class ImportWriter:
    def __init__(
        self, workspace: Workspace, scope: Scope, opened: imports.OpenImport, overlap: Overlap
    ) -> None:
        self._workspace, self._overlap = workspace, overlap
        self._project, self._opened = scope.project, opened
        self._origin = Origin(time.time(), import_id=opened.id)
        self._people: dict[str, int] = {}
        self._judges: dict[str, int] = {}
        self._first_states = FirstStates(scope.project)
        # Only whoever holds the bulk turn changes these.
        self._set_aside = people.set_aside(scope.db, scope.project.id)
        self._items = count(imports.next_item(scope.db))
        self._contents = count(imports.next_content(scope.db))

    def add(self, batch: Batch, problems: Problems) -> None:
        """Nobody can answer a new item yet, so its rows are made while earlier ones are being stored."""
        if new := [added for added in batch.additions if not added.stored]:
            if any(self._strangers(new)):
                with self._turn() as db:
                    self._enrol(db, new)
            self._overlap.begin(partial(self._store, self._rows(new, batch.start)))
        for known in _in_turns([added for added in batch.additions if added.stored]):
            with self._turn() as db:
                additions = up_to_date(db, self._project, batch, known, problems)
                self._enrol(db, additions)
                self._rows(additions, staged.start(db, self._project.id)).store(db, self._origin)

    def add_images(self, images: list[Image]) -> None:
        with self._turn() as db:
            imports.add_images(db, self._opened, images)

    @contextmanager
    def _turn(self) -> Iterator[Db]:
        self._overlap.finish()
        with self._workspace.write_in_turn() as db:
            yield db

    def _store(self, rows: ImportRows) -> None:
        with self._workspace.write_in_turn() as db:
            # After a second Ctrl+C nobody waits for this thread, and the import may be gone by now.
            imports.require_open(db, self._opened)
            rows.store(db, self._origin)

    def _strangers(self, additions: list[Addition]) -> tuple[list[str], list[str]]:
        """The people and the judges that this import has not named yet."""
        return (
            [vote.annotator for one in additions for vote in one.votes if vote.annotator not in self._people],
            [said.judge for one in additions for said in one.verdicts if said.judge not in self._judges],
        )

    def _enrol(self, db: Db, additions: list[Addition]) -> None:
        annotators, judges = self._strangers(additions)
        for name in dict.fromkeys(annotators):
            self._people[name] = people.ensure_imported(db, name, self._opened.id)
        for name in dict.fromkeys(judges):
            self._judges[name] = verdicts.ensure_judge(db, self._project.id, name, self._opened.id)

    def _rows(self, additions: list[Addition], start: staged.Start) -> ImportRows:
        seqs = count(start.first_label), count(start.first_adjudication)
        return ImportRows(
            self._project, [self._numbered(one, *seqs) for one in additions], self._judges, start
        )

    def _numbered(self, added: Addition, label_seqs: Iterator[int], final_seqs: Iterator[int]) -> Numbered:
        version, ids = self._project.rubric_version, self._people
        if added.stored:
            history = added.stored.history
        else:
            history = History(next(self._items), has_content=False, set_aside=self._set_aside)
        history.has_content |= bool(added.messages)
        labels = [
            Label(
                next(label_seqs),
                ids[vote.annotator],
                vote.answers,
                version,
                flagged=vote.flagged,
                note=vote.note,
            )
            for vote in added.votes
        ]
        history.labels += labels
        final = None
        if added.final:
            saw = tuple(label.seq for label in history.current())
            final = Adjudication(next(final_seqs), None, added.final, version, saw, **vars(added.grounds))
            history.adjudications.append(final)
        if added.stored:
            state = derive(history, self._project) if labels or final or added.messages else None
        else:
            state = self._first_states.of(history)
        content = next(self._contents) if added.messages else None
        return Numbered(added, history.item, content, labels, final, state)


@contextmanager
def import_writer(actor: Actor, name: str, file_names: list[str], labelled_by: str) -> Iterator[ImportWriter]:
    """What is written becomes visible when the block ends, or not at all.

    The caller holds the bulk turn, and has discarded what an earlier import left.
    """
    workspace = actor.workspace
    try:
        with overlapping() as overlap:
            with writing(actor, name) as scope:
                opened = imports.begin(scope.db, scope.project.id, file_names, labelled_by, scope.now)
                start = staged.start(scope.db, scope.project.id)
                writer = ImportWriter(workspace, scope, opened, overlap)
            yield writer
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
