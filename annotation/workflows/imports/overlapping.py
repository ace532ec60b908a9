"""Lets SQLite store one batch on a second core while Python makes the next."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

# The storing thread needs the interpreter between statements, and would wait 5 ms for it each time.
_SWITCH_SECONDS = 0.0001


class Overlap:
    """One step at a time. A step's error is raised by the next call."""

    def __init__(self, thread: ThreadPoolExecutor) -> None:
        self._thread = thread
        self._running: Future[None] | None = None

    def begin(self, step: Callable[[], None]) -> None:
        self.finish()
        self._running = self._thread.submit(step)

    def finish(self) -> None:
        running, self._running = self._running, None
        if running:
            running.result()


@contextmanager
def overlapping() -> Iterator[Overlap]:
    """However the block ends, no step runs after it."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with ThreadPoolExecutor(1) as thread:
            overlap = Overlap(thread)
            yield overlap
            overlap.finish()
    finally:
        sys.setswitchinterval(usual)
