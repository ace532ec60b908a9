"""Judges against gold. Counts are raw; rates are weighted by the sample, if there is one.

`weighting.py` gives the gold items with their weights, and any weighted rate or one-sided bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from annotation.core.columns import NONE, Items, Mask, only
from annotation.core.errors import BadInput, NotFound, choices
from annotation.core.figure import Figure
from annotation.core.flags import Verdicts, is_yes_or_no, verdict_flags
from annotation.core.gold import State
from annotation.core.rubric import NEGATION, Rubric
from annotation.core.split import Split
from annotation.core.wording import counted
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.figures.grouping import By, groups
from annotation.workflows.figures.weighting import Sampled, WeightedGold, Weights, weighted_gold
from annotation.workflows.judge_checks.judge_tuning import tuning_warnings
from annotation.workflows.labelling.sending_back import second_look_warnings
from db import verdicts
from db.columns import items as item_columns
from db.columns import verdicts as verdict_columns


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
    disputed: int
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
    weights = chosen.weights
    judges = [
        _Judge(
            name,
            verdict_columns.said_by(db, scope.project.id, judge, rubric.main.id),
            chosen,
            rubric,
            positive,
        )
        for name, judge in _chosen_judges(scope, names).items()
    ]
    return JudgeReport(
        positive=positive,
        positive_labels=positive_labels,
        gold=len(chosen.items),
        disputed=chosen.disputed,
        pending=chosen.pending,
        release=chosen.release,
        split=split,
        sample=chosen.sample,
        warnings=[
            *tuning_warnings(scope, _chosen_judges(scope, names), chosen),
            *chosen.warnings,
            *second_look_warnings(scope, chosen),
        ],
        judges=[
            JudgeResult(j.scorecard(weights), j.scorecard(weights, chosen.adjudicated), j.differences(scope))
            for j in judges
        ],
        rows=[
            (key, [j.scorecard(within) for j in judges])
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

    def __init__(self, name: str, said: Verdicts, gold: WeightedGold, rubric: Rubric, positive: str) -> None:
        self._name, self._said, self._gold, self._rubric = name, said, gold, rubric
        self._yes_or_no = is_yes_or_no(said.labels, rubric)
        self._truth = gold.truth(rubric.group(positive))
        self._flags = verdict_flags(said.labels, rubric, rubric.group(positive))
        # Each item's row and column in the confusion table.
        if self._yes_or_no:
            self._labels = [positive, NEGATION + positive]
            self._rows, self._columns = (only(1 - one, one != NONE) for one in (self._truth, self._flags))
        else:
            self._labels = list(rubric.main.label_ids)
            places = {label: place for place, label in enumerate(self._labels)}
            self._rows, self._columns = gold.labels.coded(places), said.labels.coded(places)

    def scorecard(self, weights: Weights, kept: Mask | None = None) -> Scorecard:
        """On the gold within `weights`, or on what is `kept` of it."""
        pks, truth, rows = weights.gold, self._truth, self._rows
        if kept is not None:
            pks, truth, rows = pks[kept[pks]], only(truth, kept), only(rows, kept)
        (tn, fp), (fn, tp) = weights.table(truth, self._flags, 2).tolist()
        table = weights.table(rows, self._columns, len(self._labels))
        rates = weights.error_rates(truth, self._flags)
        accuracy, kappa = weights.agreement(rows, self._columns, len(table))
        given = int(self._said.given[pks].sum())
        return Scorecard(
            name=self._name,
            tp=tp,
            fn=fn,
            fp=fp,
            tn=tn,
            invalid=given - tp - fn - fp - tn,
            missing=len(pks) - given,
            miss_rate=rates.miss_rate,
            false_alarm_rate=rates.false_alarm_rate,
            accuracy=accuracy,
            kappa=kappa,
            yes_or_no=self._yes_or_no,
            weighted=not weights.equal,
            confusion=Confusion(self._labels, table.tolist()),
        )

    def differences(self, scope: Scope) -> list[Difference]:
        """Misses first, and within each kind the adjudicated items first."""
        gold, truth, flags = self._gold, self._truth, self._flags
        wrong = np.flatnonzero(gold.labels.present & self._said.given & (self._rows != self._columns))
        true, flag, order = truth[wrong], flags[wrong], list(Mistake)
        kinds = np.select(
            [flag == NONE, flag < true, flag > true],
            [order.index(kind) for kind in (Mistake.INVALID, Mistake.MISS, Mistake.FALSE_ALARM)],
            order.index(Mistake.OTHER_LABEL),
        )
        listed = np.lexsort((~gold.adjudicated[wrong], kinds))
        raw, wrong = self._raw(scope, wrong[flag == NONE]), wrong[listed]
        return list(
            map(
                Difference,
                item_columns.ids_of(scope.db, wrong),
                [order[kind] for kind in kinds[listed].tolist()],
                filter(None, gold.labels.at(wrong)),
                self._said.labels.at(wrong),
                map(raw.get, wrong.tolist()),
                [State.ADJUDICATED if one else State.AGREED for one in gold.adjudicated[wrong].tolist()],
            )
        )

    def _raw(self, scope: Scope, pks: Items) -> dict[int, str | None]:
        known = verdicts.judges(scope.db, scope.project.id)
        # A latest version that was asked for by number has its verdicts under the plain name.
        key = next(name for name, judge in known.items() if judge == known[self._name]), self._rubric.main.id
        return {
            pk: given[key].raw
            for pk, given in verdicts.of_items(scope.db, pks.tolist()).items()
            if key in given
        }
