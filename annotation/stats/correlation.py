"""Pearson's correlation, with Fisher's interval."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.stats.proportion import TAIL

FEWEST = 4


def correlation(x: Sequence[float], y: Sequence[float], points: str) -> Figure:
    """The points are taken as independent and roughly normal. `points` names them in a reason."""
    if len(x) < FEWEST:
        return Undefined(f"it takes {FEWEST} {points}, not {len(x)}")
    if min(np.ptp(x), np.ptp(y)) < 1e-12:
        return Undefined(f"a rate is the same for all {points}")
    value = float(np.corrcoef(x, y)[0, 1])
    if abs(value) > 1 - 1e-12:
        return Undefined(f"the {points} lie exactly on a line, which leaves no interval")
    middle, margin = math.atanh(value), float(ndtri(1 - TAIL)) / math.sqrt(len(x) - 3)
    return Estimate(value, math.tanh(middle - margin), math.tanh(middle + margin), len(x))
