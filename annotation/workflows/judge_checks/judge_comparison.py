"""Judges side by side: their two error rates, the Pareto front, twins, and people as the ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.core.columns import NONE, Codes, Items, Mask, as_items, mask_of, no_codes
from annotation.core.figure import Estimate, Figure, Undefined
from annotation.core.findings import By
from annotation.core.records import LabelledBy
from annotation.stats.judge import BinaryRates
from annotation.stats.pareto import beaten_by
from annotation.stats.proportion import proportion
from annotation.stats.second_opinion import judge_against_person, person_against_person
from annotation.workflows.access import Actor, reading
from annotation.workflows.figures.grouping import groups
from annotation.workflows.judge_checks.judge_bench import UNEQUAL, Against, Basis, Bench, Said
from db import labels
from db.columns import items as item_columns
from db.columns import votes as vote_columns

NO_PAIRS = "no group has a positive and a negative gold item"


@dataclass(frozen=True)
class Standing:
    """`on_front` is None for a trial run, and where a rate is undefined.

    `pairs_left_out` lack a valid verdict on a member.
    """

    name: str
    miss_rate: Figure
    false_alarm_rate: Figure
    invalid: int
    missing: int
    on_front: bool | None
    beaten_by: list[str]
    pairs_right: Figure
    pairs_left_out: int
    against_one_person: BinaryRates


@dataclass(frozen=True)
class Field:
    """All the judges on one set of items. `people` is one person's label against another's."""

    judges: list[Standing]
    people: BinaryRates
    pairs: int


@dataclass(frozen=True)
class Comparison:
    overall: Field
    rows: list[tuple[By, Field]]
    basis: Basis


def compare_judges(
    actor: Actor,
    project: str,
    names: Sequence[str],
    against: Against,
    by: Sequence[str] = (),
    *,
    with_pairs: bool = True,
) -> Comparison:
    """Without pairs the items' groups are not read, and the result is as if they had none."""
    with reading(actor, project) as scope:
        return comparison(Bench(scope, against), names, by, with_pairs=with_pairs)


def comparison(
    bench: Bench, names: Sequence[str], by: Sequence[str] = (), *, with_pairs: bool = True
) -> Comparison:
    names = list(dict.fromkeys(names or bench.judges))
    db, project = bench.scope.db, bench.scope.project.id
    group = item_columns.groups(db, project).codes if with_pairs else no_codes(len(bench.truth))
    comparer = _Comparer(bench, [bench.said(name) for name in names], group)
    overall = comparer.field(item_columns.in_states(db, project))
    rows = [(key, comparer.field(pks)) for key, pks in groups(bench.scope, by)]
    return Comparison(overall, rows, bench.basis(names, *comparer.warnings()))


class _Comparer:
    def __init__(self, bench: Bench, judges: list[Said], group: Codes) -> None:
        self._bench, self._judges, self._group = bench, judges, group
        self._votes, self._voted = _votes(bench)
        self._no_people = None
        if not bench.weights.equal:
            self._no_people = Undefined(UNEQUAL)
        elif bench.gold.release and bench.gold.disputed:
            self._no_people = Undefined("the release lacks disputed items, which would flatter people")

    def field(self, pks: Items) -> Field:
        bench = self._bench
        weights, voted = bench.weights.within(pks), pks[self._voted[pks]]
        gold = weights.gold
        rates = {said.name: weights.error_rates(bench.truth, said.flags) for said in self._judges}
        trials = {said.name for said in self._judges if said.is_trial(gold)}
        beaten = beaten_by(
            {
                name: (one.miss_rate.value, one.false_alarm_rate.value)
                for name, one in rates.items()
                if name not in trials
                and isinstance(one.miss_rate, Estimate)
                and isinstance(one.false_alarm_rate, Estimate)
            }
        )
        grouped = gold[self._group[gold] != NONE]
        group, truth = np.unique(self._group[grouped], return_inverse=True)[1], bench.truth[grouped]
        is_pair = _any_in(group, truth == 1) & _any_in(group, truth == 0)
        pairs = int(is_pair.sum())
        standings = []
        for said in self._judges:
            flags = said.flags[grouped]
            right = ~_any_in(group, flags != truth)[is_pair & ~_any_in(group, flags == NONE)]
            standings.append(
                Standing(
                    name=said.name,
                    miss_rate=rates[said.name].miss_rate,
                    false_alarm_rate=rates[said.name].false_alarm_rate,
                    invalid=said.invalid(gold),
                    missing=said.missing(gold),
                    on_front=not beaten[said.name] if said.name in beaten else None,
                    beaten_by=beaten.get(said.name, []),
                    pairs_right=self._pairs_right(right) if pairs else Undefined(NO_PAIRS),
                    pairs_left_out=pairs - len(right),
                    against_one_person=self._against_one_person(voted, said),
                )
            )
        return Field(standings, self._against_one_person(voted, None), pairs)

    def warnings(self) -> list[str]:
        warnings = []
        gold = self._bench.gold.items
        if trials := [said.name for said in self._judges if said.is_trial(gold)]:
            warnings.append(f"No verdict on most of the gold, so left out of the front: {', '.join(trials)}.")
        judged = {valid.tobytes() for said in self._judges if (valid := said.valid[gold]).any()}
        if len(judged) > 1:
            warnings.append(
                "Invalid or missing verdicts leave the judges scored on different items. "
                "The paired test uses only those that both judged."
            )
        scope = self._bench.scope
        if self._voted.any() and labels.any_imported_as(scope.db, scope.project.id, LabelledBy.MODEL):
            warnings.append("Some or all labels were imported as a model's, yet count here as people's.")
        return warnings

    def _pairs_right(self, right: Mask) -> Figure:
        if not self._bench.weights.equal:
            return Undefined(UNEQUAL)
        return proportion(int(right.sum()), len(right), "no pair has a valid verdict on every member")

    def _against_one_person(self, voted: Items, said: Said | None) -> BinaryRates:
        if self._no_people:
            return BinaryRates(self._no_people, self._no_people)
        if said is None:
            return person_against_person(self._votes[voted])
        judged = voted[said.flags[voted] != NONE]
        return judge_against_person(self._votes[judged], said.flags[judged] == 1)


def _any_in(group: NDArray[np.int64], marked: Mask) -> Mask:
    """For each group, whether a member is marked."""
    return np.bincount(group, marked) > 0


def _votes(bench: Bench) -> tuple[NDArray[np.int64], Mask]:
    """Each item's positive and negative blind labels, and the items on which they count.

    Disputed items stay in: without them people would always agree.
    """
    votes, gold = vote_columns.on_main_question(bench.scope.db, bench.scope.project.id), bench.gold
    given = votes.per_item()
    positive = votes.per_item(votes.places(bench.positive_labels.__contains__) == 1)
    counts = (given > 1) & ~gold.blocked
    if gold.release:
        counts &= gold.labels.present
    elif gold.sample:
        counts &= mask_of(as_items(gold.draws.items), votes.length)
    return np.stack([positive, given - positive], axis=1), counts
