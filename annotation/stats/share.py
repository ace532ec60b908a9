"""Clopper-Pearson carried over to items that can be part hit and part miss."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from annotation.core.figure import Estimate
from annotation.stats.proportion import TAIL


def mean_share(shares: NDArray[np.float64], weights: NDArray[np.float64] | None = None) -> Estimate:
    """The weighted mean of one share in [0, 1] for each of one or more independent items.

    Clopper-Pearson's limits are those of a Bayesian bootstrap with one more item: a miss for the lower
    limit, a hit for the upper. This adds the same item, of weight 1, to any shares, so that the interval
    narrows when items are alike but never to a point.
    """
    if weights is None:
        weights = np.ones(len(shares))
    value = float(np.average(shares, weights=weights))
    low = _quantile(np.append(shares, 0), np.append(weights, 1), TAIL)
    high = _quantile(np.append(shares, 1), np.append(weights, 1), 1 - TAIL)
    return Estimate(value, min(low, value), max(high, value), len(shares))


def _quantile(shares: NDArray[np.float64], weights: NDArray[np.float64], level: float) -> float:
    """From the beta distribution with the bootstrap's mean and variance, which needs no random draws."""
    mean = float(np.average(shares, weights=weights))
    if not 0 < mean < 1:
        return mean
    errors = (shares - mean) * weights / weights.sum()
    variance = float(np.square(errors).sum()) * len(shares) / (len(shares) + 1)
    size = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * size, (1 - mean) * size, level))
