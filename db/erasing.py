"""What may remove rows that are otherwise kept for ever, and leaves no copy of them in the file."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from db.connection import Db, Workspace, connect, storage_errors

LOG_SECONDS = 15.0
# Writers wait while the log is being emptied, so each attempt is short.
_ATTEMPT_MS = 50


@contextmanager
def permitted(db: Db) -> Iterator[None]:
    """Lifts the guard from messages, images and the trail's details. No other transaction ever sees that."""
    db.execute("UPDATE workspace SET erasing = 1")
    yield
    db.execute("UPDATE workspace SET erasing = 0")


def retire_numbers(db: Db) -> None:
    """Before items or answers go: whatever still has one's number must not reach a newer row by it."""
    db.execute(
        """UPDATE workspace SET last_item = max(last_item, (SELECT coalesce(max(pk), 0) FROM items)),
           last_seq = max(last_seq, (SELECT coalesce(max(seq), 0) FROM labels),
                          (SELECT coalesce(max(seq), 0) FROM adjudications))"""
    )


def empty_log(workspace: Workspace) -> bool:
    """The write-ahead log holds earlier states of pages. False if a long reader still needs them."""
    deadline = time.monotonic() + LOG_SECONDS
    with storage_errors(workspace.path), closing(connect(workspace.path)) as db:
        db.execute(f"PRAGMA busy_timeout = {_ATTEMPT_MS}")
        while not (_checkpoint(db, "PASSIVE") and _checkpoint(db, "TRUNCATE")):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
    return True


def _checkpoint(db: Db, mode: str) -> bool:
    busy, _, _ = db.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
    return not busy


def rebuild(workspace: Workspace) -> None:
    """Write the file anew, from its rows alone. Nobody else can write meanwhile."""
    with storage_errors(workspace.path), closing(connect(workspace.path)) as db:
        db.execute("VACUUM")
