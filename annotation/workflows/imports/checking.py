"""Holds an import's rows against the workspace: what they add to it, and where they contradict it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from annotation.core.answers import checked_answer
from annotation.core.errors import BadInput, shorten
from annotation.core.merge import Addition, Remarks, Stored, addition, join_rows, refuse_own_pseudonyms
from annotation.core.people import lookalikes
from annotation.core.problems import Problems
from annotation.core.project import Project
from annotation.core.records import Record
from annotation.workflows.access import Actor, reading
from annotation.workflows.imports.outcome import UNDO_HINT, Imported
from db import imports, items, people, releases, staged, states
from db.connection import Db


@dataclass(frozen=True)
class Batch:
    """What some rows add to the workspace as it was at `start`."""

    rows: list[list[Record]]
    additions: list[Addition]
    start: staged.Start


def checked_batches(
    actor: Actor, name: str, batches: Iterable[list[list[Record]]], result: Imported, problems: Problems
) -> Iterator[Batch]:
    """The batches that add anything, up to the first problem. Having checked the rest, it then raises."""
    remarks, unmatched = Remarks(), 0
    with reading(actor, name) as scope:
        project, had_items = scope.project, states.status(scope.db, scope.project.id).items
        known = [person.name for person in people.everyone(scope.db)]
    named: set[str] = set()
    for rows in batches:
        with actor.workspace.read() as db:
            batch = Batch(
                rows, _additions(db, project, rows, remarks, problems), staged.start(db, project.id)
            )
        for added in batch.additions:
            result.count(added)
            unmatched += added.stored is None and not added.messages
        named |= {vote.annotator for added in batch.additions for vote in added.votes}
        if batch.additions and not problems.found:
            yield batch
    problems.raise_if_any()
    result.warnings += remarks.sentences()
    if alike := lookalikes(sorted(named), known):
        pairs = shorten(", ".join(f"{new!r} and {other!r}" for new, other in alike.items()), 200)
        result.warnings.append(
            f"Names that differ only in letter case, and count as two people: {pairs}. {UNDO_HINT}"
        )
    if had_items and unmatched:
        result.warnings.append(
            f"Ids that match no item of the project, and become items without content: {unmatched:,}. "
            + UNDO_HINT
        )


def up_to_date(
    db: Db, project: Project, batch: Batch, additions: list[Addition], problems: Problems
) -> list[Addition]:
    """Some of a batch's additions. What people have said since the check may change them."""
    answered = staged.answered_since(db, batch.start)
    outdated = {one.id for one in additions if one.stored and one.stored.history.item in answered}
    if not outdated:
        return additions
    again = [rows for rows in batch.rows if rows[0].item.id in outdated]
    kept = [one for one in additions if one.id not in outdated]
    return kept + _additions(db, project, again, Remarks(), problems)


def _additions(
    db: Db, project: Project, batch: list[list[Record]], remarks: Remarks, problems: Problems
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
