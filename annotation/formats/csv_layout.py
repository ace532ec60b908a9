"""Finds a CSV file's separator and its header row, from the file's beginning."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from annotation.formats.columns import is_usual_name

SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 60
_MOST_TITLE_ROWS = 10
_DECLARATION = re.compile(r'"?sep=(?P<separator>[^\r\n"])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    separator: str
    # Whether a first line `sep=;` names it. A spreadsheet hides that line and does not number it.
    declared: bool
    # Whether a space follows each separator, as in a file typed by hand.
    spaced: bool
    header_row: int
    header: list[str]
    has_title: bool


def find_layout(head: str) -> Layout:
    if declared := _DECLARATION.match(head):
        return _try(head[declared.end() :], declared["separator"], declared=True)[1]
    return max((_try(head, separator, declared=False) for separator in SEPARATORS), key=lambda t: t[0])[1]


def extent(cells: list[str]) -> int:
    """How many cells a row has, without the empty ones at its end."""
    length = len(cells)
    while length and not cells[length - 1].strip():
        length -= 1
    return length


def _try(head: str, separator: str, declared: bool) -> tuple[tuple[float, ...], Layout]:
    """The layout under one separator, after a score for how well it fits."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    numbered = list(islice(((n, row) for n, row in enumerate(reader, 1) if extent(row)), _SAMPLE_ROWS))
    if not numbered:
        return (), Layout(separator, declared, False, 1, [], False)
    rows = [row for _, row in numbered]
    at = _header_index(rows)
    number, header = numbered[at]
    unstripped = next(
        islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), number - 1, None), []
    )
    spaced = len(unstripped) > 1 and all(cell.startswith(" ") for cell in unstripped[1:])
    fitting = sum(len(row) == len(header) for row in rows[at:]) / len(rows)
    score = (_usual_names(header), len(header) > 1, fitting, len(header))
    return score, Layout(separator, declared, spaced, number, header, at > 0)


def _header_index(rows: list[list[str]]) -> int:
    """The first row as wide as the data, unless a row near it holds more of the usual names."""
    counts = Counter(extent(row) for row in rows)
    width = max(counts, key=lambda one: (counts[one], one))
    enough = min(2, width)
    wide = next((n for n, row in enumerate(rows) if extent(row) >= width and _filled(row) >= enough), 0)
    best = max(range(wide, -1, -1), key=lambda n: _usual_names(rows[n]))
    if _usual_names(rows[best]):
        return best
    below = range(wide + 1, min(len(rows), wide + _MOST_TITLE_ROWS))
    return next((n for n in below if _usual_names(rows[n]) >= enough), wide)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _usual_names(cells: list[str]) -> int:
    return sum(map(is_usual_name, set(cells)))
