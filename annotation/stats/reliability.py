"""Bands of scores, for asking whether a score of 0.8 means positive eight times in ten."""

import numpy as np
from numpy.typing import NDArray

ITEMS_FOR_TEN_BANDS = 200


def bands(scores: NDArray[np.float64]) -> list[tuple[float, float, NDArray[np.intp]]]:
    """(from, to, the places of its scores) for each band of [0, 1] that holds any.

    The edges are fixed, not drawn from the scores, so that each band's share is a plain proportion.
    A score on an edge belongs to the band above it; 1 belongs to the last.
    """
    count = 10 if len(scores) >= ITEMS_FOR_TEN_BANDS else 5
    band = np.digitize(scores, np.arange(1, count) / count)
    return [(int(b) / count, (int(b) + 1) / count, np.flatnonzero(band == b)) for b in np.unique(band)]
