"""Writes an export: whole or not at all, and an item at a time."""

import csv
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from annotation.core.errors import BadInput
from annotation.core.item import Image, field_text
from annotation.core.records import Exported
from annotation.core.rubric import Rubric
from annotation.formats.export_lines import Line, What, export_lines
from annotation.formats.export_table import line_to_row, table_columns
from annotation.formats.formulas import escape
from annotation.formats.values import json_text

__all__ = ["EXPORT_SUFFIXES", "What", "write_export"]

EXPORT_SUFFIXES: tuple[str, ...] = (".jsonl", ".csv")


def write_export(
    path: Path,
    what: What,
    rubric: Rubric,
    items: Callable[[], Iterable[Exported]],
    image: Callable[[str], Image],
) -> int:
    """Returns the number of lines, without a table's header. `items` must give the same each time."""
    suffix = path.suffix.lower()
    if suffix not in EXPORT_SUFFIXES:
        raise BadInput(f"{path}: the name must end in {' or '.join(EXPORT_SUFFIXES)}, which sets the format.")

    def lines(with_images: bool = True) -> Iterator[Line]:
        for exported in items():
            yield from export_lines(what, rubric, exported, image if with_images else None)

    aside = path.with_name(f".goldlabel-{secrets.token_hex(8)}.partial")
    try:
        # No byte-order mark: with one, Python's csv module calls the first column "\ufeffid".
        with aside.open("x", encoding="utf-8", newline="") as file:
            if suffix == ".csv":
                rows = (line_to_row(line, rubric) for line in lines(with_images=False))
                count = _write_csv(file, table_columns(what, rubric, rows), rubric, lines())
            else:
                count = _write_json_lines(file, lines())
            file.flush()
            os.fsync(file.fileno())
        aside.replace(path)
    except OSError as error:
        raise BadInput(
            f"{path} cannot be written: {error.strerror or error}. "
            "Check that its folder exists and has room, or choose another place."
        ) from None
    finally:
        with suppress(OSError):
            aside.unlink()
    return count


def _write_json_lines(file: TextIO, lines: Iterable[Line]) -> int:
    count = 0
    for line in lines:
        text = json_text(line)
        # JSON allows these raw, but str.splitlines and some editors break the line there.
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
        file.write(text + "\n")
        count += 1
    return count


def _write_csv(file: TextIO, columns: list[str], rubric: Rubric, lines: Iterable[Line]) -> int:
    writer = csv.writer(file)
    writer.writerow(map(escape, columns))
    count = 0
    for line in lines:
        cells = map(line_to_row(line, rubric).get, columns)
        writer.writerow(escape(cell) if isinstance(cell, str) else field_text(cell) for cell in cells)
        count += 1
    return count
