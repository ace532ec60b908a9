"""What the readers of other tools' files share: entries flattened into rows, and an implied mapping."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

from annotation.core.errors import BadInput
from annotation.core.records import Mapping, Problem
from annotation.core.rubric import Rubric
from annotation.formats import limits
from annotation.formats.records.labels import LabelReader
from annotation.formats.tables.table import Cells, Row
from annotation.formats.tables.values import check_json


@dataclass(frozen=True)
class Entries:
    """A file's objects as the tool wrote them. Each call of `read` starts again."""

    read: Callable[[], Iterator[Row | Problem]]
    fraction_read: Callable[[], float]


class ToolTable(ABC):
    text_only = False

    def __init__(self, entries: Entries, what: str) -> None:
        self._entries = entries
        self.repeated: set[str] = set()
        self.notes = [f"This is {what}, and is read as such."]
        # How often each remark applies. `cells` counts them.
        self.remarks: Counter[str] = Counter()
        columns: dict[str, None] = {}
        for row in self.rows():
            if isinstance(row, Row):
                columns.update(dict.fromkeys(row.cells))
            if len(columns) > limits.MAX_COLUMNS:
                raise BadInput(f"The entries have more than {limits.MAX_COLUMNS:,} different keys.")
        self.columns = list(columns)
        self.notes += [f"{remark}: {count:,}." for remark, count in self.remarks.items() if count]

    @abstractmethod
    def cells(self, entry: Cells) -> Cells | None:
        """None leaves the entry out, which needs a remark. Raises BadInput for a bad one."""

    @abstractmethod
    def mapping(self, given: Mapping, rubric: Rubric) -> Mapping:
        """The options that the file implies, where none was given."""

    def label_reader(self, mapping: Mapping, rubric: Rubric) -> LabelReader:
        return LabelReader(mapping, rubric)

    def fraction_read(self) -> float:
        return self._entries.fraction_read()

    def rows(self) -> Generator[Row | Problem, None, None]:
        for entry in self._entries.read():
            if row := self._row(entry) if isinstance(entry, Row) else entry:
                yield row

    def _row(self, entry: Row) -> Row | Problem | None:
        try:
            cells = self.cells(entry.cells)
            # Only now, since a fault in what is not imported, such as a log's events, does no harm.
            check_json(cells, json.dumps(cells))
        except BadInput as error:
            return Problem(entry.place, str(error))
        except RecursionError:
            return Problem(entry.place, "The entry is nested too deeply. Remove it.")
        return None if cells is None else Row(entry.place, cells)


def an_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def a_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def filled(cells: Cells) -> Cells:
    return {name: value for name, value in cells.items() if value not in (None, "", [], {})}


def spread(cells: Cells, more: object, prefix: str) -> Cells:
    """Adds an object's keys as columns; a name that is taken gets the prefix."""
    return cells | {f"{prefix}.{key}" if key in cells else key: one for key, one in an_object(more).items()}


def unless_given(option: str | None, implied: str) -> str:
    return implied if option is None else option
