"""What a table needs of a workbook, whichever format holds it."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class SheetRow:
    """`cells` begins at column A. `fault` says why the row cannot be trusted."""

    number: int
    cells: list[str]
    fault: str | None = None


@dataclass(frozen=True)
class Merged:
    """Cells of one column that are shown as one. Rows count from 1, columns from 0."""

    first_row: int
    last_row: int
    column: int


class Book(Protocol):
    # Each sheet's name, and whether it is visible.
    sheets: dict[str, bool]
    fraction_read: float

    def rows(self, sheet: str) -> Generator[SheetRow, None, None]: ...

    def merged(self, sheet: str) -> list[Merged]: ...


def column_letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)
