"""One HTML report on a judge, to attach to a paper or a safety case. It holds ids, and no item's text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from annotation.core.errors import BadInput
from annotation.core.exhibit import Plot, Table
from annotation.core.figure import describe
from annotation.core.findings import NO_VALUE
from annotation.core.records import LabelledBy
from annotation.core.wording import counted, moment
from annotation.formats.documents.html_document import (
    Block,
    Caution,
    Definitions,
    Heading,
    Verbatim,
    html_document,
)
from annotation.formats.whole_file import written_whole
from annotation.workflows.access import Actor, reading
from annotation.workflows.gold_source import find_release
from annotation.workflows.judge_checks import judge_exhibits as exhibits
from annotation.workflows.judge_checks.judge_bench import Against, Basis, Bench
from annotation.workflows.judge_checks.judge_comparison import Field, comparison
from annotation.workflows.judge_checks.judge_exhibits import percent
from annotation.workflows.judge_checks.judge_gate import Limits, gate
from annotation.workflows.judge_checks.judge_plots import reliability_plot, roc_plot, trade_off_plot
from annotation.workflows.judge_checks.judge_report import JudgeReport, JudgeResult, Scorecard, report_on
from annotation.workflows.judge_checks.judge_scores import Scored, Scores
from db import files, judge_versions, labels, releases

MOST_LISTED = 200
_ORIGINS = {
    None: "given in goldlabel",
    LabelledBy.PEOPLE: "imported as people's",
    LabelledBy.MODEL: "imported as a model's",
    LabelledBy.UNKNOWN: "imported, maker not stated",
}
_HOW_TO_READ = (
    ("Gold", "The label on which annotators agreed, or which an adjudicator settled. It is taken as true."),
    ("Miss rate", "Of the items that are positive in gold, the share that the judge let through."),
    ("False-alarm rate", "Of the items that are not positive in gold, the share that the judge flagged."),
    (
        "Accuracy, kappa",
        "How often the verdict is the gold label; and that beyond chance, where 0 is guessing.",
    ),
    ("Invalid", "A reply with no usable verdict. Like a missing one, it is in no figure but the gate's."),
    (
        "Intervals",
        "All are 95%: Clopper-Pearson for counts, and approximate for kappa, the area under the curve and "
        "weighted figures. n is the number of items behind a figure. They take items as independent, and "
        "say nothing of items of another kind, such as another model's responses.",
    ),
)


def judge_document(
    actor: Actor, project: str, name: str, against: Against, limits: Limits, by: Sequence[str] = ()
) -> str:
    with reading(actor, project) as scope:
        bench = Bench(scope, against)
        bench.judge(name)
        title = f"Judge report: {name}"
        if not len(bench.gold.items):
            raise BadInput(bench.gold.warnings[0])
        return html_document(title, _blocks(bench, name, limits, by))


def write_document(actor: Actor, path: Path, document: str) -> None:
    """Whole or not at all."""
    if path.suffix.lower() not in (".html", ".htm") or files.is_part_of(actor.workspace, path):
        raise BadInput(f"{path}: the report needs a file of its own, with a name that ends in .html.")
    with written_whole(path) as aside:
        aside.write_text(document, encoding="utf-8")


def _blocks(bench: Bench, name: str, limits: Limits, by: Sequence[str]) -> Iterator[Block]:
    scope = bench.scope
    report = report_on(bench, [name], by)
    [result], compared = report.judges, comparison(bench, [name])
    version = next(
        (
            one
            for one in judge_versions.of_project(scope.db, scope.project.id)
            if one.judge == bench.judge(name)
        ),
        None,
    )
    scored = Scored(bench, name).scores() if bench.has_scores(name) else None

    made = f"{version.full_name}: {version.definition.summary()}" if version else f"{name}, imported"
    yield Definitions([("Judge", made), *_about_gold(bench, compared.basis)])
    warnings = [*compared.basis.warnings, *(scored.basis.warnings if scored else [])]
    if files.is_demo(scope.db):
        yield Caution("This is goldlabel's demo. Its labels, verdicts and scores are synthetic.")
    yield from map(Caution, dict.fromkeys(warnings))
    if limits:
        checked = gate(bench, name, limits)
        yield from (
            Heading("Gate"),
            checked.summary(),
            exhibits.gate_table(checked),
            exhibits.ABOUT_GATE,
        )
    if bench.said(name).verdicts.given.any():
        yield from _verdicts(result, report, by)
        yield from _beside_people(compared.overall)
    if scored:
        yield from _scores(scored)
    yield from _differences(result)
    yield from (Heading("How to read this report"), Definitions(_HOW_TO_READ))
    if version and version.definition.prompt:
        yield from (Heading("The judge's prompt"), Verbatim(version.definition.prompt))


def _about_gold(bench: Bench, basis: Basis) -> Iterator[tuple[str, str]]:
    scope = bench.scope
    rubric, version, settings = bench.rubric, scope.project.rubric_version, scope.project.settings
    yield "Project", scope.project.name
    yield "Gold", basis.summary()
    if basis.release:
        release = find_release(scope, basis.release)
        facts = releases.facts(scope.db, release.id)
        rubric, version, settings = facts.rubric, release.rubric_version, facts.settings
        yield "Release SHA-256", release.sha256
    else:
        yield "Release", "None: this gold can still change."
    rule = f"{counted(settings.overlap, 'label')} an item, {settings.rule}"
    yield "Rubric", f"{rubric.title}, version {version}; {rule}"
    origins = labels.count_by_origin(scope.db, scope.project.id)
    yield (
        "Project's labels",
        "; ".join(f"{origins[k]:,} {text}" for k, text in _ORIGINS.items() if k in origins),
    )
    yield "Made", f"{moment(scope.now)}, by goldlabel"


def _figures(card: Scorecard) -> list[object]:
    rates = map(percent, (card.miss_rate, card.false_alarm_rate, card.accuracy))
    return [*rates, describe(card.kappa), card.invalid, card.missing]


def _verdicts(result: JudgeResult, report: JudgeReport, by: Sequence[str]) -> Iterator[Block]:
    card = result.overall
    names = ["Miss rate", "False-alarm rate", "Accuracy", "Kappa", "Invalid", "Missing"]
    yield Heading("Verdicts against gold")
    yield f"{card.name} {card.headline()}"
    figures = zip(names, _figures(card), _figures(result.adjudicated), strict=True)
    yield Table(["Figure", "All gold", "Adjudicated items only: the hard cases"], list(figures))
    confusion = card.confusion
    yield Table(
        ["Gold ↓ verdict →", *confusion.labels],
        [[label, *row] for label, row in zip(confusion.labels, confusion.counts, strict=True)],
    )
    if by:
        yield Heading(f"By {', '.join(by)}")
        yield Table(
            [*by, *names[:2], *names[4:]],
            [
                [*(NO_VALUE if value is None else value for value in key.values()), *row[:2], *row[4:]]
                for key, [one] in report.rows
                for row in [_figures(one)]
            ],
        )


def _beside_people(field: Field) -> Iterator[Block]:
    yield Heading("Beside people")
    yield from _drawn(trade_off_plot(field))
    yield from (exhibits.ABOUT_PEOPLE, exhibits.people_table(field))
    if field.pairs:
        yield from (Heading("Pairs"), exhibits.ABOUT_PAIRS, exhibits.pairs_table(field))


def _scores(scored: Scores) -> Iterator[Block]:
    yield Heading("Scores")
    yield f"Area under the ROC curve: {describe(scored.area, digits=3)}. {exhibits.ABOUT_AREA}"
    yield from _drawn(roc_plot(scored))
    if scored.cuts:
        yield exhibits.cuts_table(scored)
    yield from _drawn(reliability_plot(scored))
    if scored.bands:
        yield exhibits.bands_table(scored)
    if not scored.probabilities:
        yield exhibits.NOT_PROBABILITIES


def _differences(result: JudgeResult) -> Iterator[Block]:
    listed = result.differences[:MOST_LISTED]
    if listed:
        yield Heading("Where judge and gold differ")
        yield f"{len(listed):,} of {counted(len(result.differences), 'item')}, misses first."
        yield Table(
            ["Id", "Kind", "Gold", "Verdict", "Resolution"],
            [(d.id, d.mistake.replace("_", " "), d.gold, d.verdict, d.resolution) for d in listed],
        )


def _drawn(plot: Plot | None) -> list[Block]:
    return [plot] if plot else []
