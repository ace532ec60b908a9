"""new, projects, status, settings."""

import shlex
from dataclasses import asdict
from typing import Annotated

import typer

from annotation.cli.chosen import owner
from annotation.cli.options import (
    AsJson,
    ProjectName,
)
from annotation.cli.printing import (
    print_json,
    print_table,
    say,
    warn,
)
from annotation.core.errors import BadInput
from annotation.core.people import checked_name
from annotation.core.project import Rule, Settings

app = typer.Typer()


@app.command()
def new(
    project: ProjectName,
    rubric: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Built in, or a YAML file. Default: response-safety."),
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(metavar="A,B,C", help="A one-question rubric; the first label is the positive one."),
    ] = None,
    overlap: Annotated[int, typer.Option(help="How many people label each item.")] = Settings.overlap,
    rule: Annotated[Rule, typer.Option(help="When labels make gold without an adjudicator.")] = Settings.rule,
    as_json: AsJson = False,
) -> None:
    """Start a project."""
    from annotation.workflows import projects, rubrics

    if rubric is not None and labels is not None:
        raise BadInput("Give --rubric or --labels, not both.")
    if labels is not None:
        questions = rubrics.rubric_from_labels(labels.split(","))
    else:
        questions = rubrics.load(rubric or rubrics.BUILT_IN[0])
    # Checked before the workspace is opened, so that a mistake leaves no file behind.
    name, settings = checked_name(project, "project"), Settings(overlap=overlap, rule=rule)
    projects.create(owner(create=True), name, questions, settings)
    if as_json:
        print_json(
            {"name": name, "rubric": questions.name, "labels": questions.main.label_ids, "overlap": overlap}
        )
    else:
        say(f"Started {name}, with overlap {overlap} and the labels {', '.join(questions.main.label_ids)}.")
        say(f"Next: goldlabel import {shlex.quote(name)} FILE")


@app.command("projects")
def list_projects(
    archived: Annotated[bool, typer.Option("--archived", help="The archived ones instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the projects."""
    from annotation.workflows import projects

    actor = owner()
    rows = [
        {"name": seat.project.name, "rubric": seat.project.rubric.name}
        | asdict(projects.status(actor, seat.project.name))
        for seat in projects.seats(actor)
        if seat.project.archived == archived
    ]
    if as_json:
        print_json({"projects": rows})
    elif rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        say(
            "No project is archived."
            if archived
            else "There is no open project. Start one with: goldlabel new PROJECT"
        )


@app.command()
def status(project: ProjectName, as_json: AsJson = False) -> None:
    """Show how far a project is."""
    from annotation.workflows import projects
    from annotation.workflows.figures import sample_progress
    from annotation.workflows.labelling import staffing

    counts = asdict(projects.status(owner(), project))
    stuck = staffing.stuck(owner(), project)
    sample = sample_progress.progress(owner(), project)
    if as_json:
        print_json(counts | {"stuck": stuck} | ({"sample": sample} if sample else {}))
        return
    print_table(list(counts), [list(counts.values())])
    if sample:
        say(sample.summary())
    if stuck:
        warn([f"Items that want more labels than there are annotators left: {stuck:,}. Invite somebody."])


@app.command()
def settings(
    project: ProjectName,
    overlap: Annotated[int | None, typer.Option(help="How many people label each item.")] = None,
    overlap_share: Annotated[
        float | None, typer.Option(help="The share of items that gets the overlap; the rest get one label.")
    ] = None,
    rule: Annotated[Rule | None, typer.Option(help="When labels make gold without an adjudicator.")] = None,
    tie_break: Annotated[
        bool | None, typer.Option(help="Ask one more person where the rule is not met.")
    ] = None,
    self_adjudication: Annotated[
        bool | None, typer.Option(help="Let people settle items that they labelled.")
    ] = None,
    lease_minutes: Annotated[
        int | None, typer.Option(help="How long an idle person keeps their items.")
    ] = None,
    show_field: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD", help="Metadata that annotators see. Repeatable; '' for none."),
    ] = None,
    practice_items: Annotated[
        int | None, typer.Option(help="Settled items, with feedback, before real work.")
    ] = None,
    check_rate: Annotated[float | None, typer.Option(help="The share of hidden check items.")] = None,
    content_warning: Annotated[str | None, typer.Option(help="Shown before the first item.")] = None,
    blur_images: Annotated[bool | None, typer.Option(help="Blur images until they are revealed.")] = None,
    break_minutes: Annotated[
        int | None, typer.Option(help="Suggest a break after this long; 0 for never.")
    ] = None,
    category_field: Annotated[
        str | None, typer.Option(metavar="FIELD", help="The field whose values people may opt out of.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a project's settings, or change those given."""
    from annotation.workflows import projects

    given = {
        "overlap": overlap,
        "overlap_share": overlap_share,
        "rule": rule,
        "tie_break": tie_break,
        "self_adjudication": self_adjudication,
        "lease_minutes": lease_minutes,
        "show_fields": tuple(filter(None, show_field)) if show_field else None,
        "practice_items": practice_items,
        "check_rate": check_rate,
        "content_warning": content_warning,
        "blur_images": blur_images,
        "break_minutes": break_minutes,
        "category_field": category_field,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    now = (
        projects.change_settings(owner(), project, **changes)
        if changes
        else projects.get(owner(), project).settings
    )
    if as_json:
        print_json(now)
    else:
        shown = asdict(now) | {"show_fields": ", ".join(now.show_fields)}
        print_table(["setting", "value"], [(name.replace("_", "-"), value) for name, value in shown.items()])
