"""backup, restore, doctor, compact."""

from pathlib import Path
from typing import Annotated

import typer

from annotation.cli.chosen import chosen, owner
from annotation.cli.options import (
    AsJson,
)
from annotation.cli.printing import (
    print_json,
    say,
    warn,
)

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Copy the workspace consistently, even while it is served."""
    from annotation.workflows.keeping.backups import back_up

    back_up(owner(), file)
    if as_json:
        print_json({"path": str(file)})
    else:
        say(f"Copied the workspace to {file}.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Check a backup and put it in the workspace's place. What was there is kept beside it."""
    from annotation.workflows.keeping import restoring

    restored = restoring.restore(file, chosen.resolved())
    if as_json:
        print_json(restored)
        return
    say(f"Restored {restored.path} from {file}.")
    if restored.kept_as:
        say(f"What was there is kept as {restored.kept_as}.")
    warn(restored.warnings)


@app.command()
def compact(as_json: AsJson = False) -> None:
    """Give back the space of deleted projects. It writes the file anew, so stop the server first."""
    from annotation.workflows.keeping import deleting

    actor = owner()
    before = actor.workspace.path.stat().st_size
    deleting.compact(actor)
    after = actor.workspace.path.stat().st_size
    if as_json:
        print_json({"bytes_before": before, "bytes_after": after})
    else:
        say(f"The workspace took {before / 1e6:,.1f} MB, and now takes {after / 1e6:,.1f} MB.")


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the workspace. Exits 1 on damage, or if an item's state does not follow from its labels."""
    from annotation.workflows.keeping.deleting import unfinished
    from annotation.workflows.workspace import examine

    faults = examine(owner())
    for name in [] if faults else unfinished(chosen.workspace()):
        warn([f"Rows of the deleted project {name!r} are still there. Run `goldlabel delete` on it again."])
    if as_json:
        print_json({"ok": not faults, "faults": faults})
    else:
        say("\n".join(faults) or "The workspace is sound.")
    raise typer.Exit(1 if faults else 0)
