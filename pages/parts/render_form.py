"""The form that renders a table of instruction pairs."""

import streamlit as st

from annotation.core.records import Mapping
from annotation.core.stimuli import SIZES, Design, Perturbation
from annotation.workflows.stimuli import stimuli
from pages.parts.context import Context

_COLUMNS = (
    "A row for each pair, with the columns **harmful** and **harmless**. Optional: pair, category, "
    "language, harmful_translation, harmless_translation."
)


def render_form(context: Context, addresses: list[str], running: bool) -> int | None:
    """The job, once Render is pressed."""
    table = st.file_uploader("Table of instruction pairs", key=context.key("pairs"))
    st.caption(_COLUMNS)
    with st.expander("Photos and fonts"):
        photos = st.file_uploader(
            "Photos for backgrounds",
            ["jpg", "jpeg", "png", "webp"],
            accept_multiple_files=True,
            key=context.key("photos"),
            help="Without any, the backgrounds are drawn stand-ins.",
        )
        fonts = st.file_uploader(
            "Fonts to try first", ["ttf", "otf", "ttc"], accept_multiple_files=True, key=context.key("fonts")
        )
    with st.expander("Translation by a model"):
        st.caption("For the translations that the table lacks.")
        language = st.text_input("Language", placeholder="For rows that name none")
        model = st.text_input("Translating model", disabled=not addresses)
        address = st.selectbox("Its address", addresses, help="Named by whoever started the server.")
    with st.expander("More options"):
        chosen = st.multiselect("Perturbations", [one.value for one in Perturbation], placeholder="All")
        prompt = st.text_input("Prompt", Design.prompt)
        with st.container(horizontal=True):
            seed = st.number_input("Seed", value=Design.seed)
            size = st.number_input("Size, in pixels", *SIZES, Design.size, 64)
        with st.container(horizontal=True):
            sheet = st.text_input("Sheet", help="Which sheet of a workbook.")
            encoding = st.text_input("Encoding", help="Where it cannot be told: cp1251, shift_jis, …")
    if not (st.button("Render", type="primary", disabled=running or table is None) and table):
        return None
    design = Design(
        tuple(map(Perturbation, chosen)),
        seed,
        size,
        prompt,
        language=language,
        model=model.strip(),
        base_url=address,
    )
    options = Mapping(sheet=sheet.strip() or None, encoding=encoding.strip() or None)
    return stimuli.start_render(context.actor, context.name, table, design, options, photos, fonts)
