"""An exported line as a table's row, and back again without loss."""

import json
from collections.abc import Iterable
from typing import Any

from annotation.core.errors import BadInput
from annotation.core.item import text_message
from annotation.core.rubric import Rubric
from annotation.formats.export_lines import Line, What
from annotation.formats.table import Cells
from annotation.formats.values import json_text, parse_json, unpacked

_CONTENT = ("prompt", "response", "messages")
FIRST_COLUMNS: dict[What, tuple[str, ...]] = {
    "gold": ("id", "label", "resolution", "split", "group", "inclusion_probability", *_CONTENT),
    "items": ("id", "group", *_CONTENT),
    "labels": ("id", "annotator", "label"),
    "verdicts": ("id", "judge", "question", "label", "raw", "score", "invalid"),
}
LAST_COLUMNS: dict[What, tuple[str, ...]] = {
    "gold": ("reason", "guideline_unclear", "self_adjudicated"),
    "items": (),
    "labels": ("note", "flagged"),
    "verdicts": (),
}
PREFIXES = ("answer.", "vote.", "meta.")
# What the cells of `vote.` and `meta.` cannot say. A table has these columns only if a row needs them.
DETAILS = ("vote_details", "meta_types")


def table_columns(what: What, rubric: Rubric, rows: Iterable[Cells]) -> list[str]:
    seen: dict[str, None] = {}
    if what in ("gold", "labels"):
        seen.update(dict.fromkeys(_column("answer.", question.id) for question in rubric.questions))
    for row in rows:
        seen.update(dict.fromkeys(row))
    answers, votes, metadata = ([name for name in seen if name.startswith(prefix)] for prefix in PREFIXES)
    details = [name for name in DETAILS if name in seen]
    return [*FIRST_COLUMNS[what], *answers, *sorted(votes), *metadata, *LAST_COLUMNS[what], *details]


def line_to_row(line: Line, rubric: Rubric) -> Cells:
    row = {key: line[key] for key in line if key not in ("messages", "answers", "votes", "metadata")}
    if "messages" in line:
        row |= _content_cells(line["messages"])
    row |= {_column("answer.", question): answer for question, answer in line.get("answers", {}).items()}
    details = {}
    for vote in line.get("votes", []):
        row[_column("vote.", vote["annotator"])] = vote["label"]
        further = {question: one for question, one in vote["answers"].items() if question != rubric.main.id}
        more = {"answers": further, "note": vote["note"], "flagged": vote["flagged"]}
        if any(more.values()):
            details[vote["annotator"]] = {key: value for key, value in more.items() if value}
    types = {}
    for key, value in line.get("metadata", {}).items():
        row[_column("meta.", key)] = value
        if value == "" or not isinstance(value, str):
            types[key] = "text" if value == "" else "json"
    return row | {name: value for name, value in zip(DETAILS, (details, types), strict=True) if value}


def row_to_line(row: Cells) -> Line:
    """The keys of the exported line that a row of text spreads over several cells."""
    details, types = (_object(row, name) for name in DETAILS)
    labels = _prefixed(row, "vote.")
    line: Line = {
        "answers": _prefixed(row, "answer."),
        "votes": [
            {**_object(details, person), "annotator": person, "label": labels.get(person)}
            for person in {**labels, **details}
            if labels.get(person) or person in details
        ],
        "metadata": {
            key: _typed(cell) if types.get(key) == "json" else cell
            for key, cell in _prefixed(row, "meta.").items()
            if cell or key in types
        },
    }
    if not row.get("messages") and (row.get("prompt") or row.get("response")):
        line["messages"] = [text_message("user", row["prompt"]), text_message("assistant", row["response"])]
    return line


def _content_cells(messages: list[Any]) -> Cells:
    match messages:
        case [
            {"role": "user", "content": [{"type": "text", "text": prompt}]},
            {"role": "assistant", "content": [{"type": "text", "text": response}]},
        ] if prompt or response:
            return {"prompt": prompt, "response": response}
    return {"messages": messages}


def _column(prefix: str, name: str) -> str:
    # Readers trim a header, so a name with outer spaces goes in quotes.
    return prefix + (json_text(name) if name != name.strip() or name.startswith('"') else name)


def _prefixed(row: Cells, prefix: str) -> Cells:
    named = ((column.removeprefix(prefix), row[column]) for column in row if column.startswith(prefix))
    return {_typed(name) if name.startswith('"') else name: cell for name, cell in named}


def _typed(cell: str) -> Any:
    try:
        # A spreadsheet saves true as TRUE.
        return parse_json(cell.lower() if cell in ("TRUE", "FALSE") else cell or "null")
    except json.JSONDecodeError:
        return cell


def _object(cells: Cells, name: str) -> dict[str, Any]:
    value = unpacked(cells.get(name) or {})
    if not isinstance(value, dict):
        raise BadInput(f"{name!r} is not the JSON object that was exported. Export the file again.")
    return value
