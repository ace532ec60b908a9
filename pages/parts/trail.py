"""The audit trail with its filters, a page at a time."""

from dataclasses import replace

import streamlit as st

from annotation.core.wording import moment
from annotation.workflows.keeping import trail
from annotation.workflows.keeping.trail import Filter, What
from pages.parts.context import Context
from pages.parts.figures import table
from pages.parts.text import messages

_KINDS: dict[What, str] = {"changes": "Changes", "labels": "Labels", "adjudications": "Adjudications"}
_KINDS_IN_A_PROJECT: dict[What, str] = _KINDS | {"history": "One item"}


def trail_table(context: Context, project: str | None) -> None:
    """Without a project, that of the whole workspace."""
    asked = _filters(context, project)
    if asked.what == "history" and asked.item is None:
        st.info("Enter an item's id to see its labels and adjudications together.")
        return
    # Where each page so far began. Another filter starts again at the newest entry.
    if st.session_state.get("trail-filter") != asked:
        st.session_state["trail-filter"], st.session_state["trail-pages"] = asked, [None]
    starts = st.session_state["trail-pages"]
    with messages():
        page = trail.page(context.actor, replace(asked, before=starts[-1]))
        if not page.entries:
            st.info("There is no such entry.")
            return
        rows = [
            {"When": moment(e.at), "Who": e.actor(), "Project": e.project, "Action": e.action}
            | {"About": e.about, "Details": e.described()}
            for e in page.entries
        ]
        hidden = {"Project": project is not None, "About": asked.what != "changes"}
        header = [column for column in rows[0] if not hidden.get(column)]
        table(header, ([row[column] for column in header] for row in rows), height="content")
        with st.container(horizontal=True):
            st.button("Newer", disabled=len(starts) == 1, on_click=starts.pop)
            st.button("Older", disabled=page.next is None, on_click=starts.append, args=(page.next,))


def _filters(context: Context, project: str | None) -> Filter:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = _KINDS_IN_A_PROJECT if project else _KINDS
        what = st.segmented_control(
            "Show", list(kinds), default="changes", required=True, format_func=kinds.__getitem__
        )
        person = st.selectbox("Person", trail.names(context.actor, project), None, placeholder="Anybody")
        if what == "changes":
            actions = sorted((*trail.SUBJECTS, *trail.ACTIONS))
            return Filter(
                project, what, person, action=st.selectbox("Action", actions, None, placeholder="Any")
            )
        item = (
            st.text_input("Item", placeholder="Its id" if what == "history" else "Any id") if project else ""
        )
    st.caption("Once you have seen other people's answers on an item, you can no longer label it blind.")
    return Filter(project, what, person, item or None)
