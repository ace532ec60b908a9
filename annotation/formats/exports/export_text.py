"""Writes JSON Lines and CSV."""

import csv
import json
from pathlib import Path

from annotation.core.item import field_text
from annotation.formats.exports.export_job import ExportJob
from annotation.formats.exports.export_lines import Line
from annotation.formats.exports.export_table import table_columns
from annotation.formats.exports.formulas import escape
from annotation.formats.exports.spool import Spool
from annotation.formats.tables.table import Cells

_ENCODERS = {
    sort_keys: json.JSONEncoder(ensure_ascii=False, sort_keys=sort_keys, check_circular=False)
    for sort_keys in (False, True)
}


def json_line(line: Line, *, sort_keys: bool = True) -> bytes:
    """With sorted keys, these are the bytes that a release's hash is of: they must never change."""
    text = _ENCODERS[sort_keys].encode(line)
    if not text.isascii():
        # JSON allows these raw, but str.splitlines and some editors break the line there.
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode() + b"\n"


def write_json_lines(path: Path, job: ExportJob) -> int:
    count = 0
    with path.open("xb") as file:
        for line in job.whole_lines():
            file.write(json_line(line, sort_keys=job.stamp is not None))
            count += 1
    return count


def write_csv(path: Path, job: ExportJob) -> int:
    seen: Cells = {}
    # No byte-order mark: with one, Python's csv module calls the first column "\ufeffid".
    with Spool[Cells](path.parent) as rows, path.open("x", encoding="utf-8", newline="") as file:
        for row in job.rows():
            seen |= dict.fromkeys(row)
            rows.add(row)
        places = {column: place for place, column in enumerate(table_columns(job.what, job.rubric, seen))}
        writer = csv.writer(file)
        writer.writerow(map(escape, places))
        for row in rows:
            # With a column for each of many people, most cells are empty.
            cells = [""] * len(places)
            for column, cell in row.items():
                cells[places[column]] = escape(cell) if isinstance(cell, str) else field_text(cell)
            writer.writerow(cells)
        return len(rows)
