"""Opening and checking a workspace."""

import os
from pathlib import Path

from annotation.core.errors import shorten
from annotation.core.gold import derive
from annotation.workflows.access import Actor, require_admin
from annotation.workflows.catching_up import caught_up
from db import files, items, labels, projects, releases, soundness, states
from db.connection import Workspace
from db.files import open_workspace
from db.restoring import mark_as_served

__all__ = ["Workspace", "default_path", "examine", "identity", "is_demo", "mark_as_served", "open_workspace"]

PATH_VARIABLE = "GOLDLABEL_DB"


def default_path() -> Path:
    return Path(os.environ.get(PATH_VARIABLE) or "goldlabel.db")


def identity(workspace: Workspace) -> str:
    """Random, and no secret: it keeps apart the cookies and outboxes of workspaces on one host."""
    with workspace.read() as db:
        return files.identity(db)


def is_demo(workspace: Workspace) -> bool:
    with workspace.read() as db:
        return files.is_demo(db)


def examine(actor: Actor) -> list[str]:
    """All that is wrong with the file, and each stored state that differs from one derived afresh."""
    from annotation.workflows.exports.verifying import check_stored

    with caught_up(actor.workspace, actor.workspace.read) as db:
        require_admin(db, actor)
        if faults := soundness.faults(db):
            return faults
        for project in projects.every_project(db):
            for pks in items.batches(items.all_pks(db, project.id)):
                stored = states.of_items(db, pks)
                histories = labels.histories(db, project.id, pks)
                wrong = [pk for pk in pks if derive(histories[pk], project) != stored[pk]]
                faults += [
                    f"The state of {shorten(row.id)!r} in {project.name!r} does not follow from its labels"
                    for row in items.by_pks(db, wrong)
                ]
            faults += [
                f"The release {release.name!r} of {project.name!r} no longer has its hash"
                for release in releases.of_project(db, project.id)
                if not check_stored(db, release).ok
            ]
        return faults
