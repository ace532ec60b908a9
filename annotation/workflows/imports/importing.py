"""Importing files: read and check everything, then store it so that it appears all at once."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

from annotation.core.answers import checked_answer
from annotation.core.errors import MOST_LISTED, BadInput, shorten
from annotation.core.merge import Addition, Remarks, Stored, addition, join_rows, refuse_own_pseudonyms
from annotation.core.people import lookalikes
from annotation.core.progress import Progress, no_progress
from annotation.core.project import Project
from annotation.core.records import LabelledBy, Mapping, Problem, Record, Source
from annotation.core.wording import counted, import_counts
from annotation.formats.records.mapping import guess_mapping
from annotation.formats.records.reading import list_columns, open_records
from annotation.workflows.access import Actor, reading
from annotation.workflows.imports.import_writer import ImportWriter, import_writer, in_turns
from db import files, imports, items, people, releases, staged, states
from db.connection import Db, Workspace
from db.imports import ImportRow
from db.staging import Staging, staging

__all__ = ["guess_mapping"]

# Told the stage's name, and how much of that stage is done.
PREVIEWED = 5
QUEUE_SECONDS = 600
_UNDO = "If that was not meant, undo the import on the Import page or with `goldlabel undo-import`."


@dataclass(frozen=True)
class FileSummary:
    name: str
    mapping: Mapping
    metadata_columns: list[str]

    def explained(self) -> list[tuple[str, str]]:
        """What was taken from which column."""
        mapping = self.mapping
        parts = [
            ("id", mapping.id or "a hash of content and metadata"),
            *(
                (part, getattr(mapping, part))
                for part in ("prompt", "response", "messages", "image", "group", "annotator")
            ),
            ("labels", shorten(", ".join(mapping.labels), 200)),
            ("final label", mapping.final),
            *((f"verdicts of {judge}", column) for judge, column in mapping.judges.items()),
            *((f"scores of {judge}", column) for judge, column in mapping.scores.items()),
            ("metadata", shorten(", ".join([*self.metadata_columns, *mapping.constants]), 200)),
        ]
        return [(part, column) for part, column in parts if column]


@dataclass
class Imported:
    """The counts are of what is new."""

    items: int = 0
    labels: int = 0
    finals: int = 0
    verdicts: int = 0
    updated_items: int = 0
    files: list[FileSummary] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def count(self, added: Addition) -> None:
        self.items += added.stored is None
        self.labels += len(added.votes)
        self.finals += added.final is not None
        self.verdicts += len(added.verdicts)
        self.updated_items += added.updates_details

    def summary(self) -> str:
        updated = f"; details added to {counted(self.updated_items, 'item')}" if self.updated_items else ""
        return import_counts(self.items, self.labels, self.finals, self.verdicts) + updated

    @property
    def changes_anything(self) -> bool:
        return any([self.items, self.labels, self.finals, self.verdicts, self.updated_items])


@dataclass(frozen=True)
class Preview:
    files: list[FileSummary]
    records: list[Record]
    problems: list[Problem]
    notes: list[str]


def columns(actor: Actor, name: str, source: Source, mapping: Mapping | None = None) -> list[str]:
    """Of the mapping, only `sheet` and `encoding` matter here."""
    with reading(actor, name):
        pass
    return list_columns(source, mapping)


def preview(actor: Actor, name: str, source: Source, mapping: Mapping) -> Preview:
    """How the first rows are understood."""
    with reading(actor, name) as scope:
        rubric = scope.project.rubric
    with open_records(source, mapping, rubric) as file:
        rows = [row for _, row in zip(range(PREVIEWED), file.records(), strict=False)]
        summary = FileSummary(source.name, file.mapping, file.metadata_columns)
        records, problems = (
            [r for r in rows if isinstance(r, Record)],
            [r for r in rows if isinstance(r, Problem)],
        )
        return Preview([summary], records, problems, file.notes)


def past_imports(actor: Actor, name: str) -> list[ImportRow]:
    with reading(actor, name) as scope:
        return imports.finished(scope.db, scope.project.id)


def import_files(
    actor: Actor,
    name: str,
    sources: Sequence[Source],
    mapping: Mapping,
    labelled_by: LabelledBy = LabelledBy.UNKNOWN,
    *,
    dry_run: bool = False,
    progress: Progress = no_progress,
) -> Imported:
    with reading(actor, name) as scope:
        project = scope.project
    result, problems = Imported(), _Problems()
    with _collecting_rarely(), staging() as held:
        for source in sources:
            held.add(_read(source, mapping, project, result, problems, progress))
        if not held.rows and not problems.listed:
            raise BadInput(f"{', '.join(source.name for source in sources)}: there are no rows to import.")
        _check_and_store(actor, name, held, result, problems, labelled_by, dry_run, progress)
    return result


def import_records(
    actor: Actor, name: str, origin: str, records: Iterable[Record], labelled_by: LabelledBy
) -> Imported:
    """For records that were made, not read."""
    result = Imported(files=[FileSummary(origin, Mapping(), [])])
    with staging() as held:
        held.add(records)
        _check_and_store(actor, name, held, result, _Problems(), labelled_by, False, no_progress)
    return result


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """A batch is many small objects without cycles, which the collector would go through again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class _Problems:
    """Stops an import as soon as there are more bad rows than will be listed."""

    def __init__(self) -> None:
        self.listed: list[str] = []

    def add(self, place: str, message: str) -> None:
        if len(self.listed) == MOST_LISTED:
            self.listed.append(f"There are more; these are the first {MOST_LISTED}.")
            self.raise_if_any()
        self.listed.append(f"{place}: {message}")

    def raise_if_any(self) -> None:
        if self.listed:
            raise BadInput("\n".join(["Nothing was imported.", *self.listed]))


