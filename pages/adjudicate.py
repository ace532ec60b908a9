"""The adjudicator's screen."""

from pages.parts.context import Context


def adjudicate(context: Context) -> None:
    context.mount("adjudicate", "adjudicate")
