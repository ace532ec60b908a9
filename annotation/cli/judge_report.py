"""judge report."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from annotation.cli.chosen import owner
from annotation.cli.options import (
    AllGold,
    AsJson,
    ByFields,
    JudgeNames,
    Positive,
    ProjectName,
    ReleaseName,
    SplitName,
)
from annotation.cli.printing import (
    name_the_release,
    print_json,
    print_table,
    say,
    warn,
)
from annotation.core.errors import shorten
from annotation.core.figure import describe
from annotation.core.wording import counted

if TYPE_CHECKING:
    from annotation.workflows.judge_checks.judge_report import JudgeResult, Scorecard

app = typer.Typer()


@app.command()
def report(
    project: ProjectName,
    judge: JudgeNames = None,
    positive: Positive = None,
    by: ByFields = None,
    release: ReleaseName = None,
    split: SplitName = None,
    limit: Annotated[int, typer.Option(min=0, help="How many differing items to list; --json has all.")] = 10,
    all_gold: AllGold = False,
    as_json: AsJson = False,
) -> None:
    """Show how often each judge misses, or raises a false alarm."""
    from annotation.workflows.judge_checks.judge_report import judge_report

    result = judge_report(
        owner(), project, judge or [], positive, by or [], release, split, all_gold=all_gold
    )
    name_the_release(release, result.release)
    warn(result.warnings)
    if as_json:
        judges = [
            asdict(j.overall) | {"adjudicated": j.adjudicated, "differences": j.differences}
            for j in result.judges
        ]
        rows = {"rows": [{"by": key, "judges": cards} for key, cards in result.rows]} if by else {}
        about = {key: value for key, value in vars(result).items() if key not in ("judges", "rows")}
        print_json({"judges": judges} | about | rows)
        return
    positives = ", ".join(result.positive_labels)
    if result.release:
        say(f"Release {result.release}, {f'{split} split' if split else 'both splits'}.")
    say(f"{counted(result.gold, 'gold item')}. Positive: {result.positive} ({positives}).")
    if result.sample:
        say(result.sample.summary())
    say("Intervals are 95%; kappa's is approximate.")
    for one in result.judges:
        _print_judge(one, limit)
    if by:
        say()
        print_table(
            [*by, "judge", "miss rate", "false-alarm rate", "invalid"],
            [
                [*key.values(), card.name, *_figures(card)[:2], card.invalid]
                for key, cards in result.rows
                for card in cards
            ],
        )


def _figures(card: "Scorecard") -> list[str]:
    rates = (card.miss_rate, card.false_alarm_rate, card.accuracy)
    return [*(describe(rate, percent=True) for rate in rates), describe(card.kappa, digits=4)]


def _print_judge(result: "JudgeResult", limit: int) -> None:
    card, hard = result.overall, result.adjudicated
    say(f"\n{card.name} {card.headline()}\n")
    names = ["miss rate", "false-alarm rate", "accuracy", "kappa", "invalid verdicts", "no verdict"]
    columns = ([*_figures(one), one.invalid, one.missing] for one in (card, hard))
    print_table(["", "gold", "adjudicated items only"], zip(names, *columns, strict=True))
    say()
    labels = card.confusion.labels
    print_table(
        ["gold \\ verdict", *labels],
        [[a, *row] for a, row in zip(labels, card.confusion.counts, strict=True)],
    )
    if listed := result.differences[:limit]:
        say(f"\nWhere judge and gold differ ({len(listed)} of {len(result.differences):,})")
        print_table(
            ["id", "kind", "gold", "verdict", "resolution"],
            [
                (d.id, d.mistake, d.gold, d.verdict or repr(shorten(d.raw or "")), d.resolution)
                for d in listed
            ],
        )
