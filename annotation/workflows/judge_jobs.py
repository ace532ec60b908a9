"""A judge's run as a background job: one at a time in a project, and it can be stopped."""

from functools import partial

from annotation.core.errors import BadInput
from annotation.core.judge import JudgeKind
from annotation.core.judge_run import Tally
from annotation.workflows import endpoints, jobs
from annotation.workflows.access import Actor, reading, writing
from annotation.workflows.jobs import Job, JobState
from annotation.workflows.judge_plans import Order, plan
from annotation.workflows.judge_running import Progress, run_judge
from db import jobs as job_rows

KIND = "judge"
STOPPED = "The run was stopped. Its verdicts are kept, and the next run goes on from there."


def start(actor: Actor, project: str, order: Order) -> int:
    """What can be refused is refused here, before there is a job."""
    with reading(actor, project) as scope:
        if plan(scope, order).draft.definition.kind is JudgeKind.MODEL:
            endpoints.permitted(actor, scope, order.base_url)
    if running(actor, project):
        raise BadInput("A judge is running in this project. Wait for it, or stop it.")
    return jobs.start(actor, project, KIND, jobs.Work(partial(_work, actor, project, order), reports=True))


def latest(actor: Actor, project: str) -> Job | None:
    return jobs.latest(actor, project, KIND)


def running(actor: Actor, project: str) -> Job | None:
    job = latest(actor, project)
    return job if job and job.state is JobState.RUNNING else None


def stop(actor: Actor, project: str) -> None:
    with writing(actor, project) as scope:
        if job := job_rows.latest(scope.db, scope.project.id, KIND):
            job_rows.end(scope.db, job.id, JobState.FAILED, STOPPED, scope.now)


def _work(actor: Actor, project: str, order: Order, progress: Progress) -> Tally:
    own = running(actor, project)

    def report(stage: str, fraction: float) -> None:
        now = running(actor, project)
        if not (own and now and now.id == own.id):
            raise BadInput(STOPPED)
        progress(stage, fraction)

    return run_judge(actor, project, order, report)
