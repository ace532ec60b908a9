"""Proportions with Clopper-Pearson intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from annotation.core.figure import Estimate, Figure, Undefined

TAIL = 0.025  # each side of a 95% interval


def clopper_pearson(k: float, n: float, tail: float = TAIL) -> tuple[float, float]:
    """The limits for k hits in n > 0 trials. Either may be fractional."""
    if not 0 <= k <= n:
        raise ValueError(f"{k} hits in {n} trials is not a proportion")
    low = float(betaincinv(k, n - k + 1, tail)) if k > 0 else 0.0
    high = float(betaincinv(k + 1, n - k, 1 - tail)) if k < n else 1.0
    return low, high


def proportion(k: float, n: float, reason: str, tail: float = TAIL) -> Figure:
    """k of n independent items: 88 of 274 is 0.321 [0.266, 0.380]. `reason` says why n can be 0."""
    if n == 0:
        return Undefined(reason)
    return Estimate(float(k / n), *clopper_pearson(k, n, tail), round(float(n)))


def clustered_proportion(hits: ArrayLike, sizes: ArrayLike, reason: str) -> Figure:
    """A rate over items that come in groups, such as the trials of one prompt.

    The interval supposes the worst, that a group's items are copies of each other, so it rests on the
    effective number of groups and not on the number of items.
    """
    weights = np.asarray(sizes, dtype=np.float64)
    total = float(weights.sum())
    if total == 0:
        return Undefined(reason)
    rate = float(np.sum(np.asarray(hits, dtype=np.float64))) / total
    if 1 < rate < 1 + 1e-9:  # fractional hits can add up to a rounding error above their total
        rate = 1.0
    groups = total**2 / float(np.square(weights).sum())
    return Estimate(rate, *clopper_pearson(rate * groups, groups), round(total))
