"""Writes JSON Lines and CSV."""

import csv
import json
from pathlib import Path

from annotation.core.item import field_text
from annotation.formats.exports.export_job import ExportJob
from annotation.formats.exports.export_lines import Line
from annotation.formats.exports.export_table import table_columns
from annotation.formats.exports.formulas import escape


def json_line(line: Line, *, sort_keys: bool = True) -> bytes:
    """With sorted keys, these are the bytes that a release's hash is of: they must never change."""
    text = json.dumps(line, ensure_ascii=False, sort_keys=sort_keys)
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
    columns = table_columns(job.what, job.rubric, job.rows(whole=False))
    count = 0
    # No byte-order mark: with one, Python's csv module calls the first column "\ufeffid".
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(escape, columns))
        for row in job.rows():
            cells = map(row.get, columns)
            writer.writerow(escape(cell) if isinstance(cell, str) else field_text(cell) for cell in cells)
            count += 1
    return count
