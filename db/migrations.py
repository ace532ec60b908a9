"""The steps from an empty file to today's format. A released step is never edited: add a script after it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

SCRIPTS = Path(__file__).parent / "schema"
APPLICATION_ID = int.from_bytes(b"gold")


def scripts() -> list[Path]:
    return sorted(SCRIPTS.glob("*.sql"))


def migrate(db: sqlite3.Connection) -> None:
    """Apply the pending steps, inside the caller's transaction."""
    # sqlite-utils imports pandas, which takes longer than most commands do.
    from sqlite_utils import Migrations

    steps = Migrations("goldlabel")
    for script in scripts():

        def run(database: "Database", script: Path = script) -> None:
            database.executescript(script.read_text(encoding="utf-8"))

        steps(name=script.stem)(run)
    steps.apply(_database(db))
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(scripts())}")


def schema_faults(db: sqlite3.Connection) -> list[str]:
    """What a fresh workspace has and this one lacks, or has in another form."""
    with closing(sqlite3.connect(":memory:")) as fresh:
        migrate(fresh)
        expected = _definitions(fresh)
    found = _definitions(db)
    return [f"{name} is missing or altered" for name, sql in expected.items() if found.get(name) != sql]


def _database(db: sqlite3.Connection) -> "Database":
    from sqlite_utils import Database

    return Database(db, execute_plugins=False)


def _definitions(db: sqlite3.Connection) -> dict[str, str]:
    rows = _database(db).query("SELECT type, name, sql FROM sqlite_schema WHERE sql IS NOT NULL")
    return {f"The {row['type']} {row['name']}": row["sql"] for row in rows}
