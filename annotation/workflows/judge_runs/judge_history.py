"""Looking at the judges that were run here: their versions, prompts and evidence."""

from dataclasses import dataclass

from annotation.core.errors import NotFound, choices
from annotation.core.judge import JudgeKind, Quote, Version
from annotation.models.prompt import rubric_prompt
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.judge_runs.judge_drafts import find_version
from annotation.workflows.lookup import item_by_id
from db import judge_versions
from db.judge_versions import Usage


@dataclass(frozen=True)
class Entry:
    version: Version
    usage: Usage


def every_version(actor: Actor, project: str) -> list[Version]:
    """Oldest first."""
    with reading(actor, project) as scope:
        return judge_versions.of_project(scope.db, scope.project.id)


def versions(actor: Actor, project: str) -> list[Entry]:
    """The same, each with its verdicts and tokens counted."""
    with reading(actor, project) as scope:
        found = judge_versions.of_project(scope.db, scope.project.id)
        return [Entry(version, judge_versions.usage(scope.db, version.judge)) for version in found]


def prompt(actor: Actor, project: str, name: str | None = None) -> str:
    """The part that can be edited. Without a name, as the rubric gives it."""
    with reading(actor, project) as scope:
        return (
            rubric_prompt(scope.project.rubric)
            if name is None
            else asked_version(scope, name).definition.prompt
        )


def asked_version(scope: Scope, name: str) -> Version:
    version = find_version(scope, name)
    if version is None or version.definition.kind is not JudgeKind.MODEL:
        every = judge_versions.of_project(scope.db, scope.project.id)
        known = [one.full_name for one in every if one.definition.kind is JudgeKind.MODEL]
        raise NotFound(f"There is no judge {name!r} with a prompt. {choices(name, known)}")
    return version


def evidence(actor: Actor, project: str, item_id: str) -> dict[str, list[Quote]]:
    """By judge, for those that gave any."""
    with reading(actor, project) as scope:
        found = judge_versions.quotes_on(scope.db, item_by_id(scope, item_id).pk)
    return {name: quotes for name, quotes in found.items() if quotes}
