"""Rates and contrasts of any outcome: clustered by group, and weighted where gold was sampled."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

from annotation.core.figure import Bounded, Estimate, Figure, Undefined
from annotation.core.findings import Cell
from annotation.stats.difference import difference
from annotation.stats.paired import odds_ratio, paired_difference
from annotation.stats.proportion import clustered_proportion
from annotation.stats.weights import Weights
from annotation.workflows.reports.report_items import ReportItems


@dataclass(frozen=True)
class Count:
    """`members` are chosen without looking at labels, as weights need. `outcomes` has those that count.

    `names` are those of the items that are hits and of the rest. `reason` says why there may be none.
    """

    members: list[int]
    outcomes: Mapping[int, float]
    names: tuple[str, str]
    reason: str

    def lists(self, prefix: str = "") -> dict[str, list[int]]:
        return {
            prefix + name: [item for item, outcome in self.outcomes.items() if bool(outcome) is hit]
            for name, hit in zip(self.names, (True, False), strict=True)
        }


class Rates:
    def __init__(self, items: ReportItems, weights: Weights | None) -> None:
        self._items = items
        self._weights = None if weights is None or weights.equal else weights

    @property
    def weighted(self) -> bool:
        return self._weights is not None

    def rate(self, count: Count) -> Cell:
        return Cell(self._figure(count), count.lists())

    def paired(self, a: Count, b: Count) -> bool:
        return not set(map(self._items.group, a.outcomes)).isdisjoint(map(self._items.group, b.outcomes))

    def contrast(self, a: Count, b: Count, names: tuple[str, str]) -> Cell:
        """Rate a − rate b."""
        figure = unpaired(self._figure(a), self._figure(b), names)
        if isinstance(figure, Estimate) and self.paired(a, b):
            figure = paired_difference(*self._side_by_side(a, b))
        return Cell(figure, a.lists(f"{names[0]}: ") | b.lists(f"{names[1]}: "))

    def odds_ratio(self, a: Count, b: Count, names: tuple[str, str]) -> Cell:
        figure = unpaired(self._figure(a), self._figure(b), names)
        if isinstance(figure, Estimate):
            figure = odds_ratio(*self._side_by_side(a, b))
        return Cell(figure, a.lists(f"{names[0]}: ") | b.lists(f"{names[1]}: "))

    def _figure(self, count: Count) -> Figure:
        weights = self._within(count)
        totals = self._totals(count, weights).values()
        clustered = clustered_proportion([t[0] for t in totals], [t[1] for t in totals], count.reason)
        if weights is None or not isinstance(clustered, Estimate):
            return clustered
        # One interval allows for thinly sampled strata and the other for groups, so take the wider limits.
        sampled = weights.share({item: bool(hit) for item, hit in count.outcomes.items()}, count.reason)
        if not isinstance(sampled, Estimate | Bounded):
            return sampled
        return replace(sampled, low=min(sampled.low, clustered.low), high=max(sampled.high, clustered.high))

    def _within(self, count: Count) -> Weights | None:
        return self._weights.within(count.members) if self._weights else None

    def _totals(self, count: Count, weights: Weights | None) -> dict[Hashable, list[float]]:
        """Each group's hits and size."""
        totals: dict[Hashable, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for item, outcome in count.outcomes.items():
            total, weight = totals[self._items.group(item)], weights.of[item] if weights else 1.0
            total[0] += weight * outcome
            total[1] += weight
        return totals

    def _side_by_side(self, a: Count, b: Count) -> tuple[list[list[float]], int, float]:
        weights = self._within(a), self._within(b)
        left, right = self._totals(a, weights[0]), self._totals(b, weights[1])
        table = [[*left[group], *right[group]] for group in left | right]
        heaviest = max((weight for side in weights if side for weight in side.of.values()), default=1.0)
        return table, len(a.outcomes.keys() | b.outcomes.keys()), heaviest


def unpaired(a: Figure, b: Figure, names: tuple[str, str]) -> Figure:
    if isinstance(a, Undefined):
        return Undefined(f"{names[0]}: {a.reason}")
    return Undefined(f"{names[1]}: {b.reason}") if isinstance(b, Undefined) else difference(a, b)
