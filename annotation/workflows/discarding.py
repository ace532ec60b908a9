"""Removing, in short transactions, what long work left that was killed, failed or is undone."""

import time
from collections.abc import Callable

from annotation.workflows.catching_up import catch_up
from db import imports, releases, staged
from db.connection import Db, Workspace

_TURN_SECONDS = 0.04


def discard_unfinished(workspace: Workspace) -> None:
    """The caller holds the bulk turn."""
    catch_up(workspace)
    _discard(workspace, releases.discard_some, staged.discard_some, imports.discard_some)


def clear_the_stage(workspace: Workspace) -> None:
    """The same for staged changes alone. A killed import's rows stay hidden: removing them may take long."""
    catch_up(workspace)
    with workspace.read() as db:
        is_clear = not staged.has_any(db)
    if not is_clear:
        _discard(workspace, staged.discard_some)


def _discard(workspace: Workspace, *steps: Callable[[Db], bool]) -> None:
    more = True
    while more:
        with workspace.write_in_turn() as db:
            deadline = time.monotonic() + _TURN_SECONDS
            while more and time.monotonic() < deadline:
                more = any(step(db) for step in steps)
