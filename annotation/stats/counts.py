"""The table that agreement starts from: how many people gave each item (a row) each label (a column)."""

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.integer]

NO_OVERLAP = "no item has two labels"


def overlapping(value_counts: Counts) -> Counts:
    """The items with two or more labels, in the smallest type that holds them: widen before multiplying."""
    small = value_counts.astype(np.min_scalar_type(int(value_counts.max(initial=0))))
    rows: Counts = small[small.sum(axis=1) >= 2]
    return rows
