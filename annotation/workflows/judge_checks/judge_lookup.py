"""Finding a judge, and its verdicts, by the name that somebody has for it."""

from annotation.core.errors import NotFound, choices
from annotation.core.flags import Verdicts
from annotation.workflows.access import Scope
from db import verdicts
from db.columns import verdicts as verdict_columns


def require_judges(scope: Scope) -> dict[str, int]:
    known = verdicts.judges(scope.db, scope.project.id)
    if not known:
        raise NotFound(
            f"{scope.project.name!r} has no judge yet. Run one, or import verdicts with --judge NAME=COLUMN."
        )
    return known


def find_judge(scope: Scope, name: str) -> int:
    known = require_judges(scope)
    if name not in known:
        raise NotFound(f"There is no judge {name!r}. {choices(name, known)}")
    return known[name]


def main_verdicts(scope: Scope, name: str) -> Verdicts:
    """On the rubric's main question."""
    project = scope.project
    return verdict_columns.said_by(scope.db, project.id, find_judge(scope, name), project.rubric.main.id)
