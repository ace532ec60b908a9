"""Finding an item by the name that somebody has for it."""

from annotation.core.errors import NotFound, shorten
from annotation.core.people import Person, Role
from annotation.workflows.access import Scope, admit
from db import items, projects
from db.connection import Db
from db.items import ItemRow


def item_by_id(scope: Scope, item_id: str) -> ItemRow:
    if row := items.by_id(scope.db, scope.project.id, item_id):
        return row
    raise NotFound(
        f"{scope.project.name!r} has no item {shorten(item_id)!r}. `goldlabel items` lists the ids."
    )


def item_by_key(db: Db, person: Person | None, key: str, needed: Role) -> tuple[Scope, ItemRow]:
    """A key belongs to one project, and that is where the role is checked."""
    row = items.by_key(db, key) if key.isascii() else None
    if row is None:
        raise NotFound("There is no such item.")
    return admit(db, person, projects.by_id(db, row.project), needed), row
