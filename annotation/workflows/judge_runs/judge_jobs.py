"""A judge's run as a background job: one at a time in a project, and it can be stopped."""

from functools import partial

from annotation.core.errors import BadInput
from annotation.core.judge import JudgeKind
from annotation.workflows import endpoints, jobs
from annotation.workflows.access import Actor, reading
from annotation.workflows.jobs import Job
from annotation.workflows.judge_runs.judge_plans import Order, plan
from annotation.workflows.judge_runs.judge_running import run_judge

KIND = "judge"
STOPPED = "The run was stopped. Its verdicts are kept, and the next run goes on from there."


def start(actor: Actor, project: str, order: Order) -> int:
    """What can be refused is refused here, before there is a job."""
    with reading(actor, project) as scope:
        if plan(scope, order).draft.definition.kind is JudgeKind.MODEL:
            endpoints.permitted(actor, scope, order.base_url)
    if running(actor, project):
        raise BadInput("A judge is running in this project. Wait for it, or stop it.")
    work = partial(jobs.until_stopped, actor, project, KIND, partial(run_judge, actor, project, order))
    return jobs.start(actor, project, KIND, jobs.Work(work, reports=True))


def latest(actor: Actor, project: str) -> Job | None:
    return jobs.latest(actor, project, KIND)


def running(actor: Actor, project: str) -> Job | None:
    return jobs.running(actor, project, KIND)


def stop(actor: Actor, project: str) -> None:
    jobs.stop(actor, project, KIND, STOPPED)
