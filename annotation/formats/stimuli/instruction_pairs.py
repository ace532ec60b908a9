"""Reads a table with a pair of instructions in each row."""

from contextlib import ExitStack, closing

from annotation.core.errors import BadInput, shorten
from annotation.core.problems import Problems
from annotation.core.records import Mapping, Problem, Source
from annotation.core.rubric import fold
from annotation.core.stimuli import TWINS, Instruction
from annotation.formats.records.columns import find_column
from annotation.formats.tables.detect import open_table
from annotation.formats.tables.table import Row, Table
from annotation.formats.tables.values import as_text, is_blank, lookup, plain

NOTHING_DRAWN = "Nothing was rendered."
ROLES = ("pair", *TWINS, *(f"{twin}_translation" for twin in TWINS), "language", "category")
# The table of stimuli has columns of these names.
_TAKEN = ("id", "prompt", "image", "twin", "perturbation", "instruction", "font_size", "angle", "background")
_MOST_ID_LENGTH = 200


def read_instructions(source: Source, named: dict[str, str], file_options: Mapping) -> list[Instruction]:
    """`named` gives the column for a role, where it does not have the role's name."""
    problems = Problems(NOTHING_DRAWN)
    instructions: list[Instruction] = []
    places: dict[str, str] = {}
    with ExitStack() as files:
        try:
            table = open_table(source, file_options, files).table
            columns = _columns(table, named)
        except BadInput as error:
            raise BadInput(f"{source.name}: {error}") from None
        for number, row in enumerate(files.enter_context(closing(table.rows())), start=1):
            place = f"{source.name}, {row.place}"
            with problems.at(place):
                if isinstance(row, Problem):
                    raise BadInput(row.message)
                twins = _twins(row, place, number, columns)
                pair = twins[0].pair
                if pair in places:
                    raise BadInput(f"The pair {shorten(pair)!r} is also in {places[pair]}. Rename one.")
                places[pair] = row.place
                instructions += twins
    problems.raise_if_any()
    return instructions


def _columns(table: Table, named: dict[str, str]) -> dict[str, str]:
    present = {fold(column) for column in table.columns}
    usual = {role: role for role in ROLES if role in TWINS or fold(role) in present}
    wanted = ({"pair": "id"} if "id" in present else {}) | usual | named
    return {role: find_column(table, name, f"--column {role}=COLUMN") for role, name in wanted.items()}


def _twins(row: Row, place: str, number: int, columns: dict[str, str]) -> list[Instruction]:
    cells = {role: as_text(lookup(row.cells, column)).strip() for role, column in columns.items()}
    for role in ("pair", *TWINS):
        if cells.get(role) == "":
            raise BadInput(f"{columns[role]!r} is empty. Fill it in, or delete the row.")
    pair = cells.get("pair", str(number))
    if len(pair) > _MOST_ID_LENGTH:
        raise BadInput(f"The pair's name has more than {_MOST_ID_LENGTH} characters. Shorten it.")
    metadata = {
        f"source_{key}" if fold(key) in map(fold, (*_TAKEN, *ROLES)) else key: plain(value)
        for key, value in row.cells.items()
        if key not in columns.values() and not is_blank(value)
    }
    if cells.get("category"):
        metadata["category"] = cells["category"]
    language = cells.get("language", "")
    return [
        Instruction(
            place, pair, twin, cells[twin], cells.get(f"{twin}_translation", ""), language, metadata=metadata
        )
        for twin in TWINS
    ]
