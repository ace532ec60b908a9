"""How much a person has done, and how much is open to them.

Counting a long queue at every answer would keep the server busy. So a count is kept for a while, and the
person's own answers since are added to it. Other people's work shows at the next count.
"""

import random
import threading
import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from annotation.core.label import Task
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.labelling import leasing
from annotation.workflows.labelling.answering import ROLE_FOR
from db import activity, labels, leases
from db.connection import Workspace

# Up to here a number is counted afresh at every answer.
SMALL = 1000
KEPT_SECONDS = (60, 120)


@dataclass(frozen=True)
class Progress:
    done: int
    left: int
    practice_left: int


@dataclass(frozen=True)
class _Count:
    done: int
    left: int
    last_seq: int
    good_until: float


_counts: WeakKeyDictionary[Workspace, dict[tuple[object, ...], _Count]] = WeakKeyDictionary()
_recounting = threading.Lock()


def counted(actor: Actor, project: str, task: Task) -> Progress:
    with reading(actor, project, ROLE_FOR[task]) as scope:
        return of(actor.workspace, scope, task, afresh=True)


def of(workspace: Workspace, scope: Scope, task: Task, *, afresh: bool) -> Progress:
    db, project, person = scope.db, scope.project.id, scope.named
    queue = leasing.queue_of(scope, task)
    count = _count(workspace, scope, task, afresh=afresh)
    done, left = count.done, count.left
    if not afresh:
        more_done, taken_off = activity.since(db, project, task, person, count.last_seq)
        done = done + more_done if done > SMALL else activity.done(db, project, task, person)
        left -= taken_off
        if left <= SMALL or queue.size(SMALL + 1) <= SMALL:
            left = queue.left()
    # Checks in hand are counted, or a count that did not fall would tell which answer had been one.
    left += leases.checks_held(db, project, task, person)
    return Progress(
        done, 0 if leasing.is_paused(scope, task) else left, len(leasing.practice_items(scope, task))
    )


def _count(workspace: Workspace, scope: Scope, task: Task, *, afresh: bool) -> _Count:
    kept = _counts.setdefault(workspace, {})
    key = (scope.project.id, task, scope.named, scope.member.opted_out)
    if afresh or key not in kept:
        kept[key] = _counted(scope, task)
    # One at a time, and whoever finds the turn taken makes do with the old count.
    elif kept[key].good_until < time.monotonic() and _recounting.acquire(blocking=False):
        try:
            kept[key] = _counted(scope, task)
        finally:
            _recounting.release()
    return kept[key]


def _counted(scope: Scope, task: Task) -> _Count:
    return _Count(
        done=activity.done(scope.db, scope.project.id, task, scope.named),
        left=leasing.queue_of(scope, task).left(),
        last_seq=labels.next_seq(scope.db, task) - 1,
        good_until=time.monotonic() + random.uniform(*KEPT_SECONDS),
    )
