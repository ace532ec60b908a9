"""Reads a file to import, a record at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from annotation.core.errors import BadInput
from annotation.core.records import Mapping, Problem, Record, Source
from annotation.core.rubric import Rubric
from annotation.formats.records.columns import nested_columns
from annotation.formats.records.hints import Hints
from annotation.formats.records.labels import LabelReader
from annotation.formats.records.mapping import resolve_mapping
from annotation.formats.records.own_export import recognise
from annotation.formats.records.row_reader import RowReader
from annotation.formats.tables.detect import open_table
from annotation.formats.tables.table import Row
from annotation.formats.tools.tool_table import ToolTable


class Reading:
    """A file with its mapping resolved. `notes` is complete once `records()` is exhausted."""

    def __init__(self, source: Source, mapping: Mapping, rubric: Rubric, files: ExitStack) -> None:
        self._name = source.name
        self._rubric = rubric
        self._files = files
        opened = open_table(source, mapping, files)
        self._table = opened.table
        tool = self._table if isinstance(self._table, ToolTable) else None
        own = None if tool else recognise(self._table, mapping)
        mapping = tool.mapping(mapping, rubric) if tool else mapping
        self.mapping: Mapping = resolve_mapping(own.mapping(mapping) if own else mapping, self._table)
        labels = (tool.label_reader if tool else LabelReader)(self.mapping, rubric)
        self._reader = RowReader(self._table, self.mapping, labels, own, opened.images)
        self.metadata_columns: list[str] = self._reader.metadata_columns
        self._first_notes = [f"This is a goldlabel export of {own.what}, and is read as one."] if own else []
        self._hints = Hints(self.mapping, rubric, self.metadata_columns)
        self._started = False

    @property
    def notes(self) -> list[str]:
        return [*self._first_notes, *self._table.notes, *self._hints.notes()]

    def records(self) -> Iterator[Record | Problem]:
        self._hints = Hints(self.mapping, self._rubric, self.metadata_columns)
        self._started = True
        with _naming(self._name):
            for row in self._files.enter_context(closing(self._table.rows())):
                yield self._record(row) if isinstance(row, Row) else row

    def fraction_read(self) -> float:
        return self._table.fraction_read() if self._started else 0.0

    def _record(self, row: Row) -> Record | Problem:
        try:
            record = self._reader.record(row)
        except BadInput as error:
            return Problem(row.place, str(error))
        self._hints.see(record)
        return record


@contextmanager
def open_records(source: Source, mapping: Mapping, rubric: Rubric) -> Iterator[Reading]:
    """A fault of the whole file or of the options raises BadInput; a bad row becomes a Problem."""
    with ExitStack() as files:
        with _naming(source.name):
            reading = Reading(source, mapping, rubric, files)
        yield reading


def list_columns(source: Source, mapping: Mapping | None = None) -> list[str]:
    """The file's columns, then the dotted paths into its objects."""
    with _naming(source.name), ExitStack() as files:
        table = open_table(source, mapping or Mapping(), files).table
        return table.columns + nested_columns(table, rows=100)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
