"""Removing, in short transactions, what an import or a release left that was killed, failed or is undone."""

import time

from annotation.workflows.catching_up import catch_up
from db import imports, releases, staged
from db.connection import Workspace

_TURN_SECONDS = 0.04


def discard_unfinished(workspace: Workspace) -> None:
    """The caller holds the bulk turn."""
    catch_up(workspace)
    more = True
    while more:
        with workspace.write_in_turn() as db:
            deadline = time.monotonic() + _TURN_SECONDS
            while more and time.monotonic() < deadline:
                more = releases.discard_some(db) or staged.discard_some(db) or imports.discard_some(db)