def _read(
    source: Source,
    mapping: Mapping,
    project: Project,
    result: Imported,
    problems: _Problems,
    progress: Progress,
) -> Iterator[Record]:
    with open_records(source, mapping, project.rubric) as file:
        for count, row in enumerate(file.records()):
            place = f"{source.name}, {row.place}"
            if isinstance(row, Problem):
                problems.add(place, row.message)
            else:
                row.place = place
                yield row
            if count % 200 == 0:
                progress(f"Reading {shorten(source.name)}", file.fraction_read())
        result.files.append(FileSummary(source.name, file.mapping, file.metadata_columns))
        result.warnings += [f"{source.name}: {note}" for note in file.notes]


def _check_and_store(
    actor: Actor,
    name: str,
    held: Staging,
    result: Imported,
    problems: _Problems,
    labelled_by: LabelledBy,
    dry_run: bool,
    progress: Progress,
) -> None:
    if dry_run or problems.listed:
        for _ in _checked(actor, name, _tracked(held, "Checking", progress), result, problems):
            pass
        return
    workspace = actor.workspace
    progress("Waiting for another import", 0)
    with files.bulk_turn(workspace, QUEUE_SECONDS):
        batches = _checked(actor, name, _tracked(held, "Storing", progress), result, problems)
        if (first := next(batches, None)) is None:
            return
        with import_writer(actor, name, [file.name for file in result.files], labelled_by) as writer:
            for batch in chain([first], batches):
                _store(workspace, writer, batch, problems)
            stored = 0
            for images in held.image_batches():
                progress("Storing images", stored / held.images)
                with workspace.write_in_turn() as db:
                    writer.add_images(db, images)
                stored += len(images)
            with workspace.read() as db:
                if lost := staged.leaving_gold(db):
                    result.warnings.append(
                        f"Items that were gold and, with these labels, no longer are: {lost:,}. {_UNDO}"
                    )


@dataclass(frozen=True)
class _Batch:
    """What some rows add to the workspace as it was at `start`."""

    rows: list[list[Record]]
    additions: list[Addition]
    start: staged.Start


def _checked(
    actor: Actor, name: str, batches: Iterable[list[list[Record]]], result: Imported, problems: _Problems
) -> Iterator[_Batch]:
    """The batches that add anything, up to the first problem. Having checked the rest, it then raises."""
    remarks, unmatched = Remarks(), 0
    with reading(actor, name) as scope:
        project, had_items = scope.project, states.status(scope.db, scope.project.id).items
        known = [person.name for person in people.everyone(scope.db)]
    named: set[str] = set()
    for rows in batches:
        with actor.workspace.read() as db:
            batch = _Batch(
                rows, _additions(db, project, rows, remarks, problems), staged.start(db, project.id)
            )
        for added in batch.additions:
            result.count(added)
            unmatched += added.stored is None and not added.messages
        named |= {vote.annotator for added in batch.additions for vote in added.votes}
        if batch.additions and not problems.listed:
            yield batch
    problems.raise_if_any()
    result.warnings += remarks.sentences()
    if alike := lookalikes(sorted(named), known):
        pairs = shorten(", ".join(f"{new!r} and {other!r}" for new, other in alike.items()), 200)
        result.warnings.append(
            f"Names that differ only in letter case, and count as two people: {pairs}. {_UNDO}"
        )
    if had_items and unmatched:
        result.warnings.append(
            f"Ids that match no item of the project, and become items without content: {unmatched:,}. {_UNDO}"
        )


def _store(workspace: Workspace, writer: ImportWriter, batch: _Batch, problems: _Problems) -> None:
    for additions in in_turns(batch.additions):
        with workspace.write_in_turn() as db:
            # What people said since the check may change what the file adds.
            answered = staged.answered_since(db, batch.start)
            outdated = {one.id for one in additions if one.stored and one.stored.history.item in answered}
            if outdated:
                again = [rows for rows in batch.rows if rows[0].item.id in outdated]
                additions = [one for one in additions if one.id not in outdated]
                additions += _additions(db, writer.project, again, Remarks(), problems)
            writer.add(db, additions)


def _tracked(held: Staging, stage: str, progress: Progress) -> Iterator[list[list[Record]]]:
    done = 0
    for batch in held.batches():
        progress(stage, done / held.rows)
        yield batch
        done += sum(map(len, batch))


def _additions(
    db: Db, project: Project, batch: list[list[Record]], remarks: Remarks, problems: _Problems
) -> list[Addition]:
    stored = imports.stored_items(db, project.id, [rows[0].item.id for rows in batch])
    person_ids = people.imported_ids(db, (v.annotator for rows in batch for row in rows for v in row.votes))
    has_spans = any(question.type == "spans" for question in project.rubric.questions)
    has_releases = bool(releases.of_project(db, project.id))
    additions = []
    for rows in batch:
        try:
            record = join_rows(rows, remarks)
            known = stored.get(record.item.id)
            if has_releases and known:
                refuse_own_pseudonyms(record, known, person_ids)
            if has_spans and not record.item.messages:
                _check_spans(db, project, record, known)
            additions.append(addition(record, known, person_ids, remarks))
        except BadInput as error:
            problems.add(rows[0].place, str(error))
    return [added for added in additions if not added.changes_nothing]


def _check_spans(db: Db, project: Project, record: Record, stored: Stored | None) -> None:
    """A file without content cannot vouch for its spans, so they are held against the stored text."""
    for answers in (*(vote.answers for vote in record.votes), record.final or {}):
        for question in project.rubric.questions:
            if question.type == "spans" and answers.get(question.id):
                messages = items.messages(db, stored.history.item) if stored else []
                if not messages:
                    raise BadInput("it has spans, but no text for them. Import the items first.")
                checked_answer(question, answers[question.id], messages)
