"""Choosing a group of labels, or one label, to count."""

from typing import Any

import streamlit as st

from pages.parts.context import Context
from pages.parts.rubric import label_titles


def choose_group(context: Context, title: str, **options: Any) -> str:
    """The rubric's positive comes first. `options` are those of `st.selectbox`."""
    rubric = context.project.rubric
    groups = label_titles(rubric.main, [rubric.positive, *rubric.groups, *rubric.main.label_ids])
    return str(st.selectbox(title, list(groups), format_func=groups.__getitem__, **options))
