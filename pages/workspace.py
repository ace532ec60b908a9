"""The workspace as a whole: its backups, its soundness and its audit trail."""

import streamlit as st

from annotation.core.wording import moment
from annotation.workflows.keeping import backups, doctor
from pages.parts.context import Context
from pages.parts.figures import table
from pages.parts.text import literal, messages
from pages.parts.trail import trail_table


def workspace(context: Context) -> None:
    backups.kept(context.actor)
    with st.container(gap=None):
        st.title("Workspace", anchor=False)
        st.caption("One file holds every project. People can go on labelling while it is copied or checked.")
    copying, checking = st.columns([3, 2], border=True)
    with copying:
        _backups(context)
    with checking:
        _check(context)
    st.subheader("Audit trail", anchor=False)
    trail_table(context, None)


def _backups(context: Context) -> None:
    st.subheader("Backups", anchor=False)
    st.caption(
        f"They are written on the server, in {literal(str(backups.folder(context.actor)))}: "
        "copy them to another disk. "
        "To go back to one, stop the server and run `goldlabel restore FILE`."
    )
    if st.button("Back up now", type="primary"):
        with messages(), st.spinner("Copying"):
            st.success(f"Copied the workspace to {literal(str(backups.keep_one(context.actor)))}.")
    if kept := backups.kept(context.actor):
        table(["File", "Made", "MB"], [(one.name, moment(one.at), round(one.size / 1e6, 1)) for one in kept])


def _check(context: Context) -> None:
    st.subheader("Soundness", anchor=False)
    st.caption("Checks the file, that every item's state follows from its labels, and each release's hash.")
    if st.button("Check now"):
        with messages(), st.spinner("Checking"):
            if faults := doctor.examine_in_a_job(context.actor):
                st.error(literal("\n".join(faults)), icon=":material/error:")
            else:
                st.success("The workspace is sound.")
