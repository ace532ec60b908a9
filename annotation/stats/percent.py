"""Agreement with no correction for chance: overall, for each label, and between labels."""

import numpy as np
from numpy.typing import NDArray

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.stats.counts import NO_OVERLAP, Counts, labels_per_item, overlapping
from annotation.stats.share import mean_share


def percent_agreement(value_counts: Counts) -> Figure:
    """The mean over items of the share of pairs who agree: [2, 0] scores 1 and [2, 1] scores a third."""
    counts = overlapping(value_counts)
    if len(counts) == 0:
        return Undefined(NO_OVERLAP)
    people = labels_per_item(counts)
    agreeing = np.einsum("ij,ij->i", counts, counts, dtype=np.float64) - people
    return mean_share(agreeing / (people * (people - 1)))


def label_agreement(value_counts: Counts) -> list[Figure]:
    """For each label: given that one person chose it for an item, the chance that another did too."""
    counts = overlapping(value_counts)
    if len(counts) == 0:
        return [Undefined(NO_OVERLAP)] * counts.shape[1]
    people = labels_per_item(counts)
    return [_specific_agreement(column, people) for column in counts.T]


def _specific_agreement(column: Counts, people: NDArray[np.float64]) -> Figure:
    used = np.flatnonzero(column)
    if len(used) == 0:
        return Undefined("nobody chose it on an item with two labels")
    chose, people = column[used].astype(np.float64), people[used]
    seconded = chose * (chose - 1) / (people - 1)
    # Measure hits and misses against the most that one item can hold: a unanimous item and an even split.
    # With two people each item is then one hit or one miss, and the interval is exact.
    size = float(people.mean())
    most_hits, most_misses = size, size**2 / (4 * (size - 1))
    hits, misses = seconded / most_hits, (chose - seconded) / most_misses
    scaled = mean_share(hits / (hits + misses), weights=hits + misses)

    def unscale(share: float) -> float:
        return share * most_hits / (share * most_hits + (1 - share) * most_misses)

    return Estimate(unscale(scaled.value), unscale(scaled.low), unscale(scaled.high), len(used))


def pair_confusion(value_counts: Counts) -> NDArray[np.int64]:
    """How many items were given both of two labels; on the diagonal, that label and no other."""
    given = overlapping(value_counts) > 0
    as_numbers = given.astype(np.float64)
    table: NDArray[np.int64] = np.einsum("ij,ik->jk", as_numbers, as_numbers).astype(np.int64)
    np.fill_diagonal(table, np.einsum("i,ij->j", labels_per_item(given.view(np.uint8)) == 1, as_numbers))
    return table
