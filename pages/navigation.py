import streamlit as st

from annotation.workflows import projects
from annotation.workflows.sign_in import signed_in
from pages.adjudicate import adjudicate
from pages.label import label
from pages.parts.context import Context
from pages.server.site import site


def main() -> None:
    st.set_page_config(page_title="goldlabel", layout="wide")
    actor = site().visitor(st.context.cookies)
    seats = projects.seats(actor)
    seat = next(
        (s for s in seats if s.project.name == st.query_params.get("project")), seats[0] if seats else None
    )
    context = Context(actor, signed_in(actor), seats, seat)
    pages = [
        st.Page(lambda: st.title("Projects"), title="Projects", url_path="projects", default=True),  # type: ignore
        st.Page(lambda: label(context), title="Label", url_path="label"),
        st.Page(lambda: adjudicate(context), title="Adjudicate", url_path="adjudicate"),
    ]
    st.navigation(pages, position="top").run()
