"""The gold that a figure about a judge may rest on, and how much each item counts.

Once a project has a sample, only sampled gold enters, and each item stands for those of its stratum.
Without one it is all gold, counted equally. Either way, compute through `weights`:

    gold = weighted_gold(scope, release, split)
    gold.labels                        # {item: (label, state)}: the only items to use; counts stay raw
    gold.weights.of[item]              # its weight, for a curve (ROC, reliability)
    gold.weights.strata                # lists of items, gold or not, for a bootstrap
    gold.weights.equal                 # false: McNemar's test and order statistics do not apply as they are
    gold.warnings                      # show them beside every figure

    truth = gold.truth(positive_labels)
    flags = verdict_flags(said, rubric, positive_labels) # all items, gold or not; or {item: score >= cut}
    gold.weights.error_rates(truth, flags)               # .miss_rate and .false_alarm_rate
    gold.weights.error_rates(truth, flags, ONE_SIDED, invalid_is_wrong=True)   # each `high` is a gate's bound
    gold.weights.share({item: is_right}, "why there may be no item")           # any other share
    gold.weights.within(items_of_a_group)                # the same, for one value of a field
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from annotation.core.collection import blocked_note
from annotation.core.gold import State
from annotation.core.sample import Sample
from annotation.core.split import Split
from annotation.core.wording import counted
from annotation.stats.weights import ONE_SIDED, Weights
from annotation.workflows.access import Scope
from annotation.workflows.gold_source import chosen_gold, find_release
from db import items, releases, samples, states

__all__ = ["ONE_SIDED", "Sampled", "WeightedGold", "Weights", "weighted_gold"]

NOT_RANDOM = (
    "This gold was not drawn at random, so it may not be typical of the other items, and the figures may "
    "not hold for them. Draw a sample to be sure."
)


@dataclass(frozen=True)
class Sampled:
    """`left_out` is gold outside the sample; `later` are items that came after the last draw."""

    size: int
    population: int
    weighted: bool
    left_out: int
    later: int
    had_gold: int

    def summary(self) -> str:
        return f"Gold is from a sample of {self.size:,} of {counted(self.population, 'item')}."

    def warnings(self, pending: int) -> Iterator[str]:
        if pending and self.had_gold:
            yield (
                f"{counted(self.had_gold, 'sampled item was', 'sampled items were')} gold before the draw. "
                "Until the rest are labelled too, the sample's gold is not a random part of it."
            )
        if self.left_out:
            yield f"Gold items outside the sample, which are left out: {self.left_out:,}."
        if self.later:
            yield (
                f"Items imported after the last draw, of which the sample says nothing: {self.later:,}. "
                "Draw again to cover them."
            )


@dataclass(frozen=True)
class WeightedGold:
    """With a sample, `open_disputes` and `pending` count its items only. `blocked` items are in nothing."""

    labels: dict[int, tuple[str, State]]
    weights: Weights
    open_disputes: int
    pending: int
    sample: Sampled | None
    release: str | None
    split: Split | None
    blocked: frozenset[int]

    def truth(self, positive: Collection[str]) -> dict[int, bool]:
        return {item: label in positive for item, (label, _) in self.labels.items()}

    @property
    def warnings(self) -> list[str]:
        about_sample = list(self.sample.warnings(self.pending)) if self.sample else []
        blocked = blocked_note(len(self.blocked))
        if not self.labels:
            nothing = "The sample has no gold yet" if self.sample else "There is no gold yet"
            return [f"{nothing}, so there is nothing to compare a judge with.", *blocked]
        not_random = [NOT_RANDOM] * bool(self.pending and not self.sample)
        return [*self._unfinished(), *about_sample, *not_random, *blocked]

    def _unfinished(self) -> Iterator[str]:
        if self.release and (self.open_disputes or self.pending):
            yield (
                f"The release lacks what was not gold when it was made: {self.open_disputes:,} disputed and "
                f"{self.pending:,} pending."
            ) + " Without the hardest items, a judge looks better than it is." * bool(self.open_disputes)
            return
        if self.open_disputes:
            yield (
                f"Disputes still open: {self.open_disputes:,}. Until they are settled, gold lacks the "
                "hardest items, and a judge looks better than it is."
            )
        if self.pending and self.sample:
            yield f"Sampled items that still await labels: {self.pending:,}. The figures are provisional."
        elif self.pending:
            yield f"Items that still await labels: {self.pending:,}."


def weighted_gold(
    scope: Scope,
    release: str | None = None,
    split: Split | None = None,
    *,
    all_gold: bool = False,
    keep_blocked: bool = False,
) -> WeightedGold:
    """A release has the sample that there was when it was made. `all_gold` disregards the sample."""
    db, project = scope.db, scope.project.id
    gold = chosen_gold(scope, release, split)
    blocked = frozenset[int]() if keep_blocked else items.blocked(db, project)
    usable = (
        {item: one for item, one in gold.labels.items() if item not in blocked} if blocked else gold.labels
    )
    sample, disputed, settled = Sample([]), set[int](), gold.labels
    if gold.release and not all_gold:
        frozen = find_release(scope, gold.release).id
        sample, disputed = samples.of_release(db, project, frozen)
        settled = releases.gold_labels(db, frozen, None) if split and sample.draws else settled
    elif not all_gold:
        sample, disputed = samples.of_project(db, project), sampled_disputes(scope)
    if not sample.draws:
        # A release keeps the number of its open items, but not which they were.
        spared = Counter(
            one.state for one in states.of_items(db, [] if gold.release else list(blocked)).values()
        )
        disputes, pending = gold.open_disputes - spared[State.DISPUTED], gold.pending - spared[State.PENDING]
        weights = Weights([list(usable)], usable)
        return WeightedGold(usable, weights, disputes, pending, None, gold.release, split, blocked)

    labels = {item: label for item, label in usable.items() if item in sample.items}
    weights = Weights(([i for i in stratum.items if i not in blocked] for stratum in sample.strata), labels)
    population = sum(map(len, weights.strata))
    in_all = len(settled) + gold.open_disputes + gold.pending
    about = Sampled(
        size=len(sample.items - blocked),
        population=population,
        weighted=not weights.equal,
        left_out=len(usable) - len(labels),
        later=in_all - sum(len(stratum.items) for stratum in sample.strata),
        had_gold=sum(draw.had_gold for draw in sample.draws),
    )
    pending = len(sample.items - settled.keys() - disputed - blocked)
    return WeightedGold(
        labels, weights, len(disputed - blocked), pending, about, gold.release, split, blocked
    )


def sampled_disputes(scope: Scope) -> set[int]:
    found = samples.item_states(scope.db, scope.project.id)
    return {item for item, state in found.items() if state is State.DISPUTED}
