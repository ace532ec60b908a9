"""archive, unarchive, delete."""

import shlex
from dataclasses import asdict

import typer

from annotation.cli.chosen import owner
from annotation.cli.options import (
    AsJson,
    Confirm,
    ProjectName,
)
from annotation.cli.printing import (
    confirmation,
    print_json,
    say,
    tell,
    warn,
)
from annotation.core.errors import NotFound
from annotation.core.people import normal_name

app = typer.Typer()


@app.command()
def archive(project: ProjectName, as_json: AsJson = False) -> None:
    """Hide a project and stop work on it. Admins can still read and export it."""
    from annotation.workflows.keeping import archiving

    archiving.archive(owner(), project)
    if as_json:
        print_json({"project": project, "archived": True})
    else:
        say(f"Archived {project}. To take it up again: goldlabel unarchive {shlex.quote(project)}")


@app.command()
def unarchive(project: ProjectName, as_json: AsJson = False) -> None:
    """Take an archived project up again."""
    from annotation.workflows.keeping import archiving

    archiving.unarchive(owner(), project)
    if as_json:
        print_json({"project": project, "archived": False})
    else:
        say(f"{project} is open again.")


@app.command()
def delete(project: ProjectName, confirm: Confirm = None, as_json: AsJson = False) -> None:
    """Delete a project for good, with its labels and releases."""
    from annotation.workflows.keeping import deleting

    actor = owner()
    try:
        going = deleting.extent(actor, project)
    except NotFound:
        if normal_name(project) not in deleting.unfinished(actor.workspace):
            raise
        gone: dict[str, object] = {"project": project}
    else:
        gone = asdict(deleting.delete(actor, project, confirmation(confirm, going.warning(), "project")))
    tell(f"{project} is deleted. Removing its rows; if this is stopped, run the same command again.")
    warnings = deleting.remove_deleted(actor.workspace)
    if as_json:
        print_json(gone | {"warnings": warnings})
    else:
        say(f"Removed {project}.")
        warn(warnings)
