"""The table that agreement starts from: how many people gave each item (a row) each label (a column)."""

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.integer]

NO_OVERLAP = "no item has two labels"


def overlapping(value_counts: Counts) -> Counts:
    """The items with two or more labels, in the smallest type that holds them: widen before multiplying."""
    small = value_counts.astype(np.min_scalar_type(int(value_counts.max(initial=0))))
    shared = labels_per_item(small) >= 2
    rows: Counts = small if shared.all() else small[shared]
    return rows


def labels_per_item(counts: Counts) -> NDArray[np.float64]:
    # `sum` is several times slower along a short axis.
    totals: NDArray[np.float64] = np.einsum("ij->i", counts, dtype=np.float64)
    return totals
