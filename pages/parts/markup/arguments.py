"""A tool call's arguments as HTML."""

import json
import re

from pages.parts.markup.budget import Budget, TooMuchWork
from pages.parts.markup.runs import CLEANER, for_html, run

_JSON_CONTENT = re.compile(r"[^\s{:,]")
_JSON_STRING_PIECE = re.compile(r"[^\\]+|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


def arguments_html(text: str, budget: Budget) -> str | None:
    """A JSON object as a list of names and values, its strings unescaped."""
    decoder, position = json.JSONDecoder(), 0
    rows: list[str] = []
    try:
        if not isinstance(json.loads(text), dict):
            return None
        while (found := _JSON_CONTENT.search(text, position)) and found[0] != "}":
            start = found.start()
            budget.spend(2)
            position = decoder.raw_decode(text, start)[1]
            tag = "dd" if len(rows) % 2 else "dt"
            rows.append(f"<{tag}>{_json_value(text[start:position], start, budget)}</{tag}>")
    except (ValueError, RecursionError, TooMuchWork):
        return None
    return CLEANER.clean(f"<dl>{''.join(rows)}</dl>") if rows else None


def _json_value(source: str, at: int, budget: Budget) -> str:
    if not source.startswith('"') or source == '""':
        return run(for_html(source), at)
    runs = []
    for piece in _JSON_STRING_PIECE.finditer(source, 1, len(source) - 1):
        budget.spend(1)
        meant = json.loads(f'"{piece[0]}"')
        if meant != piece[0] and (meant.isprintable() or meant in "\n\t"):
            runs.append(run(meant, at + piece.start(), at + piece.end()))
        else:
            runs.append(run(for_html(piece[0]), at + piece.start()))
    return "".join(runs)
