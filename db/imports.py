"""Writing an import in many short transactions, hidden until the last one."""

import json
import secrets
from dataclasses import dataclass

from annotation.core.gold import ItemState
from annotation.core.item import Image, digest
from annotation.core.label import Task
from annotation.core.merge import Addition, Stored
from db import labels, states, verdicts
from db.connection import Db, scalar, to_json

# Children before the rows that they refer to.
_WRITTEN_TABLES = (
    "verdicts",
    "judges",
    "adjudications",
    "labels",
    "item_states",
    "items",
    "contents",
)
DISCARD_ROWS = 5000


@dataclass(frozen=True)
class OpenImport:
    """`first_label` and `first_adjudication` are the next sequence numbers when it began."""

    id: int
    project: int
    first_label: int
    first_adjudication: int


@dataclass(frozen=True)
class ImportRow:
    id: int
    files: str
    labelled_by: str
    finished_at: float


def begin(db: Db, project: int, files: list[str], labelled_by: str, now: float) -> OpenImport:
    sql = "INSERT INTO imports (project, files, labelled_by, started_at) VALUES (?, ?, ?, ?) RETURNING id"
    import_id = scalar(db, sql, project, to_json(files), labelled_by, now)
    return OpenImport(
        import_id, project, labels.next_seq(db, Task.LABEL), labels.next_seq(db, Task.ADJUDICATE)
    )


def stored_items(db: Db, project: int, ids: list[str]) -> dict[str, Stored]:
    rows = db.execute(
        f"""SELECT i.pk, i.id, c.sha256, i.metadata, i.group_id FROM visible_items i
            LEFT JOIN contents c ON c.id = i.content
            WHERE i.project = ? AND i.id IN ({", ".join("?" * len(ids))})""",
        [project, *ids],
    ).fetchall()
    pks = [row["pk"] for row in rows]
    histories, judged = labels.histories(db, project, pks), verdicts.of_items(db, pks)
    return {
        item_id: Stored(content_hash, json.loads(metadata), group, histories[pk], judged[pk])
        for pk, item_id, content_hash, metadata, group in rows
    }


def add_images(db: Db, opened: OpenImport, images: list[Image]) -> None:
    rows = ((image.sha256, image.media_type, opened.id, image.data) for image in images)
    db.executemany("INSERT OR IGNORE INTO images VALUES (?, ?, ?, ?)", rows)


def next_item(db: Db) -> int:
    return int(
        scalar(db, "SELECT max(coalesce(max(pk), 0), (SELECT last_item FROM workspace)) + 1 FROM items")
    )


def add_item(db: Db, opened: OpenImport, pk: int, addition: Addition, state: ItemState) -> None:
    """A new item, or the changes to one that is there already."""
    content = None
    if addition.messages:
        sql = "INSERT INTO contents (import_id, sha256, messages) VALUES (?, ?, ?)"
        content = db.execute(
            sql, [opened.id, digest(addition.messages), to_json(addition.messages)]
        ).lastrowid
    details = (content, addition.group, to_json(addition.metadata))
    if addition.stored:
        sql = f"INSERT INTO staged_changes VALUES (?, ?, ?, ?, {states.PLACES})"
        db.execute(sql, [pk, *details, *states.values(state)])
        return
    db.execute(
        """INSERT INTO items (pk, project, id, key, import_id, content, group_id, metadata)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [pk, opened.project, addition.id, secrets.token_hex(12), opened.id, *details],
    )
    db.execute(
        f"INSERT INTO item_states VALUES (?, ?, ?, ?, {states.PLACES})",
        [pk, opened.project, secrets.randbits(48) + 1, opened.id, *states.values(state)],
    )


def leaving_gold(db: Db) -> int:
    """How many items that are gold now will not be once the unfinished import is visible."""
    sql = """SELECT count(*) FROM staged_changes s JOIN item_states now ON now.item = s.item
             WHERE now.label IS NOT NULL AND s.label IS NULL"""
    return int(scalar(db, sql))


def finish(db: Db, opened: OpenImport, now: float) -> list[int]:
    """Make it all visible. Returns the items that people answered meanwhile, whose staged state is stale."""
    stale = db.execute(
        """SELECT item FROM labels WHERE seq >= ? AND import_id IS NULL
           UNION SELECT item FROM adjudications WHERE seq >= ? AND import_id IS NULL
           INTERSECT SELECT item FROM staged_changes""",
        [opened.first_label, opened.first_adjudication],
    ).fetchall()
    differs = """s.item = items.pk
        AND (s.content IS NOT NULL OR s.group_id IS NOT items.group_id OR s.metadata != items.metadata)"""
    db.execute(
        f"""INSERT INTO replaced_details SELECT ?, items.pk, items.content, items.group_id, items.metadata
            FROM staged_changes s CROSS JOIN items WHERE {differs}""",
        [opened.id],
    )
    db.execute(
        f"""UPDATE items
            SET content = coalesce(s.content, items.content), group_id = s.group_id, metadata = s.metadata
            FROM staged_changes s WHERE {differs}"""
    )
    staged, kept = (
        ", ".join(f"{table}.{c}" for c in states.COLUMNS.split(", ")) for table in ("s", "item_states")
    )
    db.execute(
        f"""UPDATE item_states SET ({states.COLUMNS}) = ({staged}) FROM staged_changes s
            WHERE s.item = item_states.item AND ({staged}) IS NOT ({kept})"""
    )
    db.execute("DELETE FROM staged_changes")
    db.execute("UPDATE imports SET finished_at = ? WHERE id = ?", [now, opened.id])
    return [row[0] for row in stale]


def discard_some(db: Db) -> bool:
    """Remove a batch of what an unfinished import wrote. Returns whether there may be more."""
    unfinished = scalar(db, "SELECT id FROM imports WHERE finished_at IS NULL")
    if unfinished is None:
        return False
    db.execute("DELETE FROM staged_changes")
    # An image is stored once, so an import that came after an undone one may be using it.
    shares_images = scalar(db, "SELECT 1 FROM imports WHERE id > ?", unfinished)
    for table in (*_WRITTEN_TABLES, "people", *([] if shares_images else ["images"])):
        some = f"SELECT rowid FROM {table} WHERE import_id = ? ORDER BY rowid DESC LIMIT {DISCARD_ROWS}"
        if db.execute(f"DELETE FROM {table} WHERE rowid IN ({some})", [unfinished]).rowcount:
            return True
    db.execute("DELETE FROM imports WHERE id = ?", [unfinished])
    return False


def finished(db: Db, project: int) -> list[ImportRow]:
    sql = """SELECT id, (SELECT group_concat(value, ', ') FROM json_each(files)), labelled_by, finished_at
             FROM imports WHERE project = ? AND finished_at IS NOT NULL ORDER BY id DESC"""
    return [ImportRow(*row) for row in db.execute(sql, [project])]
