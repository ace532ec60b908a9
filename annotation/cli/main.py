"""The commands, gathered. Each imports its workflow late, so that the command starts fast."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from annotation import VERSION
from annotation.cli import (
    agreement,
    estimates,
    files,
    judge_checks,
    judge_running,
    judges,
    labelling,
    projects,
    quality,
    releases,
    results,
    rubrics,
    serving,
    stimuli,
    users,
    workspace,
)
from annotation.cli.common import chosen, say, tell
from annotation.core.errors import GoldlabelError

BAD_INPUT = 2

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for group in (serving, projects, files, labelling, agreement, estimates, quality, workspace):
    app.add_typer(group.app)
app.add_typer(stimuli.app)
app.add_typer(releases.commands)
app.add_typer(releases.app, name="releases")
judges.app.add_typer(judge_checks.app)
judges.app.add_typer(judge_running.app)
app.add_typer(judges.app, name="judge")
app.add_typer(results.app)
app.add_typer(results.studies, name="study")
app.add_typer(rubrics.app, name="rubric")
app.add_typer(users.app, name="user")


def _print_version(asked: bool) -> None:
    if asked:
        say(f"goldlabel {VERSION}")
        raise typer.Exit


@app.callback()
def options(
    db: Annotated[
        Path | None, typer.Option(help="The workspace. Default: $GOLDLABEL_DB, else goldlabel.db.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Label model responses blind, settle disputes, and check an LLM judge against the gold labels."""
    chosen.path = db


def _workspace_first(arguments: list[str]) -> list[str]:
    """`--db` belongs before the command, but people add it at the end."""
    if len(arguments) > 2 and arguments[-2] == "--db":
        return arguments[-2:] + arguments[:-2]
    return arguments


def run(arguments: list[str] | None = None) -> None:
    """The one place where the command turns an error into a message."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if any(argument != argument.encode(errors="replace").decode() for argument in arguments):
            raise GoldlabelError(
                "An argument is not valid UTF-8. Check the terminal's encoding, or rename the file."
            )
        app(_workspace_first(arguments), prog_name="goldlabel")
    except GoldlabelError as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    finally:
        chosen.close()
