"""A workspace as bytes and rows, without the product's help."""

import hashlib
import sqlite3
from contextlib import closing

SIZE = 300
BY_B = ["--label", "B", "--judge", "j=j"]
# Commands that write in several steps, for the workspace of the `path` fixture.
BULK_WRITES = {
    "import of items": ["import", "p", "items.jsonl", *BY_B],
    "import of labels": ["import", "p", "labels.jsonl", "--labels-only", *BY_B],
    "release": ["release", "p"],
}
UNDO = ["undo-import", "p", "--yes"]


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def contents(folder):
    return {
        file: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.rglob("*") if file.is_file()
    }


def put_back(path, data):
    for suffix in ("-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    path.write_bytes(data)
