"""How far the sample is labelled. `status` asks, so this loads no numpy."""

from collections import Counter
from dataclasses import dataclass

from annotation.core.gold import State
from annotation.core.wording import counted
from annotation.workflows.access import Actor, Scope, reading
from db import samples

GOLD_STATES = (State.AGREED, State.ADJUDICATED)


@dataclass(frozen=True)
class Progress:
    """Of the sampled items. `served` says whether the labelling queue keeps to them."""

    size: int
    gold: int
    pending: int
    disputed: int
    served: bool

    def summary(self) -> str:
        queue = "only the sample" if self.served else "every item"
        return (
            f"The sample has {counted(self.size, 'item')}: {self.gold:,} gold, {self.disputed:,} disputed, "
            f"{self.pending:,} pending. The queue serves {queue}."
        )


def progress(actor: Actor, project: str) -> Progress | None:
    with reading(actor, project) as scope:
        return progress_in(scope)


def progress_in(scope: Scope) -> Progress | None:
    counts = Counter(samples.item_states(scope.db, scope.project.id).values())
    if not counts:
        return None
    gold, served = sum(counts[state] for state in GOLD_STATES), samples.is_served(scope.db, scope.project.id)
    return Progress(counts.total(), gold, counts[State.PENDING], counts[State.DISPUTED], served)
