"""quality, set-aside, opt-out."""

from typing import Annotated

import typer

from annotation.cli.chosen import owner
from annotation.cli.options import (
    AsJson,
    PersonName,
    ProjectName,
)
from annotation.cli.printing import (
    print_json,
    print_table,
    say,
)
from annotation.core.figure import describe
from annotation.core.wording import counted

app = typer.Typer()


@app.command()
def quality(project: ProjectName, as_json: AsJson = False) -> None:
    """Show each person's pace, agreement and accuracy on checks."""
    from annotation.workflows.figures import quality as workflow

    rows = workflow.quality(owner(), project)
    if as_json:
        print_json({"people": rows})
        return
    print_table(
        [
            "person",
            "labels",
            "median seconds",
            "agrees with the others",
            "right on checks",
            "right in practice",
            "set aside",
        ],
        [
            (
                row.name,
                row.labels,
                describe(row.seconds_per_label, digits=1),
                *(describe(rate, percent=True) for rate in (row.agreement, row.checks, row.practice)),
                row.set_aside,
            )
            for row in rows
        ],
    )


@app.command("set-aside")
def set_aside(
    project: ProjectName,
    name: PersonName,
    undo: Annotated[bool, typer.Option("--undo", help="Let their labels count again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Leave a person's labels out of gold and agreement."""
    from annotation.workflows.labelling import setting_aside

    items = setting_aside.set_aside(owner(), project, name, not undo)
    if as_json:
        print_json({"name": name, "set_aside": not undo, "items": items})
    else:
        say(f"The labels of {name} on {counted(items, 'item')} {'count again' if undo else 'are set aside'}.")


@app.command("opt-out")
def opt_out(
    project: ProjectName,
    name: PersonName,
    categories: Annotated[list[str] | None, typer.Argument(metavar="CATEGORY", show_default=False)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Opt out of nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or set the categories that a person is never served."""
    from annotation.workflows.labelling import personal

    actor = owner(name)
    now = (
        personal.opt_out(actor, project, categories or [])
        if categories or clear
        else personal.categories(actor, project)
    )
    if as_json:
        print_json(now)
    else:
        print_table(["category", "opted out"], [(one, one in now.opted_out) for one in now.categories])
