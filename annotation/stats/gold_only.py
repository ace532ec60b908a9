"""The rate that a sample's gold gives without the help of a judge."""

from collections.abc import Sequence

from annotation.core.figure import Bounded, Estimate, Figure, Undefined
from annotation.stats.corrected_rate import NO_GOLD
from annotation.stats.verdict_strata import Tally
from annotation.stats.weighted_share import Side, weighted_share


def gold_only_rate(strata: Sequence[Tally]) -> Figure:
    """`strata` are the sample's own; with one, this is Clopper-Pearson. Disputes widen the limits."""
    settled, fewest, most = (_share(strata, disputed) for disputed in (None, False, True))
    if type(settled) is Undefined:
        return settled
    assert isinstance(settled, Estimate | Bounded)
    limits = [one for one in (settled, fewest, most) if isinstance(one, Estimate | Bounded)]
    low, high = min(one.low for one in limits), max(one.high for one in limits)
    if isinstance(settled, Bounded):
        return Bounded(settled.reason, low=low, high=high, n=settled.n)
    return Estimate(settled.value, low, high, settled.n)


def _share(strata: Sequence[Tally], disputed_is: bool | None) -> Figure:
    sides: dict[bool, list[float]] = {True: [], False: []}
    unseen = 0
    for stratum in strata:
        counts = {True: round(stratum.positive), False: round(stratum.gold - stratum.positive)}
        if disputed_is is not None:
            counts[disputed_is] += stratum.disputed
        n = sum(counts.values())
        unseen += 0 if n else stratum.size
        for side, count in counts.items():
            sides[side] += [stratum.size / max(n, 1)] * count
    heaviest = max([*sides[True], *sides[False]], default=0)
    return weighted_share(Side(sides[True], heaviest, unseen), Side(sides[False], heaviest, unseen), NO_GOLD)
