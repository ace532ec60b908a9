"""audit."""

from datetime import UTC, datetime
from typing import Annotated, Literal

import typer

from annotation.cli.chosen import owner
from annotation.cli.options import (
    AsJson,
)
from annotation.cli.printing import (
    print_json,
    print_table,
    say,
    tell,
)
from annotation.core.wording import moment

app = typer.Typer()


@app.command()
def audit(
    project: Annotated[
        str | None, typer.Argument(metavar="PROJECT", help="Default: the whole workspace.")
    ] = None,
    what: Annotated[
        Literal["changes", "labels", "adjudications"] | None,
        typer.Option(help="Default: changes, or with --item both kinds of answer."),
    ] = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="By them, or about them.")] = None,
    item: Annotated[str | None, typer.Option(metavar="ID", help="The answers on one item.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as import.undo, or import for all.")] = None,
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M"], help="In UTC.")
    ] = None,
    before: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=2**62, help="For the next page.")
    ] = None,
    limit: Annotated[int, typer.Option(help="How many entries.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who changed what, newest first."""
    from annotation.workflows.keeping import trail

    start = since.replace(tzinfo=UTC).timestamp() if since else None
    shown: trail.What = what or ("changes" if item is None else "history")
    page = trail.page(owner(), trail.Filter(project, shown, person, item, action, start, before, limit))
    if as_json:
        print_json(page)
    elif page.entries:
        rows = [
            (e.seq, moment(e.at), e.actor(), e.project, e.action, e.about, e.described())
            for e in page.entries
        ]
        print_table(
            ["seq", "when", "who", "project", "action", "about", "details"],
            [(str(seq), *rest) for seq, *rest in rows],
        )
        if page.next:
            tell(f"For older entries, add --before {page.next}")
    else:
        say("There is no such entry.")
