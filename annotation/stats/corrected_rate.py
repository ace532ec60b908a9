"""The rate among all items, from a judge's verdicts on all of them and gold on a sample."""

import math
from collections.abc import Sequence
from dataclasses import replace

from annotation.core.figure import Bounded, Estimate, Figure, Undefined
from annotation.stats.proportion import clopper_pearson
from annotation.stats.verdict_strata import Tally
from annotation.stats.weighted_share import NEGLIGIBLE

NO_ITEMS = "there are no items"
NO_GOLD = "no gold to go by"
UNSEEN = "a stratum has no gold yet"


def corrected_rate(strata: Sequence[Tally]) -> Figure:
    """Strata (264, 59, 20) and (186, 41, 41) give 0.612 [0.542, 0.682].

    A disputed item counts as negative for the lower limit and as positive for the upper.
    """
    size, n = sum(stratum.size for stratum in strata), round(sum(stratum.gold for stratum in strata))
    if not size:
        return Undefined(NO_ITEMS)
    # The rounding keeps a float's last digit from moving a limit by a whole item.
    low = max(0, math.floor(round(_fewest(strata), 9))) / size
    mirrored = [replace(stratum, positive=stratum.gold - stratum.positive) for stratum in strata]
    high = min(size, math.ceil(round(size - _fewest(mirrored), 9))) / size
    if not n or any(not stratum.gold and stratum.size >= NEGLIGIBLE * size for stratum in strata):
        return Bounded(UNSEEN if n else NO_GOLD, low=low, high=high, n=n)
    seen = [stratum for stratum in strata if stratum.gold]
    value = sum(s.size * s.positive / s.gold for s in seen) / sum(s.size for s in seen)
    return Estimate(value, min(low, value), max(high, value), n)


def _fewest(strata: Sequence[Tally]) -> float:
    """The lower limit of the number of positives. A stratum without gold may have none."""
    total, margins = 0.0, []
    for stratum in strata:
        if n := stratum.gold + stratum.disputed:
            share = stratum.positive / n
            unlabelled = max(0, stratum.size - n) / max(1, stratum.size - 1)
            total += stratum.size * share
            low, _ = clopper_pearson(stratum.positive, n)
            margins.append(stratum.size * math.sqrt(unlabelled) * (share - low))
    return total - math.hypot(*margins)
