"""Two judges, or two versions of one, on the same items: is one better, and where do they differ?"""

from dataclasses import dataclass

import numpy as np

from annotation.core.columns import Items, mask_of, only
from annotation.core.errors import BadInput
from annotation.core.figure import Figure, Undefined
from annotation.core.wording import counted
from annotation.stats.mcnemar import mcnemar
from annotation.workflows.access import Actor, reading
from annotation.workflows.judge_checks.judge_bench import UNEQUAL, Against, Basis, Bench, Said
from db.columns import items as item_columns

SIGNIFICANT = 0.05
_SIDES = {"all items": (True, False), "positives": (True,), "negatives": (False,)}


@dataclass(frozen=True)
class PairedTest:
    """Each judge's error rate, and the items on which it alone is right. `reason` says why there is no p."""

    on: str
    first_wrong: Figure
    second_wrong: Figure
    only_first_right: int
    only_second_right: int
    p_value: float | None
    reason: str | None


@dataclass(frozen=True)
class Flip:
    id: str
    gold: str
    first: str | None
    second: str | None
    right: str


@dataclass(frozen=True)
class Pairing:
    """`shared` gold items have a valid verdict from both; the `left_out` ones do not."""

    first: str
    second: str
    shared: int
    left_out: int
    tests: list[PairedTest]
    flipped: list[Flip]
    basis: Basis

    def better(self, test: PairedTest) -> str | None:
        if test.p_value is None or test.p_value >= SIGNIFICANT:
            return None
        return self.first if test.only_first_right > test.only_second_right else self.second

    def summary(self) -> str:
        overall = self.tests[0]
        if overall.reason:
            finding = f"There is no test: {overall.reason}."
        elif better := self.better(overall):
            finding = f"{better} errs less often, by more than chance would explain."
        else:
            finding = "Chance could explain the difference in their errors, which does not show them equal."
        left_out = f" Left out for an invalid or missing verdict: {self.left_out:,}." * bool(self.left_out)
        return f"They differ on {len(self.flipped):,} of {counted(self.shared, 'item')}. {finding}{left_out}"


def pair_judges(actor: Actor, project: str, first: str, second: str, against: Against) -> Pairing:
    with reading(actor, project) as scope:
        bench = Bench(scope, against)
        if bench.judge(first) == bench.judge(second):
            raise BadInput(f"{first!r} and {second!r} are the same judge. Choose two.")
        a, b = bench.said(first), bench.said(second)
        gold = bench.gold.items
        shared = gold[(a.valid & b.valid)[gold]]
        differing = shared[a.flags[shared] != b.flags[shared]]
        flipped = map(
            Flip,
            item_columns.ids_of(scope.db, differing),
            filter(None, bench.gold.labels.at(differing)),
            a.verdicts.labels.at(differing),
            b.verdicts.labels.at(differing),
            [first if right else second for right in a.flags[differing] == bench.truth[differing]],
        )
        return Pairing(
            first=first,
            second=second,
            shared=len(shared),
            left_out=len(gold) - len(shared),
            tests=[_test(bench, on, shared, a, b) for on in _SIDES],
            flipped=sorted(flipped, key=lambda flip: flip.right != first),
            basis=bench.basis([first, second]),
        )


def _test(bench: Bench, on: str, shared: Items, a: Said, b: Said) -> PairedTest:
    chosen = shared[np.isin(bench.truth[shared], _SIDES[on])]
    first, second = (one.flags[chosen] != bench.truth[chosen] for one in (a, b))
    only_first, only_second = int((second & ~first).sum()), int((first & ~second).sum())
    reason = None if len(chosen) else "no such gold item has a valid verdict from both"
    rates = [Undefined(reason) if reason else _error_rate(bench, on, shared, one) for one in (a, b)]
    reason = reason or (None if bench.weights.equal else UNEQUAL)
    p_value = None if reason else mcnemar(only_first, only_second)
    return PairedTest(on, rates[0], rates[1], only_first, only_second, p_value, reason)


def _error_rate(bench: Bench, on: str, shared: Items, said: Said) -> Figure:
    if on == "all items":
        return bench.weights.share(shared, said.flags[shared] != bench.truth[shared], "")
    rates = bench.weights.error_rates(only(bench.truth, mask_of(shared, len(bench.truth))), said.flags)
    return rates.miss_rate if on == "positives" else rates.false_alarm_rate
