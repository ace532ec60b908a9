"""Who changed what in a project."""

from pages.parts.context import Context
from pages.parts.frame import heading
from pages.parts.trail import trail_table


def audit(context: Context) -> None:
    heading(context, "Audit trail", "Who changed what in this project, and when. The newest comes first.")
    trail_table(context, context.name)
