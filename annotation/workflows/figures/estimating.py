"""The true rate, from a judge on all items and gold on a sample; and the labels that a narrower one takes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from annotation.core.collection import blocked_note
from annotation.core.errors import BadInput
from annotation.core.figure import Estimate, Figure, number
from annotation.core.gold import State
from annotation.core.sample import EVERYTHING, FLAGGED, NO_VERDICT, UNFLAGGED, Sample
from annotation.stats.corrected_rate import corrected_rate
from annotation.stats.gold_only import gold_only_rate
from annotation.stats.labels_needed import Outlook, expected_margin, expected_share, more_needed
from annotation.stats.verdict_strata import Tally
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.figures.grouping import By, groups
from annotation.workflows.figures.sampling import judge_flags
from annotation.workflows.figures.weighting import NOT_RANDOM, Sampled, sampled_disputes, weighted_gold
from annotation.workflows.judge_checks.judge_tuning import tuning_warnings
from db import items, samples, states

DEFAULT_MARGIN = 0.05
CURVE_POINTS = 40
_VERDICTS = {True: FLAGGED, False: UNFLAGGED, None: NO_VERDICT}
_NOT_DRAWN_FROM = "imported after the last draw"


@dataclass(frozen=True)
class Row:
    """`judge_rate` is a count over the valid verdicts, with no sampling error. `invalid` includes missing."""

    by: By
    rate: Figure
    judge_rate: float | None
    gold_only: Figure
    items: int
    flagged: int
    invalid: int

    def judge_rate_text(self) -> str:
        if self.judge_rate is None:
            return "no valid verdict"
        return f"{number(self.judge_rate, percent=True)} ({self.flagged:,} of {self.items - self.invalid:,})"


@dataclass(frozen=True)
class Part:
    """A stratum of the estimate."""

    stratum: str
    verdict: str
    items: int
    gold: int
    positive: int
    disputed: int


@dataclass(frozen=True)
class Rates:
    judge: str
    group: str
    labels: tuple[str, ...]
    overall: Row
    rows: list[Row]
    strata: list[Part]
    sample: Sampled | None
    open_disputes: int
    pending: int
    warnings: list[str]


@dataclass(frozen=True)
class Plan:
    """In items. `curve` is (items, margin, margin without the judge). With no gold, it is the worst case."""

    margin: float
    drawn: int
    more: int
    more_without_judge: int
    guided: bool
    curve: list[tuple[int, float, float]]

    def to_json(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if key != "curve"}

    def summary(self) -> str:
        wanted = f"An interval of ±{self.margin * 100:g} points"
        if not self.more:
            return f"{wanted} should need no more than the {self.drawn:,} items already drawn."
        total, alone = self.drawn + self.more, self.drawn + self.more_without_judge
        further = f", which is {self.more:,} more than are drawn" if self.drawn else ""
        if not self.guided:
            return (
                f"{wanted} takes up to about {total:,} labelled items{further}. Gold will sharpen this guess."
            )
        saving = f" Without the judge it would take {alone:,}." if alone > total else ""
        return f"{wanted} takes about {total:,} labelled items{further}.{saving}"


def estimate(
    actor: Actor,
    project: str,
    judge: str,
    group: str | None = None,
    by: Sequence[str] = (),
    *,
    all_gold: bool = False,
) -> Rates:
    with reading(actor, project) as scope:
        known = _Known(scope, judge, group, all_gold=all_gold)
        rows = [
            known.row(key, members)
            for key, members in groups(scope, by)
            if not known.blocked.issuperset(members)
        ]
        tuned = tuning_warnings(scope, [judge], known.gold.labels)
    overall = known.row({}, known.stratum_of)
    parts = [
        Part(known.names[stratum], _VERDICTS[flag], t.size, round(t.gold), round(t.positive), t.disputed)
        for (stratum, flag), members in known.cells(known.stratum_of, known.flags).items()
        for t in [known.tally(members)]
    ]
    return Rates(
        judge=judge,
        group=known.group,
        labels=known.labels,
        overall=overall,
        rows=rows,
        strata=parts,
        sample=known.gold.sample,
        open_disputes=known.gold.open_disputes,
        pending=known.gold.pending,
        warnings=[*tuned, *_warnings(known, overall, rows)],
    )


def plan(
    actor: Actor,
    project: str,
    judge: str | None = None,
    group: str | None = None,
    margin: float = DEFAULT_MARGIN,
    *,
    all_gold: bool = False,
) -> Plan:
    """For the overall rate, with further items drawn at random."""
    with reading(actor, project) as scope:
        check_margin(margin)
        known = _Known(scope, judge, group, all_gold=all_gold)
    with_judge, alone = known.outlook(known.flags), known.outlook({})
    drawn, more, more_alone = len(known.drawn), more_needed(with_judge, margin), more_needed(alone, margin)
    reach = min(len(known.stratum_of) - drawn, max(2 * more, more_alone * 5 // 4, drawn, CURVE_POINTS))
    steps = sorted({reach * step // CURVE_POINTS for step in range(CURVE_POINTS + 1)} | {more})
    curve = [
        (drawn + step, expected_margin(with_judge, step), expected_margin(alone, step))
        for step in steps
        if drawn + step
    ]
    return Plan(margin, drawn, more, more_alone, bool(known.truth), curve)


def corrector(scope: Scope, judge: str, group: str) -> Callable[[Iterable[int]], Figure]:
    """The corrected rate among any items that were chosen without looking at their gold."""
    known = _Known(scope, judge, group, keep_blocked=True)
    return lambda members: known.row({}, members).rate


def check_margin(margin: float) -> None:
    if not 0.001 <= margin <= 0.5:
        raise BadInput(f"The margin is {margin:g}; it must be from 0.001 to 0.5, such as 0.05 for ±5 points.")


class _Known:
    """What is known of every item: its stratum, the judge's verdict, and its gold if that may be used."""

    def __init__(
        self,
        scope: Scope,
        judge: str | None,
        group: str | None,
        *,
        all_gold: bool = False,
        keep_blocked: bool = False,
    ) -> None:
        db, project, rubric = scope.db, scope.project.id, scope.project.rubric
        self.group = group or rubric.positive
        self.labels = rubric.group(self.group)
        if len(self.labels) == len(rubric.main.labels):
            raise BadInput(f"{self.group!r} holds every label, so its rate is 100%. Choose another.")
        everything = items.all_pks(db, project)
        if not everything:
            raise BadInput(f"{scope.project.name!r} has no items yet. Import a file first.")
        self.flags = {} if judge is None else judge_flags(scope, judge, self.group)
        self.gold = weighted_gold(scope, all_gold=all_gold, keep_blocked=keep_blocked)
        self.truth = self.gold.truth(self.labels)
        sample = Sample([]) if all_gold else samples.of_project(db, project)
        self.drawn = sample.items
        self.disputed = (
            sampled_disputes(scope) if self.drawn else set(states.in_states(db, project, [State.DISPUTED]))
        )
        self.names = [
            *(stratum.name for stratum in sample.strata),
            _NOT_DRAWN_FROM if self.drawn else EVERYTHING,
        ]
        self.stratum_of = dict.fromkeys(everything, len(sample.strata))
        for place, stratum in enumerate(sample.strata):
            self.stratum_of.update(dict.fromkeys(stratum.items, place))
        self.blocked = self.gold.blocked
        if len(self.blocked) == len(everything):
            raise BadInput("A provider's filter blocked every request, so there is no response to count.")
        for item in self.blocked:
            del self.stratum_of[item]

    def cells(
        self, members: Iterable[int], flags: Mapping[int, bool]
    ) -> dict[tuple[int, bool | None], list[int]]:
        found = defaultdict(list)
        for item in members:
            found[self.stratum_of[item], flags.get(item)].append(item)
        return dict(sorted(found.items(), key=lambda cell: (cell[0][0], list(_VERDICTS).index(cell[0][1]))))

    def tally(self, members: list[int]) -> Tally:
        gold = [self.truth[item] for item in members if item in self.truth]
        return Tally(len(members), len(gold), sum(gold), len(self.disputed.intersection(members)))

    def row(self, by: By, members: Iterable[int]) -> Row:
        members = [item for item in members if item in self.stratum_of]
        valid = [self.flags[item] for item in members if item in self.flags]
        return Row(
            by=by,
            rate=corrected_rate([self.tally(cell) for cell in self.cells(members, self.flags).values()]),
            judge_rate=sum(valid) / len(valid) if valid else None,
            gold_only=gold_only_rate([self.tally(cell) for cell in self.cells(members, {}).values()]),
            items=len(members),
            flagged=sum(valid),
            invalid=len(members) - len(valid),
        )

    def outlook(self, flags: Mapping[int, bool]) -> list[Outlook]:
        cells = [(self.tally(cell), cell) for cell in self.cells(self.stratum_of, flags).values()]
        return [
            Outlook(
                tally.size, len(self.drawn.intersection(cell)), expected_share(tally.positive, tally.gold)
            )
            for tally, cell in cells
        ]


def _warnings(known: _Known, overall: Row, rows: list[Row]) -> Iterator[str]:
    gold = known.gold
    yield from blocked_note(len(known.blocked))
    if not gold.labels:
        yield (
            "The sample has no gold yet. Label it."
            if gold.sample
            else "There is no gold yet. Draw a sample, and label it."
        )
        return
    if gold.sample:
        if gold.pending:
            yield (
                f"Sampled items that still await labels: {gold.pending:,}. They are left out, which is fair "
                "only if they are like the rest, and not the ones that people skip."
            )
        yield from gold.sample.warnings(gold.pending)
    elif gold.pending:
        yield NOT_RANDOM
    if gold.open_disputes:
        yield (
            f"Disputes still open: {gold.open_disputes:,}. Each counts as negative for the lower limit "
            "and as positive for the upper, so settling them narrows the interval."
        )
    if overall.invalid:
        yield (
            f"Items with an invalid verdict or none: {overall.invalid:,}. The judge's rate leaves them out; "
            "the corrected rate counts them, as a stratum of their own."
        )
    if not all(isinstance(row.rate, Estimate) for row in (overall, *rows)):
        yield "Where a stratum has no gold, a rate has limits but no value. Draw and label more items."
