"""How well scores separate positives from negatives: the ROC curve and the area under it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtri

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.stats.proportion import TAIL

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    """For each distinct score, highest first, the shares of negatives and positives at or above it."""

    cut_offs: Floats
    false_alarms: Floats
    caught: Floats


def roc_curve(scores: Floats, positive: NDArray[np.bool_], weights: Floats | None = None) -> Curve:
    """Needs a positive and a negative. Tied scores make one step."""
    weights = np.ones(len(scores)) if weights is None else weights
    cut_offs, step = np.unique(-scores, return_inverse=True)
    negatives, positives = (np.bincount(step, weights * side).cumsum() for side in (~positive, positive))
    return Curve(-cut_offs, negatives / negatives[-1], positives / positives[-1])


def area_under_curve(scores: Floats, positive: NDArray[np.bool_]) -> Figure:
    """The chance that a positive scores above a negative, a tie counting half.

    The limits invert Hanley and McNeil's variance, as Wilson's do a proportion's. Unlike DeLong's
    they do not shrink to a point when a few items happen to separate perfectly.
    """
    m, n = int(positive.sum()), int((~positive).sum())
    if not (m and n):
        return Undefined(f"no {'negative' if m else 'positive'} gold item has a score")
    curve = roc_curve(scores, positive)
    area = min(1.0, float(np.trapezoid(np.append(0, curve.caught), np.append(0, curve.false_alarms))))

    def excess(true: float) -> float:
        # The mean of the two sizes stands for both, so that it does not matter which side is positive.
        shape = 1 + ((m + n) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (area - true) ** 2 - float(ndtri(TAIL)) ** 2 * true * (1 - true) * shape / (m * n)

    inside = min(max(area, 1e-12), 1 - 1e-12)
    low = float(brentq(excess, 0, inside)) if area > 0 else 0.0
    high = float(brentq(excess, inside, 1)) if area < 1 else 1.0
    return Estimate(area, low, high, m + n)
