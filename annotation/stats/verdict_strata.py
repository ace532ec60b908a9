"""A judge's error rates from gold that was sampled by that judge's verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from annotation.core.figure import Bounded, Estimate, Figure, Undefined
from annotation.stats.judge import NO_NEGATIVES, NO_POSITIVES, BinaryRates
from annotation.stats.proportion import TAIL, clopper_pearson
from annotation.stats.weighted_share import NEGLIGIBLE, UNSEEN


@dataclass(frozen=True)
class Tally:
    """A stratum of `size` items: how many of them are sampled gold, how many of those positive.

    In a forecast these two are fractional.
    """

    size: int
    gold: float
    positive: float
    # Sampled too, but not among `gold`.
    disputed: int = 0


@dataclass(frozen=True)
class _Count:
    value: float
    low: float
    high: float
    n: int
    unseen: int


def rates_by_verdict(unflagged: Sequence[Tally], flagged: Sequence[Tally], tail: float = TAIL) -> BinaryRates:
    """Each cell is scaled up from its strata, and a rate's limit takes the worst of two cells' limits."""
    fn, tn, tp, fp = (
        _count(side, positive, tail) for side in (unflagged, flagged) for positive in (True, False)
    )
    return BinaryRates(_share(fn, tp, NO_POSITIVES), _share(fp, tn, NO_NEGATIVES))


def _count(strata: Sequence[Tally], positive: bool, tail: float) -> _Count:
    value, n, below, above = 0.0, 0, [], []
    for stratum in strata:
        if stratum.gold:
            k = stratum.positive if positive else stratum.gold - stratum.positive
            share, (low, high) = k / stratum.gold, clopper_pearson(k, stratum.gold, tail)
            value, n = value + stratum.size * share, n + round(k)
            below.append(stratum.size * (share - low))
            above.append(stratum.size * (high - share))
    unseen = sum(stratum.size for stratum in strata if not stratum.gold)
    return _Count(value, max(0.0, value - math.hypot(*below)), value + math.hypot(*above) + unseen, n, unseen)


def _share(hits: _Count, others: _Count, reason: str) -> Figure:
    n, total = hits.n + others.n, hits.value + others.value
    if not n:
        return Undefined(reason)
    low, high = hits.low / (hits.low + others.high), hits.high / (hits.high + others.low)
    if hits.unseen + others.unseen >= NEGLIGIBLE * total:
        return Bounded(UNSEEN, low=low, high=high, n=n)
    return Estimate(hits.value / total, low, high, n)
