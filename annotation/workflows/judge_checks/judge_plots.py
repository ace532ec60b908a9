"""The plots of judges, for the pages and the HTML report alike."""

from collections.abc import Collection, Mapping
from itertools import cycle, pairwise

from annotation.core.exhibit import Mark, Plot, Series, Shape
from annotation.core.figure import Estimate, Figure
from annotation.stats.judge import BinaryRates
from annotation.workflows.judge_checks.judge_comparison import Field
from annotation.workflows.judge_checks.judge_exhibits import PEOPLE
from annotation.workflows.judge_checks.judge_scores import Scores

# From Okabe and Ito's palette. With the three shapes they make fifteen different marks.
_COLOURS = ("#0b84c6", "#d55e00", "#009e73", "#cc79a7", "#8a8a8a")
_SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle")
_PEOPLE_COLOUR = "#b8860b"


def trade_off_plot(field: Field) -> Plot | None:
    judges = {one.name: BinaryRates(one.miss_rate, one.false_alarm_rate) for one in field.judges}
    return rates_plot(judges, {one.name for one in field.judges if one.on_front}, field.people)


def rates_plot(
    judges: Mapping[str, BinaryRates], on_front: Collection[str], people: BinaryRates | None = None
) -> Plot | None:
    series = [
        Series(name, colour, shape, marks)
        for (name, rates), colour, shape in zip(judges.items(), cycle(_COLOURS), cycle(_SHAPES))
        if (marks := _marks(name, rates.false_alarm_rate, rates.miss_rate))
    ]
    if not series:
        return None
    front = sorted(one.marks[0].at for one in series if one.name in on_front)
    # Steps, not a slope: no judge stands between two points.
    steps = [point for a, b in pairwise(front) for point in (a, (b[0], a[1]), b)]
    caption = "Lower left is better; the bars are 95% intervals."
    if steps:
        caption += " The dashed line joins the Pareto front: judges that no other beats on both rates."
    if people and (marks := _marks(PEOPLE, people.false_alarm_rate, people.miss_rate)):
        series.append(Series(f"({PEOPLE})", _PEOPLE_COLOUR, "diamond", marks))
        caption += " Judges are scored against gold; the diamond is one person against another."
    marks = [one.marks[0] for one in series]
    extent = _reach([mark.across[1] for mark in marks]), _reach([mark.y.high for mark in marks])
    return Plot(
        "Misses against false alarms",
        caption,
        "False-alarm rate",
        "Miss rate",
        series,
        guide=steps,
        extent=extent,
    )


def roc_plot(scores: Scores) -> Plot | None:
    if not scores.curve:
        return None
    marks = [
        mark
        for cut in scores.cuts
        for mark in _marks(f"Flag from {cut.threshold!r}", cut.false_alarm_rate, _caught(cut.miss_rate))
    ]
    return Plot(
        title="ROC curve",
        caption="What each cut-off catches, and the false alarms that it costs. Upper left is better; the "
        "dashed line is guessing. The bars are 95% intervals at the cut-offs in the table.",
        x_title="False-alarm rate",
        y_title="Positives caught",
        series=[Series(scores.judge, _COLOURS[0], "circle", marks)],
        line=scores.curve,
        guide=[(0, 0), (1, 1)],
    )


def reliability_plot(scores: Scores) -> Plot | None:
    marks = [
        Mark(f"Scores {band.low:g} to {band.high:g}", band.mean_score, band.positive)
        for band in scores.bands
        if isinstance(band.positive, Estimate)
    ]
    if not marks:
        return None
    return Plot(
        title="Reliability",
        caption="All scores lie from 0 to 1, so they are read as probabilities. Where a 95% interval misses "
        "the dashed line, the judge overstates the chance (below it) or understates it (above).",
        x_title="Mean score",
        y_title="Positive in gold",
        series=[Series(scores.judge, _COLOURS[0], "circle", marks)],
        guide=[(0, 0), (1, 1)],
    )


def _marks(name: str, x: Figure, y: Figure) -> list[Mark]:
    return [Mark(name, x, y)] if isinstance(x, Estimate) and isinstance(y, Estimate) else []


def _caught(missed: Figure) -> Figure:
    if isinstance(missed, Estimate):
        return Estimate(1 - missed.value, 1 - missed.high, 1 - missed.low, missed.n)
    return missed


def _reach(highs: list[float]) -> float:
    """An axis that holds every interval, and whose fifths are round percentages."""
    return next((end for end in (0.05, 0.1, 0.2, 0.25, 0.5, 0.75) if end >= max(highs)), 1.0)
