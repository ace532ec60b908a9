"""Cohen's kappa of a judge against gold items that count unequally."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.stats.proportion import TAIL
from annotation.stats.weighted_share import NEGLIGIBLE, UNSEEN, gamma_like

DRAWS = 2000
Floats = NDArray[np.float64]


def weighted_kappa(
    cells: Mapping[tuple[int, int], Sequence[float]], heaviest: Sequence[float], unseen: Sequence[int]
) -> Figure:
    """`cells` holds the items' weights by (gold, verdict). The other two are by verdict, as in `Side`.

    The limits are percentiles of a seeded Bayesian bootstrap, each with one item added where it most
    widens the interval. The large-sample error would miss what a thinly sampled stratum may hide.
    """
    size, n = len(heaviest), sum(map(len, cells.values()))
    if not n:
        return Undefined("no gold item has a valid verdict")
    if len(cells) == 1 and len(set(next(iter(cells)))) == 1:
        return Undefined("both gave the same label to every item")
    random = np.random.default_rng(0)
    table, drawn = np.zeros((size, size)), np.zeros((DRAWS, size, size))
    for (gold, verdict), weights in sorted(cells.items()):
        table[gold, verdict] = sum(weights)
        drawn[:, gold, verdict] = random.gamma(*gamma_like(weights), DRAWS)
    if sum(unseen) >= NEGLIGIBLE * table.sum() or np.any(np.array(unseen) > table.sum(axis=0)):
        return Undefined(UNSEEN)

    def with_item(tables: Floats, cell: tuple[int, int], luck: float | Floats) -> Floats:
        more = tables.copy()
        more[..., cell[0], cell[1]] += heaviest[cell[1]] * luck + unseen[cell[1]]
        return _kappa(more)

    possible = [(gold, verdict) for gold in range(size) for verdict in range(size) if heaviest[verdict]]
    possible.sort(key=lambda cell: float(with_item(table, cell, 1.0)))
    luck, value = random.exponential(size=DRAWS), float(_kappa(table))
    low = float(np.quantile(with_item(drawn, possible[0], luck), TAIL))
    high = float(np.quantile(with_item(drawn, possible[-1], luck), 1 - TAIL))
    return Estimate(value, min(low, value), max(high, value), n)


def _kappa(tables: Floats) -> Floats:
    shares = tables / tables.sum(axis=(-2, -1), keepdims=True)
    chance = (shares.sum(axis=-1) * shares.sum(axis=-2)).sum(axis=-1)
    return np.asarray((np.trace(shares, axis1=-2, axis2=-1) - chance) / (1 - chance))
