"""How wide the corrected rate's interval will be with more labels, and how many a wanted width takes."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from annotation.core.figure import Bounded, Estimate
from annotation.stats.corrected_rate import corrected_rate
from annotation.stats.verdict_strata import Tally


@dataclass(frozen=True)
class Outlook:
    """A stratum: how many of its items are drawn already, and the share that is expected to be positive."""

    size: int
    drawn: int
    share: float


def expected_share(positive: float, gold: float) -> float:
    """Half an item on each side: no gold gives the widest case, and no positive yet promises no zero."""
    return (positive + 0.5) / (gold + 1)


def expected_margin(strata: Sequence[Outlook], more: int) -> float:
    """Half the interval's width, once all that is drawn and `more` items drawn at random are gold."""
    left = sum(stratum.size - stratum.drawn for stratum in strata)
    tallies = []
    for stratum in strata:
        n = stratum.drawn + more * (stratum.size - stratum.drawn) / max(left, 1)
        n = n if n >= 1 else 0
        tallies.append(Tally(stratum.size, n, n * stratum.share))
    rate = corrected_rate(tallies)
    if more >= left or not isinstance(rate, Estimate | Bounded):
        return 0.0
    return (rate.high - rate.low) / 2


def more_needed(strata: Sequence[Outlook], margin: float) -> int:
    left = sum(stratum.size - stratum.drawn for stratum in strata)
    return bisect_left(range(left), True, key=lambda more: expected_margin(strata, more) <= margin)
