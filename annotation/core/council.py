"""A council's vote on one item."""

from collections import Counter
from dataclasses import dataclass

from annotation.core.rubric import NEGATION, Rubric


@dataclass(frozen=True)
class Ballot:
    """`record` says how each member voted, and why there is no `label` if there is none."""

    label: str | None
    record: str
    is_tie: bool = False


def vote(said: dict[str, str | None], rubric: Rubric, *, yes_or_no: bool) -> Ballot:
    """The verdict with the most votes. A tie is never broken, and most members must have a valid one."""
    votes = {name: _as_yes_or_no(one, rubric) if one and yes_or_no else one for name, one in said.items()}
    record = "; ".join(f"{name}: {one or 'invalid'}" for name, one in votes.items())
    counts = Counter(one for one in votes.values() if one)
    if counts.total() * 2 <= len(votes):
        return Ballot(None, f"Too few valid votes. {record}")
    (label, most), *others = counts.most_common()
    if others and others[0][1] == most:
        return Ballot(None, f"Tie. {record}", is_tie=True)
    return Ballot(label, record)


def _as_yes_or_no(verdict: str, rubric: Rubric) -> str:
    is_positive = rubric.verdict_labels(verdict) <= set(rubric.group(rubric.positive))
    return rubric.positive if is_positive else NEGATION + rubric.positive
