"""Archiving a project, taking it up again, and deleting it."""

import streamlit as st

from annotation.workflows.keeping import archiving, deleting
from pages.parts.context import Context
from pages.parts.text import literal, messages


def archive_or_delete(context: Context) -> None:
    archive, delete = st.columns(2, border=True)
    with archive:
        st.subheader("Archive", anchor=False)
        st.caption(
            "An archived project is hidden from annotators and takes no new work. "
            "Admins can still read and export it, and take it up again."
        )
        archived = context.project.archived
        if st.button("Unarchive" if archived else "Archive"):
            with messages():
                (archiving.unarchive if archived else archiving.archive)(context.actor, context.name)
                st.rerun()
    with delete:
        st.subheader("Delete for good", anchor=False)
        if context.is_admin:
            _delete(context)
        else:
            st.caption("Only an admin of the whole workspace can delete a project.")


def _delete(context: Context) -> None:
    st.warning(literal(deleting.extent(context.actor, context.name).warning()))
    st.page_link(
        context.pages["workspace"],
        label="Make a backup",
        icon=":material/arrow_forward:",
        icon_position="right",
    )
    with st.form(context.key("delete"), border=False, enter_to_submit=False):
        typed = st.text_input("Type the project's name to confirm", autocomplete="off")
        if st.form_submit_button("Delete this project"):
            with messages():
                deleting.delete(context.actor, context.name, typed)
                deleting.remove_in_the_background(context.actor.workspace)
                st.toast(f"{literal(context.name)} is deleted.")
                st.switch_page(context.pages["projects"], query_params={})
