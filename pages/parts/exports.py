"""The choice of a format, and the button that exports in it."""

from functools import partial

import streamlit as st

from annotation.core.split import Split
from annotation.workflows.exports import exporting
from annotation.workflows.exports.exporting import EXPORT_SUFFIXES, GOLD_SUFFIXES, What
from pages.parts.context import Context
from pages.parts.downloads import Download, file_name

_FORMAT_NAMES = {
    ".jsonl": "JSON Lines",
    ".csv": "CSV",
    ".xlsx": "Excel",
    ".parquet": "Parquet",
    ".zip": "Dataset folder (.zip)",
}
_FORMAT_HELP = "A dataset folder holds gold for Hugging Face `datasets` and for Inspect AI, images included."


def export_button(
    context: Context,
    what: What,
    release: str | None = None,
    split: Split | None = None,
    *,
    names: bool = False,
    disabled: bool = False,
) -> Download:
    suffixes = GOLD_SUFFIXES if what == "gold" else EXPORT_SUFFIXES
    suffix = st.selectbox("Format", suffixes, format_func=_FORMAT_NAMES.__getitem__, help=_FORMAT_HELP)
    export = partial(
        exporting.export, context.actor, context.name, what, release=release, split=split, names=names
    )
    download = Download(context, f"release-{release}" if release else "today")
    name = file_name(context.name, release or what, split) + suffix
    download.button("Download", name, export, key=f"download-{suffix[1:]}", type="primary", disabled=disabled)
    return download
