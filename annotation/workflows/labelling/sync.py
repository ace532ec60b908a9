"""One turn of the labelling loop: store what was answered, then say what comes next."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.core.errors import BadInput, Forbidden, NotFound
from annotation.core.label import Task
from annotation.core.project import Project
from annotation.workflows.access import Actor, Scope, reading, writing
from annotation.workflows.labelling import leasing
from annotation.workflows.labelling.answering import ROLE_FOR, Submission, store
from annotation.workflows.labelling.cards import Card, cards_for
from annotation.workflows.lookup import item_by_key
from db import activity, items, leases
from db.connection import savepoint
from db.queue import Waiting


@dataclass(frozen=True)
class Result:
    token: str | None
    saved: bool
    message: str = ""


@dataclass(frozen=True)
class Progress:
    done: int
    left: int
    practice_left: int


@dataclass(frozen=True)
class Turn:
    project: Project
    results: list[Result]
    cards: list[Card]
    drop: list[str]
    progress: Progress
    waiting: Waiting


def sync(
    actor: Actor,
    project: str,
    task: Task,
    submissions: Sequence[Submission] = (),
    held: Sequence[str] = (),
    passed: Sequence[str] = (),
    *,
    leaving: bool = False,
) -> Turn:
    with writing(actor, project, ROLE_FOR[task]) as scope:
        results = [_result(scope, submission) for submission in submissions]
        pks = items.pks_by_key(scope.db, scope.project.id, [*held, *passed])
        on_hand = [pks[key] for key in held if key in pks]
        holding = leasing.renew(
            scope, task, on_hand, {pks[key] for key in passed if key in pks}, leaving=leaving
        )
    # The rest only reads, so the next person's answer need not wait for it.
    with reading(actor, project, ROLE_FOR[task]) as scope:
        idle = not holding and not leaving and not leasing.is_paused(scope, task)
        return Turn(
            project=scope.project,
            results=results,
            cards=cards_for(scope, task, [item for item in holding if item not in on_hand]),
            drop=[key for key in held if pks.get(key) not in holding],
            progress=_progress(scope, task),
            waiting=leasing.queue_of(scope, task).waiting() if idle else Waiting(),
        )


def progress(actor: Actor, project: str, task: Task) -> Progress:
    with reading(actor, project, ROLE_FOR[task]) as scope:
        return _progress(scope, task)


def _progress(scope: Scope, task: Task) -> Progress:
    # Checks in hand are counted, or a count that did not fall would tell which answer had been one.
    checks = leases.checks_held(scope.db, scope.project.id, task, scope.named)
    return Progress(
        done=activity.done(scope.db, scope.project.id, task, scope.named),
        left=0 if leasing.is_paused(scope, task) else leasing.queue_of(scope, task).left() + checks,
        practice_left=len(leasing.practice_items(scope, task)),
    )


def _result(scope: Scope, submission: Submission) -> Result:
    """One refused answer must not hold up the others in the outbox."""
    try:
        with savepoint(scope.db):
            its_scope, row = item_by_key(scope.db, scope.person, submission.key, ROLE_FOR[submission.task])
            store(its_scope, row.pk, submission)
    except (BadInput, Forbidden, NotFound) as error:
        return Result(submission.token, saved=False, message=str(error))
    return Result(submission.token, saved=True)
