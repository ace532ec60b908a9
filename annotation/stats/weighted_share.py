"""A share of items that count unequally, with an interval that is Clopper-Pearson's at equal weights."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import betaincinv

from annotation.core.figure import Bounded, Estimate, Figure, Undefined
from annotation.stats.proportion import TAIL

# A value is given only while strata without gold hold less than this share of what it is about.
NEGLIGIBLE = 0.02
UNSEEN = "a stratum of the sample has no gold yet"


@dataclass(frozen=True)
class Side:
    """The gold items that count for a share, or those that count against it.

    `heaviest` is the most that one more could weigh. `unseen` items of strata without gold may be here.
    """

    weights: Sequence[float]
    heaviest: float
    unseen: int = 0


def weighted_share(hits: Side, others: Side, reason: str, tail: float = TAIL) -> Figure:
    """Each side's total is taken as gamma distributed, and each limit adds the heaviest item against itself.

    That item stands for what a thinly sampled stratum may hide.
    """
    n = len(hits.weights) + len(others.weights)
    if not n:
        return Undefined(reason)
    low, high = _lower_limit(hits, others, tail), 1 - _lower_limit(others, hits, tail)
    total = sum(hits.weights) + sum(others.weights)
    if max(hits.unseen, others.unseen) >= NEGLIGIBLE * total:
        return Bounded(UNSEEN, low=low, high=high, n=n)
    value = sum(hits.weights) / total
    return Estimate(value, min(low, value), max(high, value), n)


def _lower_limit(hits: Side, others: Side, tail: float) -> float:
    if not hits.weights:
        return 0.0
    (shape, scale), (other_shape, other_scale) = (
        gamma_like(weights) for weights in (hits.weights, [*others.weights, max(others.heaviest, 1.0)])
    )
    quantile = float(betaincinv(shape, other_shape, tail))
    odds = scale * quantile / (other_scale * (1 - quantile))
    odds *= shape * scale / (shape * scale + odds * others.unseen)
    return odds / (1 + odds)


def gamma_like(weights: Sequence[float]) -> tuple[float, float]:
    """The shape and scale with the mean and variance of these weights, each times an exponential draw."""
    total, squares = sum(weights), sum(weight * weight for weight in weights)
    return total * total / squares, squares / total
