"""Fields of an item's metadata, named by dotted path: `model`, `run.model`, `choices.0.reason`."""

import json
from collections.abc import Iterator
from typing import Any


def field_value(metadata: object, path: str) -> Any:
    """None where there is none. A key may itself hold dots, and a table's cell may hold JSON as text."""
    children = _children(metadata)
    if path in children:
        return children[path]
    for at, character in enumerate(path):
        if character == "." and path[:at] in children:
            found = field_value(children[path[:at]], path[at + 1 :])
            if found is not None:
                return found
    return None


def field_paths(metadata: dict[str, Any]) -> Iterator[str]:
    """The paths worth offering: every key, also of nested objects, but no place in a list."""
    for key, value in metadata.items():
        yield key
        if isinstance(value, dict):
            yield from (f"{key}.{path}" for path in field_paths(value))


def _children(value: object) -> dict[str, Any]:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    if isinstance(value, list):
        return {str(place): one for place, one in enumerate(value)}
    return value if isinstance(value, dict) else {}
