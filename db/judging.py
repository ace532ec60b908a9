"""What a judge's run needs: the items to ask about, those to learn from, and its turn."""

from contextlib import AbstractContextManager

from annotation.core.errors import StorageError
from db import files
from db.connection import Db, Workspace, to_json

TURN_SECONDS = 1
_RELEASED = """FROM release_items r JOIN items i ON i.pk = r.item LEFT JOIN contents c ON c.id = i.content
               WHERE r.release IN (SELECT id FROM releases WHERE project = ?1 AND sha256 IS NOT NULL)"""


def with_content(db: Db, project: int) -> set[int]:
    sql = "SELECT pk FROM visible_items WHERE project = ? AND content IS NOT NULL"
    return {row[0] for row in db.execute(sql, [project])}


def dev_items(db: Db, project: int) -> set[int]:
    """On the dev side of any release."""
    return {row[0] for row in db.execute(f"SELECT r.item {_RELEASED} AND r.split = 'dev'", [project])}


def teachable(db: Db, project: int) -> set[int]:
    """Dev items with content that share neither group nor content with a test item of any release."""
    sql = f"""WITH test AS (SELECT r.item, i.group_id, c.sha256 {_RELEASED} AND r.split = 'test')
              SELECT r.item {_RELEASED} AND r.split = 'dev' AND c.sha256 IS NOT NULL
              AND r.item NOT IN (SELECT item FROM test)
              AND c.sha256 NOT IN (SELECT sha256 FROM test WHERE sha256 IS NOT NULL)
              AND (i.group_id IS NULL
                   OR i.group_id NOT IN (SELECT group_id FROM test WHERE group_id IS NOT NULL))"""
    return {row[0] for row in db.execute(sql, [project])}


def with_relatives(db: Db, project: int, item_ids: list[str]) -> set[int]:
    """These items, and those that share a group or their content with one."""
    sql = """WITH known AS (SELECT i.group_id, c.sha256 FROM items i JOIN contents c ON c.id = i.content
                            WHERE i.project = ?1 AND i.id IN (SELECT value FROM json_each(?2)))
             SELECT i.pk FROM visible_items i LEFT JOIN contents c ON c.id = i.content WHERE i.project = ?1
             AND (i.group_id IN (SELECT group_id FROM known) OR c.sha256 IN (SELECT sha256 FROM known))"""
    return {row[0] for row in db.execute(sql, [project, to_json(item_ids)])}


def turn(workspace: Workspace, lock_name: str) -> AbstractContextManager[None]:
    busy = StorageError("This judge is running already. Try again when that run has ended.")
    return files.locked(workspace, f".judge-{lock_name}.lock", TURN_SECONDS, busy)
