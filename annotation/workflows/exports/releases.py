"""Looking at releases: the list, a data card, and what changed between two."""

from dataclasses import dataclass, field
from typing import Any

from annotation.core.release import Release
from annotation.core.wording import counted
from annotation.formats.exports.data_card import data_card
from annotation.workflows.access import Actor, reading
from annotation.workflows.exports.release_hashes import with_todays_names
from annotation.workflows.gold_source import find_release
from db import releases

Line = dict[str, Any]


@dataclass(frozen=True)
class Change:
    """`before` and `after` are gold labels. `differs` names the keys of the exported line that do."""

    id: str
    split: str
    before: str | None
    after: str | None
    differs: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    """`relabelled` items have another gold label; `revised` ones differ in something else."""

    old: Release
    new: Release
    added: list[Change]
    removed: list[Change]
    relabelled: list[Change]
    revised: list[Change]
    unchanged: int

    def changes(self) -> list[tuple[str, Change]]:
        kinds = ("relabelled", "removed", "added", "revised")
        return [(kind, change) for kind in kinds for change in getattr(self, kind)]

    def summary(self) -> str:
        versions = self.old.rubric_version, self.new.rubric_version
        rubric = " The rubric went from version {} to {}.".format(*versions) * (versions[0] != versions[1])
        return (
            f"{counted(len(self.added), 'item')} added, {len(self.removed):,} removed, "
            f"{len(self.relabelled):,} with another gold label, {len(self.revised):,} revised in other ways, "
            f"{self.unchanged:,} unchanged.{rubric}"
        )


def every_release(actor: Actor, project: str) -> list[Release]:
    """Oldest first."""
    with reading(actor, project) as scope:
        return releases.of_project(scope.db, scope.project.id)


def card(actor: Actor, project: str, name: str | None = None, *, names: bool = False) -> str:
    with reading(actor, project) as scope:
        release = find_release(scope, name)
        release = with_todays_names(scope.db, release) if names else release
        return data_card(scope.project.name, release, releases.facts(scope.db, release.id), names=names)


def compare(actor: Actor, project: str, old_name: str, new_name: str | None = None) -> Comparison:
    with reading(actor, project) as scope:
        old, new = find_release(scope, old_name), find_release(scope, new_name)
        changes = [_change(*lines) for lines in releases.differing(scope.db, old.id, new.id)]
    kept = [change for change in changes if change.differs]
    added = [change for change in changes if change.before is None]
    return Comparison(
        old=old,
        new=new,
        added=added,
        removed=[change for change in changes if change.after is None],
        relabelled=[change for change in kept if change.before != change.after],
        revised=[change for change in kept if change.before == change.after],
        unchanged=new.items - len(added) - len(kept),
    )


def _change(before: Line | None, after: Line | None) -> Change:
    line = after or before or {}
    differs = [key for key in before | after if before.get(key) != after.get(key)] if before and after else []
    old, new = (one["label"] if one else None for one in (before, after))
    return Change(line["id"], line["split"], old, new, differs)
