"""Splitting a report by the values of metadata fields."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from annotation.core.errors import BadInput
from annotation.workflows.access import Scope
from annotation.workflows.projects import require_fields
from db import items

MOST_GROUPS = 1000
By = dict[str, str | None]


def groups(scope: Scope, fields: Sequence[str]) -> list[tuple[By, list[int]]]:
    """The items for each combination of values, in order. Items that lack a field come last, under None."""
    if not fields:
        return []
    require_fields(scope, list(fields))
    members = defaultdict(list)
    for item, values in items.field_values(scope.db, scope.project.id, list(fields)).items():
        members[values].append(item)
    return in_order(members, fields)


def in_order(
    members: Mapping[tuple[str | None, ...], list[int]], fields: Sequence[str], most: int = MOST_GROUPS
) -> list[tuple[By, list[int]]]:
    if len(members) > most:
        raise BadInput(
            f"{', '.join(fields)} would make {len(members):,} groups; the limit is {most:,}. "
            "Choose a field with fewer values."
        )
    ordered = sorted(members, key=lambda values: [_order(value) for value in values])
    return [(dict(zip(fields, values, strict=True)), members[values]) for values in ordered]


def _order(value: str | None) -> tuple[bool, int, str]:
    """Whole numbers by size, so that 10 follows 9."""
    text = value or ""
    return value is None, len(text) if text.isdecimal() else 1 << 30, text
