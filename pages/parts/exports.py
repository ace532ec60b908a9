"""The choice of a format, and the button that exports in it."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from annotation.core.split import Split
from annotation.workflows import jobs
from annotation.workflows.exports import exporting
from annotation.workflows.exports.exporting import EXPORT_SUFFIXES, GOLD_SUFFIXES, What, Written
from pages.parts.context import Context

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
) -> None:
    suffixes = GOLD_SUFFIXES if what == "gold" else EXPORT_SUFFIXES
    suffix = st.selectbox("Format", suffixes, format_func=_FORMAT_NAMES.__getitem__, help=_FORMAT_HELP)
    export = partial(
        exporting.export, context.actor, context.name, what, release=release, split=split, names=names
    )
    st.download_button(
        "Download",
        partial(_exported, context, export, suffix),
        file_name(context.name, release or what, split) + suffix,
        "application/octet-stream",
        key=f"download-{suffix.removeprefix('.')}",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
        disabled=disabled,
    )


def file_name(*parts: str | None) -> str:
    return re.sub(r"[^\w.-]+", "-", "-".join(filter(None, parts)))


def _exported(context: Context, export: Callable[[Path], Written], suffix: str) -> bytes:
    with TemporaryDirectory(prefix="goldlabel-") as folder:
        path = Path(folder) / f"export{suffix}"
        jobs.run(context.actor, context.name, "export", jobs.Work(partial(export, path)))
        return path.read_bytes()
