"""The tables and explanations of judges, so that command, pages and report say the same."""

from collections.abc import Sequence

from annotation.core.exhibit import Table
from annotation.core.figure import Estimate, Figure, describe, number
from annotation.core.findings import NO_VALUE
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

_RATES = ["Miss rate", "False-alarm rate"]
_STANDING = ["Judge", *_RATES, "Pareto front", "Invalid", "Missing"]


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
    return Table(_STANDING, [_standing(one) for one in field.judges])


def by_field_table(comparison: Comparison, fields: Sequence[str]) -> Table:
    rows: list[Sequence[object]] = []
    for by, field in comparison.rows:
        values = [NO_VALUE if value is None else value for value in by.values()]
        rows += [[*values, *_standing(one)] for one in field.judges]
        if isinstance(field.people.miss_rate, Estimate) or isinstance(
            field.people.false_alarm_rate, Estimate
        ):
            people = percent(field.people.miss_rate), percent(field.people.false_alarm_rate)
            rows.append([*values, f"({PEOPLE})", *people, "", None, None])
    return Table([*(f"By {name}" for name in fields), *_STANDING], rows)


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
