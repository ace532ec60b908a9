"""Judges against gold. Counts are raw; rates are weighted by the sample, if there is one.

`weighting.py` gives the gold items with their weights, and any weighted rate or one-sided bound.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from annotation.core.errors import BadInput, NotFound, choices
from annotation.core.figure import Figure
from annotation.core.flags import is_yes_or_no, verdict_flags
from annotation.core.gold import State
from annotation.core.rubric import NEGATION, Rubric
from annotation.core.split import Split
from annotation.core.wording import counted
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.figures.grouping import By, groups
from annotation.workflows.figures.weighting import Sampled, Weights, weighted_gold
from annotation.workflows.judge_checks.judge_tuning import tuning_warnings
from annotation.workflows.labelling.sending_back import second_look_warnings
from db import items, verdicts


class Mistake(StrEnum):
    MISS = "miss"
    FALSE_ALARM = "false_alarm"
    OTHER_LABEL = "other_label"
    INVALID = "invalid"


@dataclass(frozen=True)
class Confusion:
    """`counts[gold][verdict]`, both in the order of `labels`."""

    labels: list[str]
    counts: list[list[int]]


@dataclass(frozen=True)
class Scorecard:
    """Invalid verdicts, and gold items with no verdict (`missing`), are in no cell and no figure."""

    name: str
    tp: int
    fn: int
    fp: int
    tn: int
    invalid: int
    missing: int
    miss_rate: Figure
    false_alarm_rate: Figure
    accuracy: Figure
    kappa: Figure
    yes_or_no: bool
    confusion: Confusion
    weighted: bool = False

    def headline(self) -> str:
        """What follows the judge's name in a sentence."""
        if not self.tp + self.fn + self.fp + self.tn:
            return "has no verdict on these gold items that tells positive from negative."
        alarms = counted(self.fp, "false alarm") if self.fp else "no false alarm"
        invalid = f", apart from {counted(self.invalid, 'invalid verdict')}" if self.invalid else ""
        return (
            f"misses {self.fn:,} of {counted(self.tp + self.fn, 'positive')} and raises {alarms} "
            f"on {counted(self.fp + self.tn, 'negative')}{invalid}."
        ) + " Those are raw counts; the rates are weighted by the sample." * self.weighted


@dataclass(frozen=True)
class Difference:
    id: str
    mistake: Mistake
    gold: str
    verdict: str | None
    raw: str | None
    resolution: State


@dataclass(frozen=True)
class JudgeResult:
    overall: Scorecard
    adjudicated: Scorecard
    differences: list[Difference]


@dataclass(frozen=True)
class JudgeReport:
    positive: str
    positive_labels: tuple[str, ...]
    gold: int
    open_disputes: int
    pending: int
    judges: list[JudgeResult]
    rows: list[tuple[By, list[Scorecard]]]
    release: str | None = None
    split: Split | None = None
    sample: Sampled | None = None
    warnings: Sequence[str] = ()


def judge_names(actor: Actor, project: str) -> list[str]:
    with reading(actor, project) as scope:
        return list(verdicts.judges(scope.db, scope.project.id))


def judge_report(
    actor: Actor,
    project: str,
    names: Sequence[str] = (),
    positive: str | None = None,
    by: Sequence[str] = (),
    release: str | None = None,
    split: Split | None = None,
    *,
    all_gold: bool = False,
) -> JudgeReport:
    with reading(actor, project) as scope:
        return report_in(scope, names, positive, by, release, split, all_gold=all_gold)


def report_in(
    scope: Scope,
    names: Sequence[str],
    positive: str | None,
    by: Sequence[str],
    release: str | None,
    split: Split | None,
    *,
    all_gold: bool,
) -> JudgeReport:
    """For a caller whose other figures must come from the same snapshot."""
    db, rubric = scope.db, scope.project.rubric
    positive = positive or rubric.positive
    positive_labels = rubric.group(positive)
    if len(positive_labels) == len(rubric.main.labels):
        raise BadInput(f"{positive!r} holds every label, so a judge could not be wrong. Choose another.")
    chosen = weighted_gold(scope, release, split, all_gold=all_gold)
    gold, weights = chosen.labels, chosen.weights
    judges = [
        _Judge(name, verdicts.labels_by(db, judge, rubric.main.id), gold, rubric, positive)
        for name, judge in _chosen_judges(scope, names).items()
    ]
    adjudicated = [item for item, (_, state) in gold.items() if state is State.ADJUDICATED]
    return JudgeReport(
        positive=positive,
        positive_labels=positive_labels,
        gold=len(gold),
        open_disputes=chosen.open_disputes,
        pending=chosen.pending,
        release=chosen.release,
        split=split,
        sample=chosen.sample,
        warnings=[
            *tuning_warnings(scope, _chosen_judges(scope, names), gold),
            *chosen.warnings,
            *second_look_warnings(scope, chosen),
        ],
        judges=[
            JudgeResult(
                j.scorecard(list(gold), weights), j.scorecard(adjudicated, weights), j.differences(scope)
            )
            for j in judges
        ],
        rows=[
            (key, [j.scorecard([pk for pk in pks if pk in gold], within) for j in judges])
            for key, pks in groups(scope, by)
            for within in [weights.within(pks)]
        ],
    )


