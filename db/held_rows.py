"""Holds an import's rows on disk until all are read, so that memory does not grow with the file."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import gettempdir
from typing import TypeVar

from annotation.core.item import Image, Item
from annotation.core.records import NO_GROUNDS, Record, Verdict, Vote
from db.connection import Db, storage_errors

# A batch is written in one transaction. Each of these alone takes about as long as that should.
BATCH_ITEMS = 1000
BATCH_LABELS = 4000
BATCH_BYTES = 4_000_000
T = TypeVar("T")


class HeldRows:
    def __init__(self, db: Db) -> None:
        self._db = db
        self.rows = 0
        self.images = 0
        # A run is the rows that follow one another and share an item.
        db.executescript(
            """PRAGMA page_size = 16384;
               PRAGMA cache_size = -32000;
               PRAGMA journal_mode = OFF;
               PRAGMA secure_delete = OFF;
               CREATE TABLE runs (n INTEGER PRIMARY KEY, id TEXT, records BLOB);
               CREATE INDEX runs_by_id ON runs (id);
               CREATE TABLE images (sha256 TEXT PRIMARY KEY, media_type TEXT, data BLOB);"""
        )

    def add(self, records: Iterable[Record]) -> None:
        self._db.executemany("INSERT INTO runs (id, records) VALUES (?, ?)", self._runs(records))

    def _runs(self, records: Iterable[Record]) -> Iterator[tuple[str, bytes]]:
        run: list[Record] = []
        for record in records:
            if run and (record.item is not run[0].item or len(run) == BATCH_ITEMS):
                yield run[0].item.id, _packed(run)
                run = []
            if record.images and not run:
                rows = [(image.sha256, image.media_type, image.data) for image in record.images]
                self.images += self._db.executemany(
                    "INSERT OR IGNORE INTO images VALUES (?, ?, ?)", rows
                ).rowcount
            run.append(record)
            self.rows += 1
        if run:
            yield run[0].item.id, _packed(run)

    def batches(self) -> Iterator[list[list[Record]]]:
        """The rows of each id together, ids in the order of their first row."""
        rows = self._db.execute(
            """SELECT first.n, same.records FROM runs first CROSS JOIN runs same ON same.id = first.id
               WHERE first.n = (SELECT min(n) FROM runs WHERE id = first.id) ORDER BY first.n, same.n"""
        )
        return _batched(_of_one_id(same_id) for _, same_id in groupby(rows, key=itemgetter(0)))

    def image_batches(self) -> Iterator[list[Image]]:
        """In the order of the workspace's index, so that each batch changes few of its pages."""
        rows = self._db.execute("SELECT * FROM images ORDER BY sha256")
        return _batched((Image(*row), len(row[2]), 0) for row in rows)


def _batched(sized: Iterable[tuple[T, int, int]]) -> Iterator[list[T]]:
    """Each comes with its bytes, and its number of labels and verdicts."""
    batch: list[T] = []
    size = said = 0
    for one, its_size, its_said in sized:
        batch.append(one)
        size, said = size + its_size, said + its_said
        if len(batch) / BATCH_ITEMS + said / BATCH_LABELS >= 1 or size >= BATCH_BYTES:
            yield batch
            batch, size, said = [], 0, 0
    if batch:
        yield batch


def _packed(run: list[Record]) -> bytes:
    """As tuples, which pickle several times faster than instances."""
    item = run[0].item
    said = [
        (
            row.place,
            [(vote.annotator, vote.answers, vote.note, vote.flagged) for vote in row.votes],
            row.final,
            [(one.judge, one.question, one.label, one.raw, one.score) for one in row.verdicts],
            None if row.grounds is NO_GROUNDS else row.grounds,
        )
        for row in run
    ]
    return pickle.dumps(((item.id, item.messages, item.metadata, item.group), said))


def _of_one_id(runs: Iterable[tuple[int, bytes]]) -> tuple[list[Record], int, int]:
    records, size, count = [], 0, 0
    for _, packed in runs:
        size += len(packed)
        fields, said = pickle.loads(packed)
        item = Item(*fields)
        for place, votes, final, verdicts, grounds in said:
            votes, verdicts = [Vote(*vote) for vote in votes], [Verdict(*one) for one in verdicts]
            records.append(Record(place, item, [], votes, final, verdicts, grounds or NO_GROUNDS))
            count += len(votes) + len(verdicts) + bool(final)
    return records, size, count


@contextmanager
def held_rows() -> Iterator[HeldRows]:
    # An empty name gives a file that the system removes, even if this process is killed.
    with storage_errors(Path(gettempdir())), closing(sqlite3.connect("")) as db:
        yield HeldRows(db)
