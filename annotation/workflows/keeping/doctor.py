"""Checking a workspace from the app."""

from dataclasses import dataclass
from functools import partial

from annotation.core.errors import MOST_LISTED
from annotation.workflows import jobs
from annotation.workflows.access import Actor
from annotation.workflows.workspace import examine


@dataclass(frozen=True)
class Findings:
    faults: list[str]


def examine_in_a_job(actor: Actor) -> list[str]:
    """The first faults. Deriving every state in the server's own process would slow everybody's answers."""
    found = jobs.run(actor, None, "doctor", jobs.Work(partial(_findings, actor)))
    return Findings(**found).faults


def _findings(actor: Actor) -> Findings:
    faults = examine(actor)
    more = len(faults) - MOST_LISTED
    return Findings(faults[:MOST_LISTED] + ([f"There are {more:,} more."] if more > 0 else []))
