"""Judges side by side: their two error rates, the Pareto front, twins, and people as the ceiling."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.core.figure import Estimate, Figure, Undefined
from annotation.core.records import LabelledBy
from annotation.stats.judge import BinaryRates
from annotation.stats.pareto import beaten_by
from annotation.stats.proportion import proportion
from annotation.stats.second_opinion import judge_against_person, person_against_person
from annotation.workflows.access import Actor, reading
from annotation.workflows.figures.grouping import By, groups
from annotation.workflows.judge_checks.judge_bench import UNEQUAL, Against, Basis, Bench, Said
from db import items, labels, samples, states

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
    actor: Actor, project: str, names: Sequence[str], against: Against, by: Sequence[str] = ()
) -> Comparison:
    with reading(actor, project) as scope:
        return comparison(Bench(scope, against), names, by)


def comparison(bench: Bench, names: Sequence[str], by: Sequence[str] = ()) -> Comparison:
    names = list(dict.fromkeys(names or bench.judges))
    comparer = _Comparer(bench, [bench.said(name) for name in names])
    overall = comparer.field(items.all_pks(bench.scope.db, bench.scope.project.id))
    rows = [(key, comparer.field(pks)) for key, pks in groups(bench.scope, by)]
    return Comparison(overall, rows, bench.basis(names, *comparer.warnings()))


class _Comparer:
    def __init__(self, bench: Bench, judges: list[Said]) -> None:
        self._bench, self._judges = bench, judges
        self._group = {row.pk: row.group for row in items.by_pks(bench.scope.db, list(bench.truth))}
        self._votes = _votes(bench)
        self._no_people = None
        if not bench.weights.equal:
            self._no_people = Undefined(UNEQUAL)
        elif bench.gold.release and bench.gold.open_disputes:
            self._no_people = Undefined("the release lacks disputed items, which would flatter people")

    def field(self, pks: list[int]) -> Field:
        bench = self._bench
        gold, weights = [pk for pk in pks if pk in bench.truth], bench.weights.within(pks)
        truth, voted = {pk: bench.truth[pk] for pk in gold}, [pk for pk in pks if pk in self._votes]
        rates = {said.name: weights.error_rates(truth, said.flags) for said in self._judges}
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
        pairs = self._pairs(gold)
        standings = []
        for said in self._judges:
            judged = [pair for pair in pairs if all(pk in said.flags for pk in pair)]
            standings.append(
                Standing(
                    name=said.name,
                    miss_rate=rates[said.name].miss_rate,
                    false_alarm_rate=rates[said.name].false_alarm_rate,
                    invalid=said.invalid(gold),
                    missing=said.missing(gold),
                    on_front=not beaten[said.name] if said.name in beaten else None,
                    beaten_by=beaten.get(said.name, []),
                    pairs_right=self._pairs_right(judged, said) if pairs else Undefined(NO_PAIRS),
                    pairs_left_out=len(pairs) - len(judged),
                    against_one_person=self._against_one_person(voted, said),
                )
            )
        return Field(standings, self._against_one_person(voted, None), len(pairs))

    def warnings(self) -> list[str]:
        warnings = []
        gold = list(self._bench.truth)
        if trials := [said.name for said in self._judges if said.is_trial(gold)]:
            warnings.append(f"No verdict on most of the gold, so left out of the front: {', '.join(trials)}.")
        judged = {frozenset(said.flags.keys() & self._bench.truth.keys()) for said in self._judges}
        if len(judged - {frozenset()}) > 1:
            warnings.append(
                "Invalid or missing verdicts leave the judges scored on different items. "
                "The paired test uses only those that both judged."
            )
        scope = self._bench.scope
        if self._votes and labels.count_by_origin(scope.db, scope.project.id).get(LabelledBy.MODEL):
            warnings.append("Some or all labels were imported as a model's, yet count here as people's.")
        return warnings

    def _pairs(self, gold: list[int]) -> list[list[int]]:
        members = defaultdict(list)
        for pk in gold:
            if self._group[pk] is not None:
                members[self._group[pk]].append(pk)
        return [pks for pks in members.values() if len({self._bench.truth[pk] for pk in pks}) == 2]

    def _pairs_right(self, pairs: list[list[int]], said: Said) -> Figure:
        if not self._bench.weights.equal:
            return Undefined(UNEQUAL)
        right = sum(all(said.flags[pk] == self._bench.truth[pk] for pk in pair) for pair in pairs)
        return proportion(right, len(pairs), "no pair has a valid verdict on every member")

    def _against_one_person(self, voted: list[int], said: Said | None) -> BinaryRates:
        if self._no_people:
            return BinaryRates(self._no_people, self._no_people)
        pks = [pk for pk in voted if said is None or pk in said.flags]
        votes = np.array([self._votes[pk] for pk in pks], dtype=np.int64).reshape(-1, 2)
        if said is None:
            return person_against_person(votes)
        return judge_against_person(votes, np.array([said.flags[pk] for pk in pks], dtype=np.bool_))


def _votes(bench: Bench) -> dict[int, tuple[int, int]]:
    """Positive and negative blind labels. Disputed items stay in: without them people would always agree."""
    db, project = bench.scope.db, bench.scope.project.id
    chosen: Collection[int] | None = None
    if bench.gold.release:
        chosen = bench.truth
    elif bench.gold.sample:
        chosen = samples.of_project(db, project).items
    found = {}
    for item, votes in states.blind_votes(db, project):
        if len(votes) > 1 and item not in bench.gold.blocked and (chosen is None or item in chosen):
            positive = sum(label in bench.positive_labels for _, label in votes)
            found[item] = positive, len(votes) - positive
    return found
