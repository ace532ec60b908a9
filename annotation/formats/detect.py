"""Chooses the reader for a file by what the file holds."""

import re
from contextlib import closing
from itertools import islice

from annotation.core.errors import MOST_LISTED, BadInput
from annotation.core.records import Problem, Source
from annotation.formats.csv_table import CsvTable
from annotation.formats.json_table import JsonTable
from annotation.formats.table import Table
from annotation.formats.text_file import TextFile

_JSON = re.compile(r"""\s*(?:\{\s*["'}]|\[\s*[\[{\]"])""")
_JSON_LINE = re.compile(r'^\s*\{\s*"', re.MULTILINE)


def open_table(source: Source) -> Table:
    file = TextFile(source.path)
    head = file.head(1 << 16)
    if head.startswith("version https://git-lfs"):
        raise BadInput("This is a Git LFS pointer, not the data. Fetch the file with `git lfs pull`.")
    if re.match(r"\s*<(?:!doctype|html|\?xml)", head, re.IGNORECASE):
        raise BadInput("This is a web page or XML. Save the data as CSV, JSON Lines or JSON.")
    # The name only settles a doubt: JSON Lines whose first line is damaged.
    is_json = _JSON.match(head) or (".json" in source.name.lower() and _JSON_LINE.search(head))
    table: Table = JsonTable(file, head) if is_json else CsvTable(file)
    with closing(table.rows()) as rows:
        first = list(islice(rows, 1 if table.columns else MOST_LISTED))
    if not first or not table.columns:
        problems = [f"{row.place}: {row.message}" for row in first if isinstance(row, Problem)]
        raise BadInput("\n".join(problems) or "The file has no rows. It needs one for each item.")
    return table
