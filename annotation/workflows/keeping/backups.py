"""Copying the workspace, also while it is served."""

import time
from dataclasses import dataclass
from pathlib import Path

from annotation.core.wording import file_stamp
from annotation.workflows.access import Actor, require_admin
from annotation.workflows.keeping import audit
from db import files


@dataclass(frozen=True)
class Kept:
    name: str
    at: float
    size: int


def back_up(actor: Actor, target: Path) -> None:
    """For the command alone: it writes wherever it is told."""
    _require_admin(actor)
    files.back_up(actor.workspace, target)
    audit.record_copy(actor, "workspace.backup", file=target.name)


def keep_one(actor: Actor) -> Path:
    """A new backup in the folder beside the workspace."""
    place = folder(actor)
    with files.file_errors(place):
        place.mkdir(mode=0o700, exist_ok=True)
    target = files.unused_name(place / actor.workspace.path.stem, f"-{file_stamp(time.time())}", ".db")
    back_up(actor, target)
    return target


def kept(actor: Actor) -> list[Kept]:
    """Newest first."""
    found = ((path.name, path.stat()) for path in folder(actor).glob("*.db") if path.is_file())
    return sorted((Kept(name, stat.st_mtime, stat.st_size) for name, stat in found), key=lambda one: -one.at)


def folder(actor: Actor) -> Path:
    _require_admin(actor)
    return files.beside(actor.workspace.path.resolve(), ".backups")


def _require_admin(actor: Actor) -> None:
    with actor.workspace.read() as db:
        require_admin(db, actor)
