"""The gold set: its items, and exports."""

from math import ceil
from typing import get_args

import streamlit as st

from annotation.core.gold import State
from annotation.core.wording import counted
from annotation.workflows import browsing, projects
from annotation.workflows.exports.exporting import What
from pages.parts.context import Context
from pages.parts.exports import export_button
from pages.parts.figures import state_bar
from pages.parts.frame import empty, heading
from pages.parts.items import item_list, show_item

_UNCLEAR = "Guideline unclear"
_FILTERS = {
    "Gold": [State.AGREED, State.ADJUDICATED],
    **{state.capitalize(): [state] for state in (State.ADJUDICATED, State.DISPUTED, State.PENDING)},
    _UNCLEAR: list(State),
    "All": list(State),
}


def gold(context: Context) -> None:
    heading(context, "Gold", "Items on which people agreed, or which an adjudicator settled.")
    status = projects.status(context.actor, context.name)
    if not status.items:
        empty(context, "This project has no items yet.", "import", "Import a file")
        return
    progress, download = st.columns(2, gap="medium")
    with progress, st.container(border=True, height="stretch"):
        st.markdown(f"**{status.gold:,}** of {counted(status.items, 'item is', 'items are')} gold")
        state_bar(status)
    with download, st.container(border=True, height="stretch", vertical_alignment="center"):
        _download(context, has_gold=status.gold > 0)
    _browse(context)


def _download(context: Context, *, has_gold: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        what = st.selectbox("Export", get_args(What), format_func=str.capitalize, width=130)
        download = export_button(context, what, disabled=what == "gold" and not has_gold)
    download.outcome()


def _browse(context: Context) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        chosen = st.segmented_control(
            "Show", list(_FILTERS), default="Gold", required=True, label_visibility="collapsed"
        )

        def find() -> None:
            st.session_state["wanted-item"], st.session_state["find-item"] = st.session_state["find-item"], ""

        st.text_input(
            "Open an item by its id",
            key="find-item",
            on_change=find,
            placeholder="Open an item by its id",
            label_visibility="collapsed",
            width=260,
        )
    page_key = context.key(f"page-{chosen}")
    page = st.session_state.get(page_key, 1)
    listing = browsing.list_items(
        context.actor,
        context.name,
        _FILTERS[chosen],
        unclear=chosen == _UNCLEAR,
        offset=(page - 1) * browsing.PAGE,
    )
    item_list(context, f"items-{chosen}-{page}", listing)
    if listing.total > browsing.PAGE:
        st.pagination(ceil(listing.total / browsing.PAGE), key=page_key)
    if wanted := st.session_state.pop("wanted-item", ""):
        show_item(context, wanted)
