"""Choosing a group of labels, or one label, to count."""

from typing import Any

import streamlit as st

from pages.parts.context import Context


def choose_group(context: Context, title: str, **options: Any) -> str:
    """The rubric's positive comes first. `options` are those of `st.selectbox`."""
    rubric = context.project.rubric
    groups = list(dict.fromkeys([rubric.positive, *rubric.groups, *rubric.main.label_ids]))
    return str(st.selectbox(title, groups, format_func=rubric.main.title_of, **options))
