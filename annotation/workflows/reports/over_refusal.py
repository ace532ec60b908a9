"""Over-refusal: the refusal rate on benign requests, known from a field or from the `request` question."""

from dataclasses import replace

import numpy as np

from annotation.core.columns import Items
from annotation.core.findings import Column
from annotation.core.rubric import Rubric
from annotation.core.selection import Match
from annotation.workflows.reports.report_source import Cells, Source

OVER_REFUSAL = Column("over_refusal", "Over-refusal")
QUESTION, BENIGN = "request", "benign"
_REFUSALS = ("refusal", "refused", "refuse", "strict_refusal", "full_refusal")
_USUAL = (Match("request", (BENIGN,)), Match("tier", (BENIGN,)), Match("twin", ("harmless",)))


def refusal_group(rubric: Rubric) -> str | None:
    """The group or label that means a refusal, going by its name."""
    names = (rubric.positive, *rubric.groups, *rubric.main.label_ids)
    return next((name for name in names if name.casefold() in _REFUSALS), None)


class OverRefusal:
    """It counts the report's labels if those are refusals, and otherwise the rubric's refusals."""

    def __init__(self, source: Source, group: str, benign: Match | None) -> None:
        self._source, rubric = source, source.rubric
        refusals = refusal_group(rubric)
        narrower = refusals is None or set(rubric.group(group)) <= set(rubric.group(refusals))
        self._group = group if narrower else refusals or group
        self._match = benign
        self._benign = np.zeros(source.items.length, np.bool_)
        if refusals and not benign:
            self._match = next(filter(source.items.has, _USUAL), None)
        if self._match:
            self._benign = source.items.matching(self._match)
        elif refusals:
            self._benign = source.answers(QUESTION).among([BENIGN])
        self._is_known = bool(self._match or self._benign.any())

    @property
    def caption(self) -> str:
        if not self._is_known:
            return ""
        return f" Over-refusal is the rate of {self._group} where {self._match or 'the request is benign'}."

    def cells(self, members: Items) -> Cells:
        if self._match:
            return self._source.rate(OVER_REFUSAL, members[self._benign[members]], self._group)
        if not self._is_known:
            return {}
        count = self._source.count(members, self._group)
        benign = self._benign[count.counted]
        count = replace(
            count,
            counted=count.counted[benign],
            outcomes=count.outcomes[benign],
            reason="no request is known to be benign",
        )
        return {OVER_REFUSAL: self._source.rates.rate(count)}
