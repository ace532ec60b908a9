"""A project's rendered images, an instruction at a time."""

from base64 import b64encode
from functools import partial

import streamlit as st

from annotation.core.stimuli import TWINS, Rendered
from annotation.workflows.stimuli import stimuli
from pages.parts.context import Context
from pages.parts.downloads import Download, file_name
from pages.parts.text import literal

_WIDTH = 150


def gallery(context: Context, rendered: Rendered | None) -> None:
    if rendered is None:
        with st.container(border=True):
            st.markdown(
                "No images yet. Upload a table of pairs and press **Render**. Each instruction is drawn "
                "plainly, on a photo, on noise, rotated, in a smaller font, and translated."
            )
        return
    download = Download(context, "stimuli")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pair = st.number_input(f"Pair, of {rendered.pairs:,}", 1, rendered.pairs, width=150)
        # The harmless twin comes first, so that nobody reads the other unawares.
        twin = st.selectbox("Twin", TWINS[::-1], width=150)
        pack = partial(stimuli.pack, context.actor, context.name)
        download.button(f"Download all {rendered.images:,}", file_name(context.name, "stimuli.zip"), pack)
    download.outcome()
    shown = stimuli.look_at(context.actor, context.name, pair, twin)
    with st.container(horizontal=True):
        for one in shown:
            with st.container(width=_WIDTH + 32, border=True, gap=None):
                st.image(_inline(one.image), literal(one.perturbation), width="stretch")
    st.caption(literal(" ".join([*rendered.warnings, "Rendering again replaces these images."])))


def _inline(image: bytes) -> str:
    """Given bytes, Streamlit would serve them at an address of their own, which the gate refuses."""
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{b64encode(image).decode()}"
