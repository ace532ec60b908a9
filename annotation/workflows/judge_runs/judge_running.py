"""Running a judge. Each verdict is stored as it arrives, so a repeat goes on where a run ended."""

from collections.abc import Callable

from annotation.core.judge import JudgeKind
from annotation.core.judge_run import Tally
from annotation.core.progress import Progress, no_progress
from annotation.core.records import Verdict
from annotation.models.keywords import keyword_verdict
from annotation.workflows import endpoints
from annotation.workflows.access import Actor, reading
from annotation.workflows.judge_runs.judge_plans import Order, plan
from annotation.workflows.judge_runs.judge_prompts import Prompts
from annotation.workflows.judge_runs.judge_storing import judge_turn, record_run, store_in_batches
from db import items
from db.connection import Db


def run_judge(
    actor: Actor,
    project: str,
    order: Order,
    progress: Progress = no_progress,
    warn: Callable[[list[str]], None] = lambda warnings: None,
) -> Tally:
    """`warn` gets the warnings before anything is sent."""
    with judge_turn(actor, project, order.judge) as actor:
        with reading(actor, project) as scope:
            planned, rubric = plan(scope, order), scope.project.rubric
            definition = planned.draft.definition
            asks = definition.kind is JudgeKind.MODEL
            endpoint = endpoints.permitted(actor, scope, order.base_url) if asks else None
            prompts = Prompts(scope, definition)
        tally = Tally(planned.draft.full_name, skipped=planned.skipped, warnings=planned.warnings)
        if endpoint:
            tally.warnings += endpoint.warnings()
        warn(tally.warnings)

        def tick() -> None:
            tokens = tally.input_tokens + tally.output_tokens
            progress(
                f"{tally.judge}: {tally.asked:,} of {len(planned.items):,}, {tally.invalid:,} invalid, "
                f"{tally.failed:,} failed, {tokens:,} tokens",
                tally.asked / max(1, len(planned.items)),
            )

        def by_keywords(db: Db, item: int) -> Verdict:
            label, reason = keyword_verdict(items.messages(db, item), definition.keywords, rubric)
            tally.count(None)
            return Verdict(planned.draft.name, rubric.main.id, label, reason)

        if endpoint is None:
            store_in_batches(actor, project, planned.draft, planned.items, by_keywords, tick)
        elif planned.items:
            # The client's library takes a second to load.
            from annotation.workflows.judge_runs.judge_asking import Asking

            record_run(actor, project, planned.draft, len(planned.items))
            Asking(actor, project, planned.draft, prompts, rubric, tally).ask(
                endpoint, order, planned.items, tick
            )
    tally.left = planned.wanted - tally.asked
    return tally
