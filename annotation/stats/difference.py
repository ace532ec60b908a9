"""The difference of two rates that were measured on different groups."""

from math import hypot

from annotation.core.figure import Estimate


def difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b. Each limit combines the two margins that pull its way, as in Newcombe's method."""
    value = a.value - b.value
    low = value - hypot(a.value - a.low, b.high - b.value)
    high = value + hypot(a.high - a.value, b.value - b.low)
    return Estimate(value, max(-1.0, low), min(1.0, high), a.n + b.n)
