"""The workspace as a file: creating, opening, copying and checking it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from annotation.core.errors import BadInput, NotFound, StorageError
from db import migrations
from db.connection import Db, Workspace, connect, scalar, storage_errors

OLDEST_SQLITE = (3, 38)
OWNER_ONLY = 0o600


def open_workspace(path: Path, *, create: bool = False) -> Workspace:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(f"This Python has SQLite {sqlite3.sqlite_version}; goldlabel needs 3.38 or later.")
    with _file_errors(path):
        if not path.exists():
            if not create:
                raise NotFound(
                    f"There is no workspace at {path}. "
                    "Start one with `goldlabel new PROJECT`, or name yours with --db."
                )
            path.touch(OWNER_ONLY)
        # SQLite takes a file of one byte for an empty one, and would write over it.
        if path.stat().st_size == 1:
            raise StorageError(f"{path} is not a goldlabel workspace. Check --db.")
    with storage_errors(path), closing(connect(path)) as db:
        version = _format_version(db, path)
        db.execute("PRAGMA journal_mode = WAL")
    workspace = Workspace(path)
    if version < len(migrations.scripts()):
        _upgrade(workspace, version)
    return workspace


def _upgrade(workspace: Workspace, version: int) -> None:
    path = workspace.path
    if version:
        back_up(workspace, path.with_name(f"{path.name}.format-{version}.bak"))
    try:
        with workspace.write() as db:
            migrations.migrate(db)
    except sqlite3.Error as error:
        raise StorageError(
            f"{path} could not be upgraded, and is as it was: {error}. "
            "Open it with the goldlabel that wrote it."
        ) from error


def _format_version(db: Db, path: Path) -> int:
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != migrations.APPLICATION_ID:
        raise StorageError(f"{path} is another program's database, not a goldlabel workspace. Check --db.")
    if version > len(migrations.scripts()):
        raise StorageError(f"{path} was written by a newer goldlabel (format {version}). Upgrade goldlabel.")
    return int(version)


def back_up(workspace: Workspace, target: Path) -> None:
    """A consistent copy, whoever is writing. It takes its name only once it is whole."""
    if is_part_of(workspace, target):
        raise BadInput(f"{target} is the workspace itself. Choose another file.")
    with _file_errors(target):
        if target.is_dir():
            raise BadInput(f"{target} is a folder. Name a file, such as {target / 'backup.db'}.")
        # SQLite would apply that log to the copy, and ruin both.
        if target.with_name(f"{target.name}-wal").exists():
            raise BadInput(f"{target} is a database that is in use, or was not closed. Choose another file.")
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
        try:
            partial.touch(OWNER_ONLY)
            with workspace.read() as db, storage_errors(target), closing(sqlite3.connect(partial)) as copy:
                db.backup(copy)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def is_part_of(workspace: Workspace, path: Path) -> bool:
    own = workspace.path.resolve()
    return path.resolve() in [own.with_name(own.name + suffix) for suffix in ("", "-wal", "-shm", ".lock")]


@contextmanager
def bulk_turn(workspace: Workspace, wait_seconds: float = 2) -> Iterator[None]:
    """Held by whatever rewrites many items' states, across processes. Labelling never waits for it.

    The system frees it when its holder dies, which is how an abandoned import is told from a running one.
    """
    from filelock import FileLock, Timeout

    path = workspace.path.resolve()
    lock = FileLock(path.with_name(path.name + ".lock"))
    with _file_errors(path):
        try:
            lock.acquire(timeout=wait_seconds)
        except Timeout:
            raise StorageError(
                "An import is running in this workspace, or a release. Try again when it has ended."
            ) from None
    try:
        yield
    finally:
        lock.release()


def identity(db: Db) -> str:
    return str(scalar(db, "SELECT uid FROM workspace"))


def is_demo(db: Db) -> bool:
    return bool(scalar(db, "SELECT is_demo FROM workspace"))


def mark_as_demo(db: Db) -> None:
    db.execute("UPDATE workspace SET is_demo = 1")


def faults(db: Db) -> list[str]:
    damage = [row[0] for row in db.execute("PRAGMA integrity_check") if row[0] != "ok"]
    orphans = {
        f"A row of {row[0]} refers to a missing one of {row[2]}"
        for row in db.execute("PRAGMA foreign_key_check")
    }
    if found := [*damage, *sorted(orphans), *migrations.schema_faults(db)]:
        return found
    lost = scalar(db, "SELECT count(*) FROM items WHERE pk NOT IN (SELECT item FROM item_states)")
    return [f"Items without a state: {lost:,}"] if lost else []


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from error
