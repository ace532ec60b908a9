"""Cohen's kappa between two people, or between a judge and gold."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.stats.proportion import TAIL, clopper_pearson

Integers = NDArray[np.integer]
LARGE_SAMPLE = 20


def kappa(table: Integers) -> Figure:
    """Kappa from a square table of counts: [[20, 5], [10, 15]] gives 0.4 [0.151, 0.649]."""
    n, agreed = int(table.sum()), int(table.trace())
    if n == 0:
        return Undefined("no item has a label from both")
    if table.diagonal().max() == n:
        return Undefined("both gave the same label to every item")
    rows, columns = table.sum(axis=1) / n, table.sum(axis=0) / n
    chance = float(rows @ columns)
    value = (agreed / n - chance) / (1 - chance)

    # The variance of Fleiss, Cohen and Everitt, as the spread of each cell's influence on kappa.
    influence = np.eye(len(table)) - (1 - value) * (columns[:, np.newaxis] + rows)
    has_variance = np.ptp(influence[table > 0]) > 1e-12
    margin = 0.0
    if has_variance:
        spread = np.average((influence - np.average(influence, weights=table)) ** 2, weights=table)
        margin = float(ndtri(1 - TAIL)) * math.sqrt(spread / n) / (1 - chance)
    low, high = value - margin, value + margin
    if not has_variance or n < LARGE_SAMPLE:
        # That variance is zero at perfect agreement or where one side gives one label only, and is not to be
        # trusted on a few items. Take in the exact limits of the observed agreement, on kappa's scale.
        exact_low, exact_high = ((limit - chance) / (1 - chance) for limit in clopper_pearson(agreed, n))
        low, high = min(low, exact_low), max(high, exact_high)
    return Estimate(max(value, -1.0), max(low, -1.0), min(high, 1.0), n)


def pairwise_tables(
    items: Integers, people: Integers, labels: Integers, label_count: int, min_shared: int = 20
) -> dict[tuple[int, int], NDArray[np.int64]]:
    """The table of every two people a < b who share `min_shared` items, with a's labels as its rows.

    The three arrays have an entry for each label given, and at most one for an item and person.
    """
    if len(items) == 0:
        return {}
    _, item_index = np.unique(items, return_inverse=True)
    ids, person_index = np.unique(people, return_inverse=True)
    by_person = csr_array(
        (np.ones(len(items), dtype=np.int64), (person_index * label_count + labels, item_index)),
        shape=(len(ids) * label_count, item_index.max() + 1),
    )
    by_item = by_person.T.tocsr()
    tables = {}
    # One person against all at a time: listing the pairs would take the square of the people on an item.
    for a in range(len(ids)):
        against_all = by_person[a * label_count : (a + 1) * label_count] @ by_item
        blocks = against_all.toarray().reshape(label_count, len(ids), label_count)
        for b in np.flatnonzero(blocks.sum(axis=(0, 2)) >= max(min_shared, 1)):
            if a < b:
                tables[int(ids[a]), int(ids[b])] = blocks[:, b].copy()
    return tables
