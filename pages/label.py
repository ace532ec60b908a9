"""The labelling screen."""

from pages.parts.context import Context


def label(context: Context) -> None:
    context.mount("label", "label")
