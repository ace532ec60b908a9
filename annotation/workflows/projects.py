"""Starting projects, changing their settings, and seeing how far they are."""

import time
from dataclasses import dataclass, replace
from typing import Any

from annotation.core.errors import BadInput, NotFound, choices
from annotation.core.label import Task
from annotation.core.people import Role, checked_name, role_in_project
from annotation.core.project import Project, Settings
from annotation.core.rubric import Rubric
from annotation.workflows.access import Actor, Scope, identify, reading, require_admin, role_of
from annotation.workflows.deriving import changing_the_rules, refresh
from db import activity, items, people, projects, queue, states
from db.states import Status

__all__ = ["Status"]

_SETTINGS_THAT_DECIDE_STATES = ("overlap", "overlap_share", "rule", "tie_break")


@dataclass(frozen=True)
class Seat:
    """A project, and the asking person's role in it."""

    project: Project
    role: Role


def create(actor: Actor, name: str, rubric: Rubric, settings: Settings) -> Project:
    name = checked_name(name, "project")
    with actor.workspace.write() as db:
        require_admin(db, actor)
        if projects.by_name(db, name):
            raise BadInput(f"There is a project {name!r} already. Choose another name.")
        return projects.create(db, name, rubric, settings, time.time())


def seats(actor: Actor) -> list[Seat]:
    with actor.workspace.read() as db:
        person = identify(db, actor)
        return [Seat(one, role) for one in projects.every_project(db) if (role := role_of(db, person, one))]


def get(actor: Actor, name: str, needed: Role = Role.ANNOTATOR) -> Project:
    with reading(actor, name, needed) as scope:
        return scope.project


def status(actor: Actor, name: str) -> Status:
    with reading(actor, name) as scope:
        return states.status(scope.db, scope.project.id)


def fields(actor: Actor, name: str) -> list[str]:
    with reading(actor, name) as scope:
        return items.fields(scope.db, scope.project.id)


def require_fields(scope: Scope, names: list[str]) -> None:
    for name in names:
        if not items.has_field(scope.db, scope.project.id, name):
            known = items.fields(scope.db, scope.project.id)
            raise NotFound(f"No item has a field {name!r}. {choices(name, known)}")


def change_settings(actor: Actor, name: str, **changes: Any) -> Settings:
    with changing_the_rules(actor, name) as scope:
        old = scope.project.settings
        new = replace(old, **changes)
        require_fields(scope, [field for field in (*new.show_fields, new.category_field) if field])
        project = replace(scope.project, settings=new)
        projects.save_settings(scope.db, project)
        if any(getattr(old, key) != getattr(new, key) for key in _SETTINGS_THAT_DECIDE_STATES):
            refresh(scope.db, project, items.all_pks(scope.db, project.id))
        return new


def stuck(actor: Actor, name: str) -> int:
    """How many items want more labels than there are people left to give them.

    Admins and adjudicators are counted on only if they have labelled here.
    """
    with reading(actor, name) as scope:
        db, project = scope.db, scope.project
        wanted = queue.wanted(db, project.id)
        for person in people.everyone(db):
            member = people.membership(db, project.id, person.id)
            role = role_in_project(person, member)
            if not wanted or role is None or member.set_aside:
                continue
            if role is Role.ANNOTATOR or activity.done(db, project.id, Task.LABEL, person.id):
                theirs = queue.Queue(db, project, Task.LABEL, person.id, member, scope.now).open_items()
                wanted = {item: n - (item in theirs) for item, n in wanted.items() if n > (item in theirs)}
        return len(wanted)
