"""Choosing which gold a screen is about: today's, or a side of a release."""

import streamlit as st

from annotation.core.release import Release
from annotation.core.split import Split
from annotation.workflows.exports.releases import every_release
from pages.parts.context import Context


def choose_gold(context: Context) -> tuple[str | None, Split | None]:
    """Draws nothing while the project has no release."""
    known = {release.name: release for release in reversed(every_release(context.actor, context.name))}
    if not known:
        return None, None
    # No release has an empty name.
    name = st.selectbox(
        "Gold",
        ["", *known],
        format_func=lambda one: f"Release {one}" if one else "As it is today",
        key=context.key("gold"),
        width=200,
    )
    return (name, choose_split(known[name])) if name else (None, None)


def choose_split(release: Release) -> Split | None:
    side = st.selectbox(
        "Split",
        ["", *(side.value for side in Split if release.size(side))],
        format_func=lambda one: one.capitalize() or "Both",
        help="Tune a judge on dev, and measure it on test.",
        width=130,
    )
    return Split(side) if side else None
