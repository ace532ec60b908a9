"""A council: a judge whose verdict is its members' vote."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotation.core.council import vote
from annotation.core.errors import BadInput
from annotation.core.flags import valid_verdicts
from annotation.core.judge import VERSION_MARK, Definition, JudgeKind
from annotation.core.people import normal_name
from annotation.core.records import Verdict
from annotation.core.wording import counted
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.judge_checks.judge_lookup import find_judge
from annotation.workflows.judge_runs.judge_drafts import defined, find_version
from annotation.workflows.judge_runs.judge_storing import judge_turn, store_in_batches
from db import items, verdicts
from db.columns import verdicts as verdict_columns


@dataclass(frozen=True)
class Tie:
    id: str
    votes: str


@dataclass(frozen=True)
class Count:
    """`invalid` includes the ties. `waiting` items lack a verdict of some members, but not of all."""

    judge: str
    members: tuple[str, ...]
    done: int
    invalid: int
    waiting: int
    ties: list[Tie]

    def summary(self) -> str:
        waiting = f" Items that some member has not judged: {self.waiting:,}." if self.waiting else ""
        return (
            f"{self.judge}: {counted(self.done, 'verdict')}, {counted(len(self.ties), 'tie')}, "
            f"{self.invalid - len(self.ties):,} with too few valid votes.{waiting}"
        )


def hold_vote(actor: Actor, project: str, name: str, members: Sequence[str] = ()) -> Count:
    """Without members, those that it has. Only a verdict that differs from the last count is stored."""
    with judge_turn(actor, project, name) as actor:
        with reading(actor, project) as scope:
            db, rubric = scope.db, scope.project.rubric
            seats = _seats(scope, name, members)
            draft = defined(scope, name, Definition(JudgeKind.COUNCIL, members=tuple(seats)))
            said = {member: _valid_verdicts(scope, judge) for member, judge in seats.items()}
            judged = [set(labels) for labels in said.values()]
            pks = sorted(set.intersection(*judged))
            if not pks:
                raise BadInput("No item has a verdict of every member. Run them on the same items first.")
            used = {label for labels in said.values() for label in labels.values() if label}
            yes_or_no = not used <= set(rubric.main.label_ids)
            ballots = {
                pk: vote({member: said[member][pk] for member in said}, rubric, yes_or_no=yes_or_no)
                for pk in pks
            }
            before = verdicts.labels_by(db, draft.judge, rubric.main.id) if draft.judge else {}
            tied = items.by_pks(db, [pk for pk in pks if ballots[pk].is_tie])
        store_in_batches(
            actor,
            project,
            draft,
            [pk for pk in pks if pk not in before or before[pk] != ballots[pk].label],
            lambda _, pk: Verdict(draft.name, rubric.main.id, ballots[pk].label, ballots[pk].record),
        )
    done = sum(ballot.label is not None for ballot in ballots.values())
    ties = [Tie(row.id, ballots[row.pk].record.removeprefix("Tie. ")) for row in tied]
    return Count(
        draft.full_name, tuple(seats), done, len(pks) - done, len(set.union(*judged)) - len(pks), ties
    )


def _valid_verdicts(scope: Scope, judge: int) -> dict[int, str | None]:
    rubric = scope.project.rubric
    said = verdict_columns.said_by(scope.db, scope.project.id, judge, rubric.main.id)
    judged = np.flatnonzero(said.given)
    return dict(zip(judged.tolist(), valid_verdicts(said.labels, rubric).at(judged), strict=True))


def _seats(scope: Scope, name: str, members: Sequence[str]) -> dict[str, int]:
    """A member is seated by version, so that editing it later does not change the council."""
    council = find_version(scope, name)
    seats = {}
    for member in members or (council.definition.members if council else ()):
        judge = find_judge(scope, member)
        version = find_version(scope, member)
        if version and version.name == normal_name(name).partition(VERSION_MARK)[0]:
            raise BadInput(f"{member!r} cannot sit on its own council. Give the council another name.")
        seats[version.full_name if version else member] = judge
    if len(seats) < 2:
        raise BadInput("A council needs at least two different judges as members.")
    return dict(sorted(seats.items()))
