"""items, show, label, adjudicate."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from annotation.cli.chosen import owner
from annotation.cli.options import (
    AsJson,
    ProjectName,
    pairs,
)
from annotation.cli.printing import (
    print_json,
    print_table,
    say,
)
from annotation.core.answers import Answers, answers_text
from annotation.core.errors import BadInput, shorten
from annotation.core.gold import State
from annotation.core.label import Task

if TYPE_CHECKING:
    from annotation.workflows.browsing import Listing

app = typer.Typer()
ItemId = Annotated[str | None, typer.Argument(metavar="ID", show_default=False)]
LabelName = Annotated[str | None, typer.Argument(metavar="LABEL", show_default=False)]
As = Annotated[
    str | None, typer.Option("--as", metavar="NAME", help="Who answers, with that person's rights.")
]
Further = Annotated[
    list[str] | None, typer.Option("--answer", metavar="QUESTION=ANSWER", help="For a further question.")
]


@app.command()
def items(
    project: ProjectName,
    state: Annotated[list[State] | None, typer.Option(help="Only items in this state. Repeatable.")] = None,
    unclear: Annotated[
        bool, typer.Option("--unclear", help="Only where the guideline was marked unclear.")
    ] = False,
    offset: Annotated[int, typer.Option(min=0, help="How many to pass over.")] = 0,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 200,
    as_json: AsJson = False,
) -> None:
    """List items, such as the disputed ones."""
    from annotation.workflows.browsing import list_items

    print_listing(
        list_items(owner(), project, state or list(State), unclear=unclear, offset=offset, limit=limit),
        as_json,
    )


@app.command()
def show(
    project: ProjectName, item_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False
) -> None:
    """Show an item with its votes, verdicts and history."""
    from annotation.cli.terminal import print_card
    from annotation.workflows.browsing import detail

    item = detail(owner(), project, item_id)
    if as_json:
        print_json(item)
        return
    say(f"{item.id}: {item.state}" + (f", {item.label or item.why}" if item.label or item.why else ""))
    print_card(item.card)
    if item.verdicts:
        say()
        print_table(["judge", "verdict", "score"], [(v.judge, v.shown, v.score) for v in item.verdicts])
    if item.history:
        say()
        print_table(
            ["history", "by", "answers", "note", "rubric version", "imported", "counts"],
            [
                (e.what, e.by, answers_text(e.answers), e.note, e.rubric_version, e.imported, e.counts)
                for e in item.history
            ],
        )


@app.command()
def label(
    project: ProjectName,
    acting_as: Annotated[str, typer.Option("--as", metavar="NAME", help="Who labels.")],
    item_id: ItemId = None,
    chosen: LabelName = None,
    answer: Further = None,
    note: Annotated[str, typer.Option(help="Shown to the adjudicator.")] = "",
    flag: Annotated[
        bool, typer.Option("--flag", help="Send it to an adjudicator, with or without a label.")
    ] = False,
) -> None:
    """Label in the terminal, a key a label. With ID and LABEL, store that one label."""
    _answer(Task.LABEL, project, acting_as, item_id, chosen, answer, note=note, flagged=flag)


@app.command()
def adjudicate(
    project: ProjectName,
    item_id: ItemId = None,
    chosen: LabelName = None,
    acting_as: As = None,
    answer: Further = None,
    reason: Annotated[str, typer.Option(help="Why it is settled so.")] = "",
    unclear: Annotated[bool, typer.Option("--unclear", help="The guideline is unclear here.")] = False,
    pin: Annotated[bool, typer.Option("--pin", help="Show it to annotators as an example.")] = False,
) -> None:
    """Settle disputes in the terminal. With ID and LABEL, settle that one item."""
    _answer(
        Task.ADJUDICATE, project, acting_as, item_id, chosen, answer, note=reason, unclear=unclear, pin=pin
    )


def print_listing(listing: "Listing", as_json: bool) -> None:
    if as_json:
        print_json(listing)
        return
    rows = [
        (one.id, one.state, one.label or one.why, one.labels, shorten(one.prompt)) for one in listing.items
    ]
    print_table(["id", "state", "gold, or why disputed", "labels", "prompt"], rows)
    say(f"{len(rows):,} of {listing.total:,}")


def _answer(
    task: Task,
    project: str,
    acting_as: str | None,
    item_id: str | None,
    chosen: str | None,
    further: list[str] | None,
    **marks: Any,
) -> None:
    from annotation.cli.terminal import TerminalSession, typed_answer
    from annotation.workflows import projects
    from annotation.workflows.labelling.answering import Submission, answer_by_id

    actor = owner(acting_as)
    if item_id is None:
        if further or any(marks.values()):
            raise BadInput("These options are for one item. Give its ID and a LABEL too.")
        TerminalSession(actor, project, task).run()
        return
    rubric = projects.get(actor, project).rubric
    answers: Answers = {rubric.main.id: chosen}
    for question, text in pairs("--answer", further, "QUESTION=ANSWER").items():
        answers[question] = typed_answer(rubric.question(question), text)
    answer_by_id(actor, project, item_id, Submission(task, answers=answers, **marks))
    say(f"Saved for {item_id}.")
