"""How the commands that ask a model, `judge run` and `collect`, stop and end."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from annotation.cli.common import print_json, say, tell
from annotation.cli.progress import shown_progress
from annotation.core.progress import Progress

if TYPE_CHECKING:
    from annotation.core.collection import Collected
    from annotation.core.judge_run import Tally

REQUEST_FAILED = 1
INTERRUPTED = 130


@contextmanager
def resumable(kept: str) -> Iterator[Progress]:
    """Shows progress, and on Ctrl-C says what is kept."""
    try:
        with shown_progress() as progress:
            yield progress
    except KeyboardInterrupt:
        tell(f"Stopped. The {kept} so far are kept, and the same command goes on from there.")
        raise typer.Exit(INTERRUPTED) from None


def finish(tally: "Tally | Collected", as_json: bool) -> None:
    for line in tally.failure_lines():
        tell(line)
    if as_json:
        print_json(tally)
    else:
        say(tally.summary())
    if tally.failed:
        raise typer.Exit(REQUEST_FAILED)
