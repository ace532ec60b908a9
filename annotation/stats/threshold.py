"""A cut-off for scores that holds a miss rate with 95% confidence, whatever their distribution."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

RISK = 0.05


def cut_off(positive_scores: ArrayLike, target: float) -> float | None:
    """Flag scores at or above it. None if the positives, which must be drawn at random, are too few.

    The plain quantile would break its target in half of all runs. This takes the largest k with
    BinomCDF(k; n, target) ≤ 0.05, and the (k + 1)th lowest score.
    """
    ordered = np.sort(np.asarray(positive_scores, dtype=np.float64))
    safe = np.flatnonzero(bdtr(np.arange(len(ordered)), len(ordered), target) <= RISK)
    return float(ordered[safe[-1]]) if len(safe) else None


def items_needed(target: float) -> int:
    """The fewest items that, without one error, show a rate under 0 < target < 1: 59 for 5%."""
    return math.ceil(math.log(RISK) / math.log1p(-target))
