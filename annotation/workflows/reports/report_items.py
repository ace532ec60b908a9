"""The items that a report is about: their fields, and which of them belong together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from annotation.core.collection import OUTCOME_FIELD
from annotation.core.errors import BadInput, NotFound, choices
from annotation.core.fields import field_paths, field_value
from annotation.core.findings import By
from annotation.core.item import field_text
from annotation.core.selection import Definition, Match
from annotation.core.split import Split
from annotation.workflows.access import Scope
from annotation.workflows.figures.grouping import MOST_GROUPS, in_order
from db import items

GOLD = "gold"
BLOCKED = Match(OUTCOME_FIELD, ("blocked",))


@dataclass(frozen=True)
class Basis:
    """Whose labels, on which items. `cluster` names a field to stand in for the items' groups."""

    source: str = GOLD
    where: Sequence[Match] = ()
    definitions: Sequence[Definition] = ()
    cluster: str | None = None
    keep_blocked: bool = False
    release: str | None = None
    split: Split | None = None
    all_gold: bool = False


class ReportItems:
    def __init__(self, scope: Scope, basis: Basis) -> None:
        self._rows = items.by_pks(scope.db, items.all_pks(scope.db, scope.project.id))
        if not self._rows:
            raise BadInput(f"{scope.project.name!r} has no items yet. Import a file first.")
        self.ids = {row.pk: row.id for row in self._rows}
        self.fields = sorted({path for row in self._rows for path in field_paths(row.metadata)})
        self._values: dict[str, dict[int, str]] = {}
        for definition in basis.definitions:
            self._define(definition)
        self.chosen = list(self.ids)
        for match in basis.where:
            self.chosen = self.keep(self.chosen, match)
        if not self.chosen:
            raise BadInput(f"There is no item where {' and '.join(map(str, basis.where))}. Ask for less.")
        self.blocked = frozenset[int]() if basis.keep_blocked else items.blocked(scope.db, scope.project.id)
        self.own_groups = {row.pk: row.group for row in self._rows if row.group is not None}
        self._clusters = self.values(basis.cluster) if basis.cluster else self.own_groups

    def group(self, item: int) -> Hashable:
        """An item without one is a group of its own."""
        return self._clusters.get(item, item)

    def values(self, field: str) -> dict[int, str]:
        """By item, without those that lack the field."""
        if field not in self._values:
            texts = ((row.pk, field_text(field_value(row.metadata, field))) for row in self._rows)
            found = {item: text for item, text in texts if text}
            if not found and field not in self.fields:
                raise NotFound(f"No item has a field {field!r}. {choices(field, self.fields)}")
            self._values[field] = found
        return self._values[field]

    def known(self, field: str) -> set[str]:
        return set(self.values(field).values())

    def has(self, match: Match) -> bool:
        return match.field in self.fields and self.known(match.field).issuperset(match.patterns)

    def keep(self, members: Iterable[int], match: Match) -> list[int]:
        wanted, values = match.among(self.known(match.field)), self.values(match.field)
        return [item for item in members if values.get(item) in wanted]

    def split(
        self, members: Iterable[int], fields: Sequence[str], most: int = MOST_GROUPS
    ) -> list[tuple[By, list[int]]]:
        """With no field, all of them as one."""
        columns = [self.values(field) for field in fields]
        found = defaultdict(list)
        for item in members:
            found[tuple(column.get(item) for column in columns)].append(item)
        return in_order(found, fields, most)

    def add_field(self, name: str, values: dict[int, str]) -> None:
        if name in self.fields:
            raise BadInput(f"There is already a field {name!r}. Give the new one another name.")
        self._values[name] = values
        self.fields.append(name)

    def _define(self, definition: Definition) -> None:
        group_of, values = definition.mapping(self.known(definition.field)), self.values(definition.field)
        self.add_field(definition.name, {i: group_of[v] for i, v in values.items() if v in group_of})


def distinct(*fields: str) -> None:
    if len(set(fields)) < len(fields):
        raise BadInput(f"One field cannot play two parts: {', '.join(fields)}. Choose another for one.")
