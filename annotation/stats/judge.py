"""A judge against gold. Items are taken as independent, and invalid verdicts are left out beforehand."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.core.figure import Figure
from annotation.stats.proportion import proportion

NO_POSITIVES = "no positive gold item has a valid verdict"
NO_NEGATIVES = "no negative gold item has a valid verdict"
NO_VERDICTS = "no gold item has a valid verdict"


@dataclass(frozen=True)
class BinaryRates:
    miss_rate: Figure
    false_alarm_rate: Figure


def accuracy(table: NDArray[np.integer]) -> Figure:
    """The share on the diagonal of a square table of gold × verdict."""
    return proportion(int(table.trace()), int(table.sum()), NO_VERDICTS)
