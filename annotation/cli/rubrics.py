"""rubric list, show, draft, revise, resend."""

from pathlib import Path
from typing import Annotated

import typer

from annotation.cli.chosen import chosen, owner
from annotation.cli.options import (
    AsJson,
    ProjectName,
)
from annotation.cli.printing import (
    print_json,
    print_table,
    say,
)
from annotation.core.wording import counted

app = typer.Typer(help="See and revise rubrics.", no_args_is_help=True)


@app.command("list")
def list_rubrics(as_json: AsJson = False) -> None:
    """List the built-in rubrics."""
    from annotation.workflows import rubrics

    built_in = [rubrics.built_in_rubric(name) for name in rubrics.BUILT_IN]
    if as_json:
        print_json({"rubrics": built_in})
    else:
        print_table(
            ["rubric", "positive", "labels"],
            [(r.name, r.positive, ", ".join(r.main.label_ids)) for r in built_in],
        )


@app.command()
def show(name: Annotated[str, typer.Argument(metavar="PROJECT|NAME")], as_json: AsJson = False) -> None:
    """Print a project's rubric, or a built-in one, as YAML to edit."""
    from annotation.workflows import projects, rubrics

    is_project = chosen.resolved().exists() and any(
        seat.project.name == name for seat in projects.seats(owner())
    )
    if name in rubrics.BUILT_IN and not is_project:
        rubric = rubrics.built_in_rubric(name)
    else:
        rubric = projects.get(owner(), name).rubric
    if as_json:
        print_json(rubric)
    else:
        say(rubrics.rubric_yaml(rubric).rstrip("\n"))


@app.command()
def draft(file: Annotated[Path, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Draft a rubric from a Label Studio export, as YAML to edit."""
    from annotation.workflows import rubrics

    rubric = rubrics.draft(file)
    if as_json:
        print_json(rubric)
    else:
        say("# Check the main question (the first) and `positive`. Add the labels that nobody chose.")
        say(rubrics.rubric_yaml(rubric).rstrip("\n"))


@app.command()
def revise(
    project: ProjectName, file: Annotated[str, typer.Argument(metavar="FILE")], as_json: AsJson = False
) -> None:
    """Make a YAML file the next version of a project's rubric."""
    from annotation.workflows import rubrics

    version = rubrics.revise(owner(), project, rubrics.load(file))
    outdated = rubrics.outdated(owner(), project)
    if as_json:
        print_json({"rubric_version": version, "outdated": outdated})
        return
    say(f"The rubric is at version {version}.")
    if outdated:
        say(f"Labelled under an older one: {counted(outdated, 'item')}.")
        say("`goldlabel rubric resend` sends them out again.")


@app.command()
def resend(
    project: ProjectName,
    label: Annotated[
        list[str] | None,
        typer.Option(
            "--label", metavar="LABEL", help="Only items that somebody gave this label. Repeatable."
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    as_json: AsJson = False,
) -> None:
    """Send out again the items labelled under an older version."""
    from annotation.workflows import rubrics

    count = (rubrics.outdated if dry_run else rubrics.resend)(owner(), project, label or [])
    if as_json:
        print_json({"items": count})
    else:
        say(f"{'Would send' if dry_run else 'Sent'} out again: {counted(count, 'item')}.")
