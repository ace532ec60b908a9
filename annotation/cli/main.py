"""The commands, gathered. Each imports its workflow late, so that the command starts fast."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from typer.main import get_command_name

from annotation import VERSION
from annotation.cli.chosen import chosen
from annotation.cli.printing import (
    say,
    tell,
)
from annotation.cli.repeats import refuse_repeats
from annotation.core.errors import GoldlabelError

BAD_INPUT = 2
# The modules of this package that have an `app`, in the order of the help.
_MODULES = (
    "serving",
    "projects",
    "files",
    "labelling",
    "agreement",
    "estimates",
    "quality",
    "workspace",
    "audit",
    "retiring",
    "stimuli",
    "groups",
)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"goldlabel {VERSION}")
        raise typer.Exit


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


def gathered(wanted: str | None = None) -> typer.Typer:
    """All commands, or those up to the one wanted: loading the rest takes longer than `status` does."""
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(options)
    for module in _MODULES:
        group: typer.Typer = import_module(f"{__package__}.{module}").app
        app.add_typer(group)
        commands = group.registered_commands
        if wanted in [
            one.name or get_command_name(one.callback.__name__) for one in commands if one.callback
        ]:
            break
    refuse_repeats(app)
    return app


def _command_in(arguments: list[str]) -> str | None:
    return next(iter(arguments[2:] if arguments[:1] == ["--db"] else arguments), None)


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
        arguments = _workspace_first(arguments)
        gathered(_command_in(arguments))(arguments, prog_name="goldlabel")
    except GoldlabelError as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    finally:
        chosen.close()
