"""backup, doctor."""

from pathlib import Path
from typing import Annotated

import typer

from annotation.cli.common import AsJson, owner, print_json, say

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Write a consistent copy of the workspace, even while it is served."""
    from annotation.workflows.workspace import back_up

    back_up(owner(), file)
    if as_json:
        print_json({"path": str(file)})
    else:
        say(f"Copied the workspace to {file}.")


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the file, and that every item's state follows from its labels."""
    from annotation.workflows.workspace import examine

    faults = examine(owner())
    if as_json:
        print_json({"ok": not faults, "faults": faults})
    else:
        say("\n".join(faults) or "The workspace is sound.")
    raise typer.Exit(1 if faults else 0)
