"""A judge against gold. Items are taken as independent, and invalid verdicts are left out beforehand."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.core.figure import Figure
from annotation.stats.proportion import proportion


@dataclass(frozen=True)
class BinaryRates:
    miss_rate: Figure
    false_alarm_rate: Figure


def binary_rates(tp: int, fn: int, fp: int, tn: int) -> BinaryRates:
    """The share of gold's positives that the judge missed, and of its negatives that the judge flagged."""
    return BinaryRates(
        miss_rate=proportion(fn, tp + fn, "no positive gold item has a valid verdict"),
        false_alarm_rate=proportion(fp, fp + tn, "no negative gold item has a valid verdict"),
    )


def accuracy(table: NDArray[np.integer]) -> Figure:
    """The share on the diagonal of a square table of gold × verdict."""
    return proportion(int(table.trace()), int(table.sum()), "no gold item has a valid verdict")
