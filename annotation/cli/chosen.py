"""The workspace that `--db` names, and the command's user as its owner."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotation.workflows.access import Owner
    from annotation.workflows.workspace import Workspace


class Chosen:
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
