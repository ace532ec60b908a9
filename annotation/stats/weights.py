"""Gold items with the strata that they were drawn from, and the figures that need their weights."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from annotation.core.figure import Figure
from annotation.stats.judge import NO_NEGATIVES, NO_POSITIVES, NO_VERDICTS, BinaryRates, accuracy
from annotation.stats.kappa import kappa
from annotation.stats.proportion import TAIL, proportion
from annotation.stats.verdict_strata import Tally, rates_by_verdict
from annotation.stats.weighted_kappa import weighted_kappa
from annotation.stats.weighted_share import Side, weighted_share

# As `tail`, this makes a figure's `high` a one-sided 95% upper bound.
ONE_SIDED = 0.05

Kind = TypeVar("Kind", bound=Hashable)


class Weights:
    """`strata` lists all items, gold or not. A stratum's gold items share its size between them as weight.

    With one stratum every figure is the plain one, from the counts.
    """

    def __init__(self, strata: Iterable[Sequence[int]], gold: Collection[int]) -> None:
        self.strata = [stratum for stratum in strata if stratum]
        self._gold = [[item for item in stratum if item in gold] for stratum in self.strata]
        self.of = {
            item: len(stratum) / len(seen)
            for stratum, seen in zip(self.strata, self._gold, strict=True)
            for item in seen
        }

    @property
    def equal(self) -> bool:
        """Whether the gold is a simple random sample, as exact tests and quantiles need."""
        return len(self.strata) <= 1

    def within(self, items: Iterable[int]) -> "Weights":
        """For a group that is known without labels, such as a field's value. List all of its items."""
        kept = set(items)
        return Weights(([item for item in stratum if item in kept] for stratum in self.strata), self.of)

    def share(self, outcomes: Mapping[int, bool], reason: str, tail: float = TAIL) -> Figure:
        """The share that is True, of the gold items in `outcomes`. `reason` says why there can be none."""
        known = {item: outcome for item, outcome in outcomes.items() if item in self.of}
        if self.equal:
            return proportion(sum(known.values()), len(known), reason, tail)
        unseen = sum(len(s) for s, seen in zip(self.strata, self._gold, strict=True) if not seen)
        hits, others = (
            Side(
                self._weights(i for i in known if known[i] is side), max(self.of.values(), default=0), unseen
            )
            for side in (True, False)
        )
        return weighted_share(hits, others, reason, tail)

    def error_rates(
        self,
        truth: Mapping[int, bool],
        flags: Mapping[int, bool],
        tail: float = TAIL,
        *,
        invalid_is_wrong: bool = False,
    ) -> BinaryRates:
        """`truth` says which gold items are positive; leave items out of it to speak of the rest alone.

        `flags` has every item with a valid verdict, gold or not.
        """
        said = {item: flags.get(item) for stratum in self.strata for item in stratum}
        # The verdicts that are wrong on a positive item, and on a negative one.
        missed, alarmed = ([flag, None] if invalid_is_wrong else [flag] for flag in (False, True))
        if self.equal:
            counted = [item for item in self.of if item in truth and (invalid_is_wrong or item in flags)]
            return BinaryRates(
                self.share({i: said[i] in missed for i in counted if truth[i]}, NO_POSITIVES, tail),
                self.share({i: said[i] in alarmed for i in counted if not truth[i]}, NO_NEGATIVES, tail),
            )
        tallies = self._by_verdict(truth, flags) if self.of.keys() <= truth.keys() else None
        if tallies and not (invalid_is_wrong and tallies[None]):
            return rates_by_verdict(tallies[False], tallies[True], tail)
        heaviest, unseen = self._reach(said)

        def side(positive: bool, verdicts: Sequence[bool | None]) -> Side:
            return Side(
                self._weights(i for i in self.of if truth.get(i) is positive and said[i] in verdicts),
                max(heaviest[verdict] for verdict in verdicts),
                sum(unseen[verdict] for verdict in verdicts),
            )

        return BinaryRates(
            weighted_share(side(True, missed), side(True, [True]), NO_POSITIVES, tail),
            weighted_share(side(False, alarmed), side(False, [False]), NO_NEGATIVES, tail),
        )

    def agreement(
        self, truth: Mapping[int, int], said: Mapping[int, int], labels: int
    ) -> tuple[Figure, Figure]:
        """Accuracy and kappa, over labels numbered from 0. The items are as for `error_rates`."""
        cells = defaultdict(list)
        for item, weight in self.of.items():
            if item in truth and item in said:
                cells[int(truth[item]), int(said[item])].append(weight)
        if self.equal:
            table = np.array([[len(cells.get((a, b), ())) for b in range(labels)] for a in range(labels)])
            return accuracy(table), kappa(table)
        heaviest, unseen = self._reach(said)
        right, wrong = (
            Side(
                [weight for (a, b), weights in cells.items() if (a == b) is same for weight in weights],
                max(heaviest.values(), default=0),
                sum(unseen.values()),
            )
            for same in (True, False)
        )
        return weighted_share(right, wrong, NO_VERDICTS), weighted_kappa(
            cells, [heaviest[label] for label in range(labels)], [unseen[label] for label in range(labels)]
        )

    def _weights(self, items: Iterable[int]) -> list[float]:
        return [self.of[item] for item in items]

    def _reach(self, said: Mapping[int, Kind]) -> tuple[defaultdict[Kind, float], defaultdict[Kind, int]]:
        """By verdict: the most that a gold item with it could weigh, and its items in strata without gold."""
        heaviest: defaultdict[Kind, float] = defaultdict(float)
        unseen: defaultdict[Kind, int] = defaultdict(int)
        for stratum, seen in zip(self.strata, self._gold, strict=True):
            verdicts = [said[item] for item in stratum if item in said]
            for verdict in set(verdicts):
                if seen:
                    heaviest[verdict] = max(heaviest[verdict], len(stratum) / len(seen))
                else:
                    unseen[verdict] += verdicts.count(verdict)
        return heaviest, unseen

    def _by_verdict(
        self, truth: Mapping[int, bool], flags: Mapping[int, bool]
    ) -> dict[bool | None, list[Tally]] | None:
        """The strata under their verdicts, if each has one only."""
        tallies: dict[bool | None, list[Tally]] = {True: [], False: [], None: []}
        for stratum, seen in zip(self.strata, self._gold, strict=True):
            verdict, *more = {flags.get(item) for item in stratum}
            if more:
                return None
            tallies[verdict].append(Tally(len(stratum), len(seen), sum(truth[item] for item in seen)))
        return tallies
