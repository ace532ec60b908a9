"""Checking a workspace from the app."""

from dataclasses import dataclass
from functools import partial

from annotation.core.errors import MOST_LISTED
from annotation.workflows import jobs, projects
from annotation.workflows.access import Actor, require_admin
from annotation.workflows.workspace import examine


@dataclass(frozen=True)
class Findings:
    faults: list[str]


def examine_in_a_job(actor: Actor) -> list[str]:
    """The first faults. Deriving every state in the server's own process would slow everybody's answers."""
    with actor.workspace.read() as db:
        require_admin(db, actor)
    if not (seats := projects.seats(actor)):
        return _findings(actor).faults
    # A job is filed under a project, and any will do.
    found = jobs.run(actor, seats[0].project.name, "doctor", jobs.Work(partial(_findings, actor)))
    return Findings(**found).faults


def _findings(actor: Actor) -> Findings:
    faults = examine(actor)
    more = len(faults) - MOST_LISTED
    return Findings(faults[:MOST_LISTED] + ([f"There are {more:,} more."] if more > 0 else []))
