"""The progress of a long command."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from annotation.cli.printing import (
    printable,
    tell,
)
from annotation.core.progress import Progress

SECONDS_BETWEEN_LINES = 10


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then."""
    if sys.stderr.isatty():
        from rich import progress as bars
        from rich.console import Console

        columns = (
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeRemainingColumn(),
        )
        with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda stage, fraction: bar.update(task, description=printable(stage), completed=fraction)
        return
    last = time.monotonic()

    def line(stage: str, fraction: float) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            tell(stage)

    yield line