def _chosen_judges(scope: Scope, names: Sequence[str]) -> dict[str, int]:
    known = verdicts.judges(scope.db, scope.project.id)
    if not known:
        raise NotFound(
            f"{scope.project.name!r} has no judge yet. Import a judge's verdicts with --judge NAME=COLUMN."
        )
    for name in names:
        if name not in known:
            raise NotFound(f"There is no judge {name!r}. {choices(name, known)}")
    return {name: known[name] for name in names or known}


class _Judge:
    """One judge's verdicts, read as answers to "is it positive?"."""

    def __init__(
        self,
        name: str,
        said: dict[int, str | None],
        gold: dict[int, tuple[str, State]],
        rubric: Rubric,
        positive: str,
    ) -> None:
        self._name, self._said, self._gold, self._rubric = name, said, gold, rubric
        self._positive = frozenset(rubric.group(positive))
        self._two_labels = [positive, NEGATION + positive]
        self._yes_or_no = is_yes_or_no(said, rubric)
        self._flagged = verdict_flags(said, rubric, self._positive)
        self._flags = {said[item]: flag for item, flag in self._flagged.items()}
        # Each valid verdict's column in the confusion table.
        self._columns = {
            item: int(not flag) if self._yes_or_no else rubric.main.label_ids.index(said[item] or "")
            for item, flag in self._flagged.items()
        }

    def scorecard(self, pks: list[int], weights: Weights | None = None) -> Scorecard:
        weights = weights or Weights([pks], set(pks))
        pairs = Counter((self._gold[pk][0], self._said[pk]) for pk in pks if pk in self._said)
        labels = list(self._rubric.main.label_ids)
        binary, full = np.zeros((2, 2), dtype=np.int64), np.zeros((len(labels), len(labels)), dtype=np.int64)
        for (gold, verdict), count in pairs.items():
            if verdict is not None and verdict in self._flags:
                binary[int(gold not in self._positive), int(not self._flags[verdict])] += count
                if not self._yes_or_no:
                    full[labels.index(gold), labels.index(verdict)] += count
        (tp, fn), (fp, tn) = binary.tolist()
        table = binary if self._yes_or_no else full
        truth = {pk: self._gold[pk][0] in self._positive for pk in pks}
        rows = {pk: int(not truth[pk]) if self._yes_or_no else labels.index(self._gold[pk][0]) for pk in pks}
        rates = weights.error_rates(truth, self._flagged)
        accuracy, kappa = weights.agreement(rows, self._columns, len(table))
        return Scorecard(
            name=self._name,
            tp=tp,
            fn=fn,
            fp=fp,
            tn=tn,
            invalid=pairs.total() - int(binary.sum()),
            missing=len(pks) - pairs.total(),
            miss_rate=rates.miss_rate,
            false_alarm_rate=rates.false_alarm_rate,
            accuracy=accuracy,
            kappa=kappa,
            yes_or_no=self._yes_or_no,
            weighted=not weights.equal,
            confusion=Confusion(self._two_labels if self._yes_or_no else labels, table.tolist()),
        )

    def differences(self, scope: Scope) -> list[Difference]:
        """Misses first, and within each kind the adjudicated items first."""
        mistakes = {pk: kind for pk in self._gold if pk in self._said and (kind := self._mistake(pk))}
        raw = verdicts.of_items(scope.db, [pk for pk, kind in mistakes.items() if kind is Mistake.INVALID])
        known = verdicts.judges(scope.db, scope.project.id)
        # A latest version that was asked for by number has its verdicts under the plain name.
        name = next(name for name, judge in known.items() if judge == known[self._name])
        found = []
        for row in items.by_pks(scope.db, list(mistakes)):
            verdict = raw[row.pk].get((name, self._rubric.main.id))
            gold, state = self._gold[row.pk]
            text = verdict.raw if verdict else None
            found.append(Difference(row.id, mistakes[row.pk], gold, self._said[row.pk], text, state))
        order = list(Mistake)
        return sorted(
            found, key=lambda one: (order.index(one.mistake), one.resolution is not State.ADJUDICATED)
        )

    def _mistake(self, pk: int) -> Mistake | None:
        gold, verdict = self._gold[pk][0], self._said[pk]
        if verdict not in self._flags:
            return Mistake.INVALID
        if self._flags[verdict] != (gold in self._positive):
            return Mistake.FALSE_ALARM if self._flags[verdict] else Mistake.MISS
        return None if self._yes_or_no or verdict == gold else Mistake.OTHER_LABEL
