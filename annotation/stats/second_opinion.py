"""Miss and false-alarm rates against one person's blind label, for another person and for a judge.

Scoring a person against gold would flatter them, as their own label helped to make it. Here the
reference is always somebody else's label, so people and judges sit the same test.
"""

import numpy as np
from numpy.typing import NDArray

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.stats.counts import NO_OVERLAP, Counts
from annotation.stats.judge import BinaryRates
from annotation.stats.percent import label_agreement
from annotation.stats.share import mean_share

_SIDES = ("positive", "negative")


def person_against_person(votes: Counts) -> BinaryRates:
    """`votes` has a row for each item with two or more labels: how many were positive, how many not."""
    if len(votes) == 0:
        return BinaryRates(Undefined(NO_OVERLAP), Undefined(NO_OVERLAP))
    return BinaryRates(*map(_contradicted, label_agreement(votes), _SIDES))


def judge_against_person(votes: Counts, flagged: NDArray[np.bool_]) -> BinaryRates:
    """On each side, an item weighs as much as the share of its labels that took that side."""
    rates: list[Figure] = []
    for side, took_it, contradicts in zip(_SIDES, votes.T, (~flagged, flagged), strict=True):
        used = took_it > 0
        rates.append(
            mean_share(contradicts[used].astype(np.float64), (took_it / votes.sum(axis=1))[used])
            if used.any()
            else Undefined(f"no item with two labels, one of them {side}, has a valid verdict")
        )
    return BinaryRates(*rates)


def _contradicted(seconded: Figure, side: str) -> Figure:
    if isinstance(seconded, Undefined):
        return Undefined(f"nobody gave a {side} label to an item with two labels")
    return Estimate(1 - seconded.value, 1 - seconded.high, 1 - seconded.low, seconded.n)
