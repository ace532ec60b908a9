"""Whether the people who are left can finish a project."""

from annotation.core.label import Task
from annotation.core.people import Membership, Role, role_in_project
from annotation.workflows.access import Actor, Scope, reading
from db import activity, demand, people
from db.queue import Queue


def stuck(actor: Actor, name: str) -> int:
    """How many items want more labels than there are people left to give them."""
    with reading(actor, name) as scope:
        team = _team(scope)
        wanted = _doubtful(scope, team)
        for person, member in team.items():
            if wanted:
                queue = Queue(scope.db, scope.project, Task.LABEL, person, member, scope.now)
                theirs = queue.open_among(list(wanted))
                wanted = {item: n - (item in theirs) for item, n in wanted.items() if n > (item in theirs)}
        return len(wanted) + demand.count_above(scope.db, scope.project.id, len(team))


def _team(scope: Scope) -> dict[int, Membership]:
    """Admins and adjudicators are counted on only if they have labelled here."""
    db, project = scope.db, scope.project.id
    members = people.memberships(db, project)
    team = {}
    for person in people.everyone(db):
        member = members.get(person.id, Membership())
        role = role_in_project(person, member)
        if role is None or member.set_aside:
            continue
        if role is Role.ANNOTATOR or activity.has_labelled(db, project, person.id):
            team[person.id] = member
    return team


def _doubtful(scope: Scope, team: dict[int, Membership]) -> dict[int, int]:
    """The items that the team is large enough for, but may have too few people left for."""
    db, project, settings = scope.db, scope.project.id, scope.project.settings
    willing = sum(not member.opted_out for member in team.values())
    # Each vote takes one person away and one wanted label too, so votes alone never exhaust such a team.
    is_ample = willing >= settings.overlap + settings.tie_break
    if is_ample or willing == len(team):
        return demand.met_by(db, project, len(team), list(team), votes_too=not is_ample)
    return demand.up_to(db, project, len(team))
