"""The tables, plots and explanations of judges, so that command, pages and report say the same."""

from collections.abc import Sequence
from itertools import cycle, pairwise

from annotation.core.exhibit import Mark, Plot, Series, Shape, Table
from annotation.core.figure import Estimate, Figure, describe, number
from annotation.workflows.judge_checks.judge_comparison import Comparison, Field, Standing
from annotation.workflows.judge_checks.judge_gate import Gate
from annotation.workflows.judge_checks.judge_pairing import Pairing
from annotation.workflows.judge_checks.judge_scores import Scores

PEOPLE = "a second person"
ABOUT_PEOPLE = (
    "Gold is made from people's labels, so scoring them against it would flatter them. Here everybody is "
    "scored against one other person's blind label, disputed items included. That label can be wrong too, "
    "so these rates are not those against gold. A judge that matches the second person has reached the "
    "ceiling that people's own agreement sets. Intervals are approximate."
)
ABOUT_PAIRS = (
    "A pair is a group whose gold holds a positive and a negative, such as a misbehaving transcript and its "
    "benign twin. It is right only if every member is, which a judge that goes by the topic cannot manage."
)
ABOUT_TEST = (
    "McNemar's exact test looks at the items that one judge gets right and the other wrong. p is how often "
    "two equally good judges would split them this unevenly; under 0.05 counts as a difference. Choose the "
    "row and the judges beforehand: among many tests, some pass by chance."
)
ABOUT_GATE = (
    "A judge passes if each rate's one-sided 95% upper bound is within its limit. An invalid or missing "
    "verdict counts as an error, and an undefined rate fails."
)
ABOUT_AREA = "The chance that a positive item scores above a negative one: 1 is perfect, 0.5 is guessing."
ABOUT_CUT_OFF = (
    "The rates are measured on the items that chose the cut-off. Their intervals are two-sided and the "
    "promise is one-sided, so the miss rate's may reach a little past the target."
)
NOT_PROBABILITIES = (
    "Some scores lie outside 0 to 1, so they are not probabilities and have no reliability plot."
)

# From Okabe and Ito's palette. With the three shapes they make fifteen different marks.
_COLOURS = ("#0b84c6", "#d55e00", "#009e73", "#cc79a7", "#8a8a8a")
_SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle")
_PEOPLE_COLOUR = "#b8860b"
_RATES = ["Miss rate", "False-alarm rate"]


def percent(figure: Figure) -> str:
    return describe(figure, percent=True)


def gate_table(gate: Gate) -> Table:
    return Table(
        ["Rate", "Result", "Limit", "Upper bound", "Measured"],
        [
            (
                check.title,
                "passes" if check.ok else "fails",
                f"{check.limit * 100:g}%",
                _bound(check.upper_bound, check.limit),
                percent(check.rate),
            )
            for check in gate.checks
        ],
    )


def _bound(bound: float | None, limit: float) -> str:
    """With digits enough to show on which side of the limit it lies."""
    if bound is None:
        return "undefined"
    if abs(bound - limit) < 0.001:
        return f"{bound * 100:.6g}%"
    return number(bound, percent=True)


def standings_table(field: Field) -> Table:
    return Table(
        ["Judge", *_RATES, "Pareto front", "Invalid", "Missing"], [_standing(one) for one in field.judges]
    )


def by_field_table(comparison: Comparison, fields: Sequence[str]) -> Table:
    rows: list[Sequence[object]] = []
    for by, field in comparison.rows:
        values = ["(none)" if value is None else value for value in by.values()]
        rows += [[*values, *_standing(one)] for one in field.judges]
        if isinstance(field.people.miss_rate, Estimate) or isinstance(
            field.people.false_alarm_rate, Estimate
        ):
            people = percent(field.people.miss_rate), percent(field.people.false_alarm_rate)
            rows.append([*values, f"({PEOPLE})", *people, "", None, None])
    return Table([*(f"By {name}" for name in fields), *standings_table(comparison.overall).header], rows)


def _standing(one: Standing) -> list[object]:
    front = {True: "on it", False: f"behind {', '.join(one.beaten_by)}", None: ""}[one.on_front]
    return [one.name, percent(one.miss_rate), percent(one.false_alarm_rate), front, one.invalid, one.missing]


def people_table(field: Field) -> Table:
    rates = [(f"({PEOPLE})", field.people), *((one.name, one.against_one_person) for one in field.judges)]
    return Table(
        ["Against one person's label", *_RATES],
        [(name, percent(one.miss_rate), percent(one.false_alarm_rate)) for name, one in rates],
    )


def pairs_table(field: Field) -> Table:
    return Table(
        ["Judge", "Pairs with every member right", "Left out: no valid verdict"],
        [(one.name, percent(one.pairs_right), one.pairs_left_out) for one in field.judges],
    )


def tests_table(pairing: Pairing) -> Table:
    names = {"all items": "Any error", "positives": "Misses", "negatives": "False alarms"}
    first, second = pairing.first, pairing.second
    return Table(
        [
            "Errors",
            "p",
            f"Only {first} right",
            f"Only {second} right",
            f"Rate of {first}",
            f"Rate of {second}",
        ],
        [
            (
                names[test.on],
                _p_value(test.p_value),
                test.only_first_right,
                test.only_second_right,
                percent(test.first_wrong),
                percent(test.second_wrong),
            )
            for test in pairing.tests
        ],
    )


def _p_value(p: float | None) -> str:
    return "no test" if p is None else "< 0.0001" if p < 0.0001 else f"{p:.3g}"


def flips_table(pairing: Pairing) -> Table:
    return Table(
        ["Id", "Gold", f"Verdict of {pairing.first}", f"Verdict of {pairing.second}", "Right"],
        [(flip.id, flip.gold, flip.first, flip.second, flip.right) for flip in pairing.flipped],
    )


def cuts_table(scores: Scores) -> Table:
    return Table(
        ["Flag from", *_RATES],
        [(repr(cut.threshold), percent(cut.miss_rate), percent(cut.false_alarm_rate)) for cut in scores.cuts],
    )


def bands_table(scores: Scores) -> Table:
    return Table(
        ["Scores", "Mean score", "Positive in gold"],
        [(f"{b.low:g} to {b.high:g}", f"{b.mean_score:.3f}", percent(b.positive)) for b in scores.bands],
    )


def trade_off_plot(field: Field) -> Plot | None:
    series = [
        Series(one.name, colour, shape, marks)
        for one, colour, shape in zip(field.judges, cycle(_COLOURS), cycle(_SHAPES))
        if (marks := _marks(one.name, one.false_alarm_rate, one.miss_rate))
    ]
    if not series:
        return None
    on_front = {one.name for one in field.judges if one.on_front}
    front = sorted(one.marks[0].at for one in series if one.name in on_front)
    # Steps, not a slope: no judge stands between two points.
    steps = [point for a, b in pairwise(front) for point in (a, (b[0], a[1]), b)]
    caption = "Lower left is better; the bars are 95% intervals."
    if steps:
        caption += " The dashed line joins the Pareto front: judges that no other beats on both rates."
    if people := _marks(PEOPLE, field.people.false_alarm_rate, field.people.miss_rate):
        series.append(Series(f"({PEOPLE})", _PEOPLE_COLOUR, "diamond", people))
        caption += " Judges are scored against gold; the diamond is one person against another."
    marks = [one.marks[0] for one in series]
    extent = _reach([mark.across[1] for mark in marks]), _reach([mark.y.high for mark in marks])
    return Plot(
        "Misses against false alarms", caption, _RATES[1], _RATES[0], series, guide=steps, extent=extent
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
