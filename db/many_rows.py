"""Inserts many rows in one statement, for the whole of which SQLite lets Python's other threads run."""

from collections.abc import Iterable
from itertools import chain

from db.connection import Db

# SQLite takes 32,766.
_MOST_VALUES = 30_000
# A statement is padded to a multiple of this, so that few different ones are compiled and kept.
_STEP_ROWS = 125


class ManyRows:
    def __init__(self, width: int, rows: Iterable[tuple[object, ...]]) -> None:
        self._width = width
        self._values = list(chain.from_iterable(rows))

    def insert(self, db: Db, insert_select: str, *parameters: object) -> None:
        """The statement lacks its FROM, and knows a row's values as `column1`, `column2` and so on."""
        width = self._width
        most = _MOST_VALUES // (width * _STEP_ROWS) * width * _STEP_ROWS
        for first in range(0, len(self._values), most):
            values = self._values[first : first + most]
            rows = len(values) // width
            padding = -rows % _STEP_ROWS
            places = ",".join([f"({','.join('?' * width)})"] * (rows + padding))
            db.execute(
                f"{insert_select} FROM (VALUES {places}) LIMIT ?",
                [*parameters, *values, *[0] * (padding * width), rows],
            )
