"""Handing out items, so that each reaches as many different people as it needs and no more."""

import random
from collections.abc import Collection
from dataclasses import replace

from annotation.core.assignment import MOST_AHEAD, items_ahead, team_size
from annotation.core.label import Purpose, Task
from annotation.workflows.access import Scope
from db import activity, labels, leases, people
from db.queue import Queue

Holding = dict[int, Purpose]


def queue_of(scope: Scope, task: Task) -> Queue:
    return Queue(scope.db, scope.project, task, scope.named, scope.member, scope.now)


def is_paused(scope: Scope, task: Task) -> bool:
    """Somebody whose labels are set aside would only keep items from those whose labels count."""
    return task is Task.LABEL and scope.member.set_aside


def practice_items(scope: Scope, task: Task) -> list[int]:
    wanted = scope.project.settings.practice_items
    if task is not Task.LABEL or not wanted or is_paused(scope, task):
        return []
    left = wanted - activity.practised(scope.db, scope.project.id, scope.named)
    return queue_of(scope, task).trials(Purpose.PRACTICE, max(0, left))


def renew(scope: Scope, task: Task, held: list[int], passed: Collection[int], *, leaving: bool) -> list[int]:
    """All that the person holds from now on, in order: what they had, where it is still open, then more."""
    db, project, person = scope.db, scope.project, scope.named
    leased = leases.held_by(db, project.id, task, person)
    holding: Holding = {}
    if not is_paused(scope, task):
        practice = practice_items(scope, task)
        claimed = [item for item in dict.fromkeys(held if leaving else held + leased) if item not in passed]
        holding = _still_open(scope, task, claimed, practice)
        if not leaving:
            holding = dict.fromkeys(practice[:MOST_AHEAD], Purpose.PRACTICE) | holding
            holding |= _more(scope, task, holding, passed)
    leases.end(db, task, person, (item for item in leased if item not in holding))
    leases.grant(db, project.id, task, person, holding, scope.now + project.settings.lease_minutes * 60)
    revealing = (
        i for i, purpose in holding.items() if task is Task.ADJUDICATE or purpose is Purpose.PRACTICE
    )
    labels.record_sightings(db, revealing, person)
    return list(holding)


def _still_open(scope: Scope, task: Task, claimed: list[int], practice: list[int]) -> Holding:
    queue = queue_of(scope, task)
    holding: Holding = {}
    for item in claimed:
        purpose = leases.purpose(scope.db, item, task, scope.named)
        if (
            (purpose is Purpose.LABEL and queue.is_free(item))
            or (purpose is Purpose.CHECK and queue.is_trial(item, purpose))
            or (purpose is Purpose.PRACTICE and item in practice)
        ):
            holding[item] = purpose
    return holding


def _more(scope: Scope, task: Task, holding: Holding, passed: Collection[int]) -> Holding:
    db, project, person = scope.db, scope.project, scope.named
    if len(holding) >= MOST_AHEAD:
        return {}
    queue = queue_of(scope, task)
    invited = people.annotator_count(db, project.id) if task is Task.LABEL else 1
    team = team_size(1 + leases.others_working(db, project.id, task, person, scope.now), invited)
    free = queue.free(MOST_AHEAD * team + len(holding) + len(passed), scope.member.queue_position)
    free = [candidate for candidate in free if candidate.item not in passed]
    room = items_ahead(sum(candidate.places for candidate in free), team) - len(holding)
    taken = [candidate for candidate in free if candidate.item not in holding][: max(0, room)]
    if task is Task.ADJUDICATE or not taken:
        return {candidate.item: Purpose.LABEL for candidate in taken}

    # Going on from here next time spares a pass over all that this person has labelled.
    people.save_membership(db, project.id, person, replace(scope.member, queue_position=taken[-1].position))
    rate = project.settings.check_rate
    checks = (
        [item for item in queue.trials(Purpose.CHECK, 3 * MOST_AHEAD) if item not in holding] if rate else []
    )
    more: Holding = {}
    for candidate in taken:
        # At these odds before each real item, checks make up `rate` of all that is served.
        if checks and random.random() < rate / (1 - rate):
            more[checks.pop(0)] = Purpose.CHECK
        more[candidate.item] = Purpose.LABEL
    return more
