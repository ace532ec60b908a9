"""An archived project has no labelling screen to send what is left in a browser's outbox, so this does."""

from annotation.workflows.keeping import archiving
from pages.parts.component import mount
from pages.parts.context import Context
from pages.server.site import site


def send_late_answers(context: Context, asked_for: str | None = None) -> None:
    """The screen of an open project that was asked for sends the whole outbox itself."""
    projects = archiving.archived_projects(context.actor)
    if projects and asked_for in (None, *projects):
        person = {"key": site().person_key(context.person.id)}
        mount({"mode": "late", "projects": projects, "person": person}, "late-answers")
