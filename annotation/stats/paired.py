"""Two rates whose items share groups, as twins do, or one prompt put to two models.

A group is a row of (hits of a, size of a, hits of b, size of b); it may be empty on one side. The limits are
those of a seeded Bayesian bootstrap over groups, each with one more group that speaks wholly against it.
Clopper-Pearson does the same for one rate, and it keeps sides that never differ from giving a point.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.stats.proportion import TAIL

DRAWS = 4000
NO_ODDS = "a rate of 0 or 100% has no odds ratio"
_PATTERNS_AT_ONCE = 500

Floats = NDArray[np.float64]


def paired_difference(groups: ArrayLike, n: int, heaviest: float = 1.0) -> Estimate:
    """Rate a − rate b. Neither side may be empty. `heaviest` is the most that one more item could weigh."""
    return Estimate(*_limits(np.asarray(groups, dtype=np.float64), heaviest, lambda rates: rates), n)


def odds_ratio(groups: ArrayLike, n: int, heaviest: float = 1.0) -> Figure:
    """The odds of a over the odds of b. The sides need not share groups."""
    table = np.asarray(groups, dtype=np.float64)
    hits_a, size_a, hits_b, size_b = table.sum(axis=0)
    if not (0 < hits_a < size_a and 0 < hits_b < size_b):
        return Undefined(NO_ODDS)
    value, low, high = (float(np.exp(log)) for log in _limits(table, heaviest, logit))
    return Estimate(value, low, high, n)


def _limits(table: Floats, heaviest: float, scale: Callable[[Floats], Floats]) -> tuple[float, float, float]:
    def gap(totals: Floats) -> Floats:
        return scale(totals[..., 0] / totals[..., 1]) - scale(totals[..., 2] / totals[..., 3])

    # Sorted patterns, so that the order of the items cannot move a limit.
    ordered = table[np.lexsort(table.T[::-1])]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1)))
    patterns, counts = ordered[starts], np.diff(starts, append=len(ordered))
    random, totals = np.random.default_rng(0), np.zeros((DRAWS, 4))
    for start in range(0, len(patterns), _PATTERNS_AT_ONCE):
        some = slice(start, start + _PATTERNS_AT_ONCE)
        totals += random.standard_gamma(counts[some], (DRAWS, len(counts[some]))) @ patterns[some]
    # The added group is as large as that of an average item.
    a, b = (
        max(heaviest, float(np.square(sizes).sum() / sizes.sum())) for sizes in (table[:, 1], table[:, 3])
    )
    added = random.standard_exponential((DRAWS, 1))
    value = float(gap(table.sum(axis=0)))
    low = float(np.quantile(gap(totals + added * [0, a, b, b]), TAIL))
    high = float(np.quantile(gap(totals + added * [a, a, 0, b]), 1 - TAIL))
    return value, min(low, value), max(high, value)
