"""release, verify; releases list, card, diff."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from annotation.cli.chosen import chosen, owner
from annotation.cli.options import (
    AsJson,
    ProjectName,
    RealNames,
    ReleaseOrLatest,
)
from annotation.cli.printing import (
    print_json,
    print_table,
    say,
    warn,
)
from annotation.core.errors import BadInput
from annotation.core.records import Source
from annotation.core.wording import counted, moment

commands = typer.Typer()
app = typer.Typer(help="List releases, read their data cards, and compare two.", no_args_is_help=True)


@commands.command()
def release(
    project: ProjectName,
    name: Annotated[str | None, typer.Option(help="Default: v1, v2, …")] = None,
    test: Annotated[float, typer.Option(metavar="SHARE", help="The share of items in the test split.")] = 0.5,
    seed: Annotated[int, typer.Option(help="For the split; released items keep their side.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Freeze the gold set. A release has a hash, a dev/test split and a data card."""
    from annotation.workflows.exports.releasing import make_release

    made = make_release(owner(), project, name, test, seed)
    warn(made.warnings)
    new = made.release
    if as_json:
        print_json(asdict(new) | {"warnings": made.warnings})
    else:
        say(f"Released {new.name}: {counted(new.items, 'item')}, {new.dev:,} dev and {new.test:,} test.")
        say(f"SHA-256: {new.sha256}")


@commands.command()
def verify(
    target: Annotated[str, typer.Argument(metavar="PROJECT|FILE", show_default=False)],
    file: Annotated[Path | None, typer.Argument(metavar="FILE", show_default=False)] = None,
    release: Annotated[str | None, typer.Option(metavar="NAME", help="Default: every release.")] = None,
    sha256: Annotated[str | None, typer.Option(metavar="HASH", help="The hash that it must have.")] = None,
    as_json: AsJson = False,
) -> None:
    """Recompute the hash of a stored or exported release. Exits 1 on a mismatch."""
    from annotation.workflows.exports import verifying

    project: str | None = target
    if file is None and release is None and Path(target).exists():
        project, file = None, Path(target)
    if file:
        # Somebody who was sent a copy has no workspace.
        actor = owner() if project or (sha256 is None and chosen.resolved().exists()) else None
        checks = [verifying.verify_copy(actor, Source(file, str(file), None), project, release, sha256)]
    elif Path(target).suffix in (".jsonl", ".csv", ".xlsx", ".parquet", ".zip"):
        if Path(target).exists():
            raise BadInput(f"With --release, name the project too: goldlabel verify PROJECT {target}.")
        raise BadInput(f"There is no file {target}. Check its path.")
    else:
        checks = verifying.verify_stored(owner(), target, release, sha256)
    ok = all(check.ok for check in checks)
    if as_json:
        print_json({"ok": ok, "checks": checks})
    for check in [] if as_json else checks:
        say(f"{file}: {check.summary}" if file else check.summary)
        say(
            "\n".join(
                [
                    f"  {counted(check.items, 'item')}, SHA-256 {check.sha256}",
                    *(f"  {f}" for f in check.faults),
                ]
            )
        )
    raise typer.Exit(0 if ok else 1)


@app.command("list")
def list_releases(project: ProjectName, as_json: AsJson = False) -> None:
    """List a project's releases, oldest first."""
    from annotation.workflows.exports.releases import every_release

    found = every_release(owner(), project)
    if as_json:
        print_json({"releases": found})
    elif not found:
        say("There is no release yet. Make one with `goldlabel release PROJECT`.")
    else:
        print_table(
            ["name", "made", "items", "dev", "test", "rubric version", "SHA-256"],
            [
                (r.name, moment(r.created_at), r.items, r.dev, r.test, r.rubric_version, r.sha256)
                for r in found
            ],
        )


@app.command()
def card(
    project: ProjectName,
    release: ReleaseOrLatest = None,
    names: RealNames = False,
    as_json: AsJson = False,
) -> None:
    """Print a release's data card, in Markdown."""
    from annotation.workflows.exports import releases

    text = releases.card(owner(), project, release, names=names)
    if as_json:
        print_json({"card": text})
    else:
        say(text.rstrip("\n"))


@app.command()
def diff(
    project: ProjectName,
    old: Annotated[str, typer.Argument(metavar="OLD", show_default=False)],
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="Default: the latest.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many items to list; --json has all.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show what changed between two releases."""
    from annotation.workflows.exports.releases import compare

    result = compare(owner(), project, old, new)
    if as_json:
        print_json(result)
        return
    say(f"From {result.old.name} to {result.new.name}: {result.summary()}")
    changes = result.changes()
    if listed := changes[:limit]:
        say(f"\nChanges ({len(listed):,} of {len(changes):,})")
        print_table(
            ["id", "change", "split", "gold before", "gold after", "what differs"],
            [(c.id, kind, c.split, c.before, c.after, ", ".join(c.differs)) for kind, c in listed],
        )
