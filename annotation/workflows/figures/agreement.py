"""How well people agree, from each person's current blind label."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from annotation.core.answers import checked_answer, is_asked
from annotation.core.errors import BadInput
from annotation.core.figure import Figure, Undefined
from annotation.core.rubric import Question
from annotation.stats.alpha import alpha
from annotation.stats.kappa import kappa, pairwise_tables
from annotation.stats.percent import label_agreement, pair_confusion, percent_agreement
from annotation.stats.reading import describe_alpha
from annotation.stats.spans import span_agreement
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.browsing import Listing, listing
from annotation.workflows.figures.grouping import By, groups
from db import items, labels, people, projects, states

# For each item, (person, answer).
Votes = dict[int, list[tuple[int, Any]]]
MIN_SHARED = 20


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    kappa: Figure


@dataclass(frozen=True)
class LabelAgreement:
    """`count` is how often it was given on items with two labels or more; `alpha` is for multiple choice."""

    label: str
    count: int
    agreement: Figure
    alpha: Figure | None = None


@dataclass(frozen=True)
class Agreement:
    """`confusion` counts items, in the order of `labels`. `overlap` is for spans."""

    question: str
    level: str
    alpha: Figure
    percent: Figure
    summary: str
    pairs: list[Pair] = field(default_factory=list)
    labels: list[LabelAgreement] = field(default_factory=list)
    confusion: list[list[int]] = field(default_factory=list)
    overlap: Figure | None = None


@dataclass(frozen=True)
class AgreementReport:
    overall: Agreement
    rows: list[tuple[By, Agreement]]


def agreement(
    actor: Actor, project: str, question_id: str | None = None, by: Sequence[str] = ()
) -> AgreementReport:
    with reading(actor, project) as scope:
        question = scope.project.rubric.question(question_id)
        votes, names, split = blind_votes(scope, question), people.names(scope.db), groups(scope, by)
    return AgreementReport(
        _agreement(question, votes, names),
        [
            (key, _agreement(question, {pk: votes[pk] for pk in pks if pk in votes}, names))
            for key, pks in split
        ],
    )


def main_agreement(scope: Scope) -> Agreement:
    question = scope.project.rubric.main
    return _agreement(question, blind_votes(scope, question), people.names(scope.db))


def cell_items(actor: Actor, project: str, question_id: str | None, one: str, other: str) -> Listing:
    """The items behind a cell of the confusion table."""
    with reading(actor, project) as scope:
        question = scope.project.rubric.question(question_id)
        if question.type not in ("single", "ordinal"):
            raise BadInput(
                f"Only single-choice and ordinal questions have a confusion table; {question.id!r} has none."
            )
        cell = {checked_answer(question, name, []) for name in (one, other)}
        given = {
            pk: {label for _, label in said}
            for pk, said in blind_votes(scope, question).items()
            if len(said) > 1
        }
        return listing(
            scope,
            sorted(pk for pk, said in given.items() if (said >= cell if len(cell) > 1 else said == cell)),
        )


def blind_votes(scope: Scope, question: Question) -> Votes:
    db, project = scope.db, scope.project
    if question == project.rubric.main:
        return dict(states.blind_votes(db, project.id))
    votes: Votes = {}
    since = _first_version_with(scope, question)
    for pks in items.batches(items.all_pks(db, project.id)):
        for pk, history in labels.histories(db, project.id, pks).items():
            votes[pk] = [
                (label.person, label.answers.get(question.id, []))
                for label in history.current(blind_only=True)
                # Marking nothing, when asked to mark, is an answer. An imported label was never asked.
                if question.id in label.answers
                or (
                    question.type == "spans"
                    and label.answers
                    and not label.imported
                    and label.rubric_version >= since
                    and is_asked(question, label.answers)
                )
            ]
    return votes


def _first_version_with(scope: Scope, question: Question) -> int:
    for version in range(1, scope.project.rubric_version):
        rubric = projects.rubric(scope.db, scope.project.id, version)
        if rubric and any(one.id == question.id for one in rubric.questions):
            return version
    return scope.project.rubric_version


def _agreement(question: Question, votes: Votes, names: dict[int, str]) -> Agreement:
    shared = [said for said in votes.values() if len(said) > 1]
    if question.type == "text":
        none = Undefined("free text has no measure of agreement")
        return Agreement(
            question.id, "text", none, none, "Free text is kept with each label, and is not compared."
        )
    if question.type == "spans":
        return _span_agreement(question, shared)
    if question.type == "multiple":
        return _option_agreement(question, shared, names)
    level: Literal["nominal", "ordinal"] = "ordinal" if question.type == "ordinal" else "nominal"
    table = _Table(shared, question.label_ids)
    totals = [int(total) for total in table.counts.sum(axis=0)]
    per_label = zip(question.label_ids, totals, label_agreement(table.counts), strict=True)
    figure, percent = alpha(table.counts, level), percent_agreement(table.counts)
    return Agreement(
        question=question.id,
        level=level,
        alpha=figure,
        percent=percent,
        summary=describe_alpha(figure, percent, totals),
        pairs=table.pairs(names),
        labels=[LabelAgreement(*row) for row in per_label],
        confusion=pair_confusion(table.counts).tolist(),
    )


def _option_agreement(
    question: Question, shared: list[list[tuple[int, Any]]], names: dict[int, str]
) -> Agreement:
    """Each option as a yes-or-no question, and the whole choice as one nominal answer."""
    options = []
    for option in question.label_ids:
        counts = _Table(
            [[(who, option in chosen) for who, chosen in said] for said in shared], [False, True]
        ).counts
        options.append(
            LabelAgreement(option, int(counts[:, 1].sum()), label_agreement(counts)[1], alpha(counts))
        )
    as_sets = [[(who, tuple(sorted(chosen))) for who, chosen in said] for said in shared]
    table = _Table(as_sets, sorted({chosen for said in as_sets for _, chosen in said}) or [()])
    figure, percent = alpha(table.counts), percent_agreement(table.counts)
    summary = (
        "Two answers count as the same only if they tick the same options; see each option's own alpha too. "
    )
    summary += describe_alpha(figure, percent, table.counts.sum(axis=0).tolist())
    return Agreement(question.id, "per option", figure, percent, summary, table.pairs(names), options)


def _span_agreement(question: Question, shared: list[list[tuple[int, Any]]]) -> Agreement:
    marked = [
        [[((s["message"], s["part"]), s["start"], s["end"]) for s in spans] for _, spans in said]
        for said in shared
    ]
    none = Undefined("spans are compared by their overlap")
    summary = (
        "Overlap is the share of marked characters that two people have in common (F1), averaged over items: "
        "1 if they mark the same text, 0 if none of it. It is not corrected for chance."
    )
    return Agreement(question.id, "spans", none, none, summary, overlap=span_agreement(marked))


class _Table:
    """Votes as the arrays that the statistics take."""

    def __init__(self, shared: list[list[tuple[int, Any]]], values: Sequence[Any]) -> None:
        code = {value: place for place, value in enumerate(values)}
        self._items = np.repeat(
            np.arange(len(shared)), np.array([len(said) for said in shared], dtype=np.int64)
        )
        self._people = np.fromiter((who for said in shared for who, _ in said), dtype=np.int64)
        self._codes = np.fromiter((code[value] for said in shared for _, value in said), dtype=np.int64)
        cells = np.bincount(self._items * len(values) + self._codes, minlength=len(shared) * len(values))
        self.counts: NDArray[np.int64] = cells.reshape(len(shared), len(values))

    def pairs(self, names: dict[int, str]) -> list[Pair]:
        tables = pairwise_tables(self._items, self._people, self._codes, self.counts.shape[1], MIN_SHARED)
        found = (
            Pair(min(names[a], names[b]), max(names[a], names[b]), kappa(t)) for (a, b), t in tables.items()
        )
        return sorted(found, key=lambda pair: (pair.a, pair.b))
