"""Writing an import in many short transactions, hidden until the last one."""

import json
import secrets
from dataclasses import dataclass

from annotation.core.item import Image, content_hash
from annotation.core.merge import Addition, Stored
from db import labels, states, verdicts
from db.connection import Db, floatless_json, scalar, to_json

CACHE_KILOBYTES = 48_000
LOG_PAGES, USUAL_LOG_PAGES = 12_000, 1000
KEY_BYTES = 12
# Children before the rows that they refer to, each with as many rows as one statement may remove.
_WRITTEN_TABLES = {
    "replaced_details": 500,
    "verdicts": 500,
    "judges": 1,
    "adjudications": 500,
    "labels": 500,
    "items": 200,
    "contents": 50,
    "people": 1,
    "images": 10,
}


@dataclass(frozen=True)
class OpenImport:
    id: int
    project: int


@dataclass(frozen=True)
class ImportRow:
    id: int
    files: str
    labelled_by: str
    finished_at: float


def begin(db: Db, project: int, files: list[str], labelled_by: str, now: float) -> OpenImport:
    # Batch after batch writes all over the indexes that are in random order. So their pages are kept at hand,
    # and moved from the log into the file less often.
    db.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
    db.execute(f"PRAGMA wal_autocheckpoint = {LOG_PAGES}")
    sql = "INSERT INTO imports (project, files, labelled_by, started_at) VALUES (?, ?, ?, ?) RETURNING id"
    return OpenImport(scalar(db, sql, project, to_json(files), labelled_by, now), project)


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
        item_id: Stored(sha256, json.loads(metadata), group, histories[pk], judged[pk])
        for pk, item_id, sha256, metadata, group in rows
    }


def add_images(db: Db, opened: OpenImport, images: list[Image]) -> None:
    rows = ((image.sha256, image.media_type, opened.id, image.data) for image in images)
    db.executemany("INSERT OR IGNORE INTO images VALUES (?, ?, ?, ?)", rows)


def next_item(db: Db) -> int:
    return int(
        scalar(db, "SELECT max(coalesce(max(pk), 0), (SELECT last_item FROM workspace)) + 1 FROM items")
    )


def add_items(db: Db, opened: OpenImport, new: dict[int, Addition], state_rows: list[states.Row]) -> None:
    """`new` is by the items' numbers."""
    contents = _add_contents(db, opened, new)
    keys = secrets.token_bytes(KEY_BYTES * len(new)).hex(" ", KEY_BYTES).split()
    db.executemany(
        f"""INSERT INTO items (project, import_id, pk, id, key, content, group_id, metadata)
            VALUES ({opened.project}, {opened.id}, ?, ?, ?, ?, ?, ?)""",
        [
            (pk, added.id, key, *_details(added, contents.get(pk)))
            for (pk, added), key in zip(new.items(), keys, strict=True)
        ],
    )
    db.executemany(
        f"""INSERT INTO item_states ({states.COLUMNS}, item, project, import_id, position)
            VALUES ({states.PLACES}, ?, {opened.project}, {opened.id}, (random() & {2**48 - 1}) + 1)""",
        state_rows,
    )


def stage_details(db: Db, opened: OpenImport, updated: dict[int, Addition]) -> None:
    """For items that are there already. What they have now is kept, so that the import can be undone."""
    contents = _add_contents(db, opened, updated)
    db.execute(
        """INSERT INTO replaced_details SELECT ?, pk, content, group_id, metadata FROM items
           WHERE pk IN (SELECT value FROM json_each(?))""",
        [opened.id, to_json(list(updated))],
    )
    db.executemany(
        "INSERT INTO staged_details SELECT pk, coalesce(?2, content), ?3, ?4 FROM items WHERE pk = ?1",
        [(pk, *_details(added, contents.get(pk))) for pk, added in updated.items()],
    )


def _details(added: Addition, content: int | None) -> tuple[int | None, str | None, str]:
    return content, added.group, to_json(added.metadata) if added.metadata else "{}"


def _add_contents(db: Db, opened: OpenImport, additions: dict[int, Addition]) -> dict[int, int]:
    """Returns the id of each item's new content."""
    first = scalar(db, "SELECT coalesce(max(id), 0) + 1 FROM contents")
    messages = {pk: added.messages for pk, added in additions.items() if added.messages}
    db.executemany(
        "INSERT INTO contents (id, import_id, sha256, messages) VALUES (?, ?, ?, ?)",
        [
            (content, opened.id, content_hash(one), floatless_json(one))
            for content, one in enumerate(messages.values(), first)
        ],
    )
    return {pk: content for content, pk in enumerate(messages, first)}


def finish(db: Db, opened: OpenImport, now: float) -> None:
    """Makes it all visible."""
    db.execute(f"PRAGMA wal_autocheckpoint = {USUAL_LOG_PAGES}")
    db.execute("UPDATE imports SET finished_at = ? WHERE id = ?", [now, opened.id])


def discard_some(db: Db) -> bool:
    """Removes a little of what an unfinished import wrote. Returns whether there may be more."""
    unfinished = scalar(db, "SELECT id FROM imports WHERE finished_at IS NULL")
    if unfinished is None:
        return False
    for table, most in _WRITTEN_TABLES.items():
        # An image is stored once, so an import that came after an undone one may be using it.
        if table == "images" and scalar(db, "SELECT 1 FROM imports WHERE id > ?", unfinished):
            continue
        some = f"SELECT rowid FROM {table} WHERE import_id = ? ORDER BY rowid DESC LIMIT {most}"
        if table == "items":
            db.execute(f"DELETE FROM item_states WHERE item IN ({some})", [unfinished])
        if db.execute(f"DELETE FROM {table} WHERE rowid IN ({some})", [unfinished]).rowcount:
            return True
    db.execute("DELETE FROM imports WHERE id = ?", [unfinished])
    return False


def finished(db: Db, project: int) -> list[ImportRow]:
    sql = """SELECT id, (SELECT group_concat(value, ', ') FROM json_each(files)), labelled_by, finished_at
             FROM imports WHERE project = ? AND finished_at IS NOT NULL ORDER BY id DESC"""
    return [ImportRow(*row) for row in db.execute(sql, [project])]
