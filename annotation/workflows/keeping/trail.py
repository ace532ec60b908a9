"""Reading the audit trail, a page at a time."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from annotation.core.audit import Action, Entry
from annotation.core.errors import BadInput, NotFound, choices
from annotation.core.label import Task
from annotation.core.people import Role, normal_name
from annotation.workflows.access import Actor, enter, find_person, identify, require_admin
from annotation.workflows.lookup import item_by_id
from db import audit, labels, people, projects
from db.audit import Wanted
from db.connection import Db

What = Literal["changes", "labels", "adjudications"]
ACTIONS: tuple[str, ...] = get_args(Action)
SUBJECTS = tuple(dict.fromkeys(action.partition(".")[0] for action in ACTIONS))
PAGE = 50
MOST = 100_000
_TASKS = {"labels": Task.LABEL, "adjudications": Task.ADJUDICATE}


@dataclass(frozen=True)
class Filter:
    """Without a project, the whole workspace. `before` is the `next` of the page before."""

    project: str | None = None
    what: What = "changes"
    person: str | None = None
    item: str | None = None
    action: str | None = None
    since: float | None = None
    before: int | None = None
    limit: int = PAGE


@dataclass(frozen=True)
class Page:
    entries: list[Entry]
    next: int | None


def page(actor: Actor, asked: Filter) -> Page:
    """An admin who looks at labels here has seen them, and is no longer blind on those items."""
    with actor.workspace.read() as db:
        wanted = _wanted(db, actor, asked)
        task = _TASKS.get(asked.what)
        found = audit.answers(db, task, wanted) if task else audit.entries(db, wanted)
    entries = found[: asked.limit]
    if task:
        _note_sightings(actor, task, entries)
    return Page(entries, entries[-1].seq if len(found) > asked.limit else None)


def names(actor: Actor, project: str | None) -> list[str]:
    """Whom one can filter by."""
    with actor.workspace.read() as db:
        _wanted(db, actor, Filter(project))
        return [person.name for person in people.everyone(db)]


def _note_sightings(actor: Actor, task: Task, entries: list[Entry]) -> None:
    with actor.workspace.read() as db:
        viewer = identify(db, actor)
    if viewer and (seqs := [entry.seq for entry in entries if entry.by != viewer.name]):
        with actor.workspace.write() as db:
            labels.record_sightings(db, audit.items_of(db, task, seqs), viewer.id)


def _wanted(db: Db, actor: Actor, asked: Filter) -> Wanted:
    wanted = Wanted(asked.limit + 1, asked.before, action=asked.action, since=asked.since)
    if asked.project is None:
        require_admin(db, actor)
    elif deleted := _deleted(db, actor, asked.project):
        wanted = replace(wanted, project=deleted)
    else:
        scope = enter(db, actor, asked.project, Role.ADMIN)
        item = None if asked.item is None else item_by_id(scope, asked.item).pk
        wanted = replace(wanted, project=scope.project.id, item=item)
    _check(asked, wanted)
    return replace(wanted, person=None if asked.person is None else find_person(db, asked.person).id)


def _deleted(db: Db, actor: Actor, name: str) -> int | None:
    """To a workspace admin, the last deleted project of this name, unless the name is in use again."""
    person = identify(db, actor)
    if (person and person.role is not Role.ADMIN) or projects.by_name(db, normal_name(name)):
        return None
    require_admin(db, actor)
    return projects.last_deleted(db, normal_name(name))


def _check(asked: Filter, wanted: Wanted) -> None:
    if not 1 <= asked.limit <= MOST:
        raise BadInput(f"The limit is {asked.limit:,}; it must be from 1 to {MOST:,}.")
    if asked.item is not None and (asked.what == "changes" or wanted.item is None):
        raise BadInput("An item has labels and adjudications. Name its project, and ask for one of those.")
    if asked.action is not None and asked.what != "changes":
        raise BadInput(f"Only changes have an action. Leave it out to see {asked.what}.")
    if asked.action is not None and asked.action not in (*ACTIONS, *SUBJECTS):
        raise NotFound(f"There is no action {asked.action!r}. {choices(asked.action, (*SUBJECTS, *ACTIONS))}")
