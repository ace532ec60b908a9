"""Whether a judge's figures rest on items that it was tuned on."""

from collections.abc import Iterable, Iterator

from annotation.core.judge import Definition, Version
from annotation.core.wording import counted
from annotation.workflows.access import Scope
from annotation.workflows.figures.weighting import WeightedGold
from db import judge_versions, judging


def tuning_warnings(scope: Scope, names: Iterable[str], gold: WeightedGold) -> list[str]:
    """A council is as tuned as its members."""
    db, project = scope.db, scope.project.id
    every = judge_versions.of_project(db, project)
    versions = {name: version for version in every for name in (version.name, version.full_name)}
    warnings = []
    for name in names:
        definitions = list(_behind(name, versions))
        examples = [example.id for definition in definitions for example in definition.examples]
        is_tuned = any(definition.tuned_on_dev or definition.edited for definition in definitions)
        if examples and (seen := gold.count_among(judging.with_relatives(db, project, examples))):
            warnings.append(
                f"{name} was tuned on {counted(seen, 'item')} in these figures (its examples, and what "
                f"shares their group or content), so it looks better than it is. Use a release's test side."
            )
        if is_tuned and (dev := gold.count_among(judging.dev_items(db, project))):
            was = "was" if any(one.tuned_on_dev for one in definitions) else "has an edited prompt, so may be"
            warnings.append(
                f"{name} {was} tuned on the dev side, which has {counted(dev, 'item')} in these "
                "figures. Use a release's test side."
            )
    return warnings


def _behind(name: str, versions: dict[str, Version]) -> Iterator[Definition]:
    if name in versions:
        yield versions[name].definition
        for member in versions[name].definition.members:
            yield from _behind(member, versions)
