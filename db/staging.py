"""Holds an import's rows on disk while they are checked, so that memory does not grow with the file."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import gettempdir

from annotation.core.item import Image
from annotation.core.records import Record
from db.connection import Db, storage_errors

BATCH_ITEMS = 250
BATCH_BYTES = 4_000_000


class Staging:
    def __init__(self, db: Db) -> None:
        self._db = db
        self.rows = 0
        db.executescript(
            """PRAGMA journal_mode = OFF;
               CREATE TABLE rows (n INTEGER PRIMARY KEY, id TEXT, record BLOB);
               CREATE INDEX rows_by_id ON rows (id);
               CREATE TABLE images (sha256 TEXT PRIMARY KEY, media_type TEXT, data BLOB);"""
        )

    def add(self, record: Record) -> None:
        if record.images:
            images = [(image.sha256, image.media_type, image.data) for image in record.images]
            self._db.executemany("INSERT OR IGNORE INTO images VALUES (?, ?, ?)", images)
            record = replace(record, images=[])
        self._db.execute(
            "INSERT INTO rows (id, record) VALUES (?, ?)", [record.item.id, pickle.dumps(record)]
        )
        self.rows += 1

    def batches(self) -> Iterator[list[list[Record]]]:
        """The rows of each id together, ids in the order of their first row."""
        rows = self._db.execute(
            """SELECT first.n, same.record FROM rows first CROSS JOIN rows same ON same.id = first.id
               WHERE first.n = (SELECT min(n) FROM rows WHERE id = first.id) ORDER BY first.n, same.n"""
        )
        batch: list[list[Record]] = []
        size = 0
        for _, same_id in groupby(rows, key=lambda row: row[0]):
            pickled = [row[1] for row in same_id]
            batch.append([pickle.loads(record) for record in pickled])
            size += sum(map(len, pickled))
            if len(batch) >= BATCH_ITEMS or size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def image_batches(self) -> Iterator[list[Image]]:
        batch: list[Image] = []
        size = 0
        for row in self._db.execute("SELECT * FROM images"):
            batch.append(Image(*row))
            size += len(batch[-1].data)
            if size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


@contextmanager
def staging() -> Iterator[Staging]:
    # An empty name gives a file that the system removes, even if this process is killed.
    with storage_errors(Path(gettempdir())), closing(sqlite3.connect("")) as db:
        yield Staging(db)
