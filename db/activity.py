"""What one person has done in a project."""

from dataclasses import dataclass

from annotation.core.label import Kind, Purpose, Task
from db.connection import Db, scalar

_STANDING = {
    Task.LABEL: """FROM visible_labels l CROSS JOIN items i ON i.pk = l.item
        WHERE l.person = ? AND i.project = ? AND l.kind != 'withdrawn' AND l.rubric_version >= i.min_version
        AND l.seq = (SELECT max(seq) FROM visible_labels WHERE item = l.item AND person = l.person)""",
    Task.ADJUDICATE: """
        FROM (SELECT *, 'label' AS kind, 'label' AS purpose, 0 AS flagged FROM visible_adjudications) l
        CROSS JOIN items i ON i.pk = l.item
        WHERE l.person = ? AND i.project = ? AND l.label IS NOT NULL AND l.rubric_version >= i.min_version
        AND l.seq = (SELECT max(seq) FROM visible_adjudications WHERE item = l.item)""",
}


@dataclass(frozen=True)
class Entry:
    seq: int
    item: int
    kind: Kind
    label: str | None
    flagged: bool
    at: float


def done(db: Db, project: int, task: Task, person: int) -> int:
    sql = f"SELECT count(*) {_STANDING[task]} AND l.kind = 'label' AND l.purpose != 'practice'"
    return int(scalar(db, sql, person, project))


def practised(db: Db, project: int, person: int) -> int:
    sql = f"SELECT count(*) {_STANDING[Task.LABEL]} AND l.kind = 'label' AND l.purpose = 'practice'"
    return int(scalar(db, sql, person, project))


def entries(
    db: Db, project: int, task: Task, person: int, before: int | None, only_skipped: bool, limit: int
) -> list[Entry]:
    """Standing answers, newest first."""
    sql = f"""SELECT l.seq, l.item, l.kind, l.label, l.flagged, l.created_at {_STANDING[task]}
              AND l.purpose != 'practice' AND i.content IS NOT NULL
              AND l.seq < coalesce(?, 1 << 62) AND (NOT ? OR l.kind = 'skip') ORDER BY l.seq DESC LIMIT ?"""
    rows = db.execute(sql, [person, project, before, only_skipped, limit])
    return [
        Entry(seq, item, Kind(kind), label, bool(flagged), at) for seq, item, kind, label, flagged, at in rows
    ]


def seconds_per_label(db: Db, project: int, person: int) -> list[float]:
    """The time taken over each item's first label; going back to change one is not labelling it."""
    sql = """SELECT l.duration_ms / 1000.0, min(l.seq)
             FROM visible_labels l CROSS JOIN items i ON i.pk = l.item
             WHERE l.person = ? AND i.project = ? AND l.kind = 'label' AND l.purpose != 'practice'
             AND l.duration_ms IS NOT NULL GROUP BY l.item"""
    return [row[0] for row in db.execute(sql, [person, project])]


def trial_results(db: Db, project: int, person: int, purpose: Purpose) -> list[bool]:
    """Whether each answer matches today's final label. In practice the first counts: feedback follows it."""
    which = "min" if purpose is Purpose.PRACTICE else "max"
    sql = f"""SELECT l.label, s.label, {which}(l.seq)
              FROM visible_labels l CROSS JOIN item_states s ON s.item = l.item
              WHERE l.person = ? AND s.project = ? AND l.purpose = ? AND s.final IS NOT NULL
              AND (l.label IS NOT NULL OR l.purpose = 'check') GROUP BY l.item"""
    return [given == gold for given, gold, _ in db.execute(sql, [person, project, purpose]) if given]
