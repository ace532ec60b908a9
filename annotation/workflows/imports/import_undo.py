"""Taking back a project's last import, as long as nothing has been built on it."""

from dataclasses import dataclass

from annotation.core.errors import BadInput, NotFound
from annotation.core.wording import import_counts
from annotation.workflows.access import Actor, Scope, reading, writing
from annotation.workflows.deriving import refresh
from annotation.workflows.imports.import_writer import discard_unfinished
from annotation.workflows.keeping import audit
from db import files, import_undo, imports


@dataclass(frozen=True)
class LastImport:
    """`obstacle` says why it cannot be undone, if it cannot."""

    id: int
    files: str
    brought: str
    obstacle: str


def last_import(actor: Actor, project: str) -> LastImport:
    with reading(actor, project) as scope:
        return _last(scope)


def undo_import(actor: Actor, project: str, import_id: int) -> None:
    """The id is that of the import which the person was shown, so a repeat never takes an earlier one."""
    last_import(actor, project)
    with files.bulk_turn(actor.workspace):
        discard_unfinished(actor.workspace)
        with writing(actor, project) as scope:
            last = _last(scope)
            if last.id != import_id:
                raise BadInput(f"The last import is now that of {last.files}. Nothing was undone.")
            if last.obstacle:
                raise BadInput(last.obstacle)
            audit.record(scope, "import.undo", files=last.files, removed=last.brought)
            refresh(scope.db, scope.project, import_undo.reopen(scope.db, last.id))
        discard_unfinished(actor.workspace)


def _last(scope: Scope) -> LastImport:
    past = imports.finished(scope.db, scope.project.id)
    if not past:
        raise NotFound(f"Nothing has been imported into {scope.project.name!r}.")
    later = import_undo.built_on_it(scope.db, past[0].id)
    obstacle = f"It cannot be undone, since later work rests on it: {', '.join(later)}." if later else ""
    brought = import_counts(*import_undo.contents(scope.db, past[0].id).values())
    return LastImport(past[0].id, past[0].files, brought, obstacle)
