"""What the commands share: the workspace, options, and printing."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from annotation.core.errors import BadInput
from annotation.core.split import Split

if TYPE_CHECKING:
    from annotation.workflows.access import Owner
    from annotation.workflows.workspace import Workspace

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", show_default=False)]
AllGold = Annotated[
    bool, typer.Option("--all-gold", help="Disregard the sample: use every gold item, unweighted.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Confirm = Annotated[str | None, typer.Option(metavar="NAME", help="The name again, in place of being asked.")]
ByFields = Annotated[
    list[str] | None,
    typer.Option(
        "--by",
        metavar="FIELD",
        help="Also for each value of this field; a.b reaches a nested one.",
        callback=lambda fields: list(dict.fromkeys(fields or [])),
    ),
]
ReleaseName = Annotated[
    str | None, typer.Option("--release", metavar="NAME", help="Use this release, not today's gold.")
]
SplitName = Annotated[
    Split | None, typer.Option("--split", help="One side of the release; without --release, of the latest.")
]

# An item's text must not be able to move the cursor or retitle the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Chosen:
    """The workspace that `--db` names."""

    def __init__(self) -> None:
        self.path: Path | None = None
        self._open: Workspace | None = None

    def resolved(self) -> Path:
        from annotation.workflows.workspace import default_path

        return self.path or default_path()

    def workspace(self, *, create: bool = False) -> "Workspace":
        from annotation.workflows.workspace import open_workspace

        self._open = self._open or open_workspace(self.resolved(), create=create)
        return self._open

    def close(self) -> None:
        if self._open:
            self._open.close()
        self._open = None


chosen = Chosen()


def owner(acting_as: str | None = None, *, create: bool = False) -> "Owner":
    from annotation.workflows.access import Owner

    return Owner(chosen.workspace(create=create), acting_as)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    _write(_encodable(printable(text), sys.stdout.encoding))


def tell(text: str) -> None:
    """For progress, warnings and errors, which stay out of a pipe."""
    print(printable(text), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"Note: {warning}")


def confirmation(given: str | None, warning: str, whose: str) -> str:
    """The name as it is typed again, before something that cannot be undone."""
    tell(warning)
    if given is not None:
        return given
    tell(f"Type the {whose}'s name to confirm:")
    if typed := sys.stdin.readline():
        return typed
    raise BadInput(f"Nothing was changed. In a script, give the {whose}'s name again with --confirm NAME.")


def name_the_release(asked_for: str | None, used: str | None) -> None:
    if used and not asked_for:
        warn([f"--split without --release means the latest release, {used!r}."])


def print_json(document: object) -> None:
    _write(json.dumps(document, default=_fields, allow_nan=False, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns are never cut or wrapped, so that an id can be copied."""
    from rich.cells import cell_len

    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        say(
            "  ".join(
                text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)
            ).rstrip()
        )


def pairs(option: str, given: list[str] | None, form: str) -> dict[str, str]:
    """Repeated NAME=VALUE options."""
    found: dict[str, str] = {}
    for pair in given or []:
        name, equals, value = pair.partition("=")
        if not (name.strip() and equals):
            raise BadInput(f"{option} {pair}: write it as {option} {form}.")
        if found.setdefault(name.strip(), value) != value:
            raise BadInput(f"{option} gives {name!r} twice. Keep one.")
    return found


def _write(line: str) -> None:
    try:
        print(line, flush=True)
    except BrokenPipeError:
        # A reader such as `head` has gone. The exit status must still say how the command ended.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else printable(" ".join(str(value).splitlines()))


def _encodable(text: str, encoding: str | None) -> str:
    encoding = encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _fields(value: object) -> dict[str, Any]:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
