"""What the screens about judges ask for, and say of the gold behind their figures."""

import streamlit as st

from annotation.workflows.judge_checks.judge_bench import Against, Basis
from pages.parts.context import Context
from pages.parts.group_choice import choose_group
from pages.parts.release_choice import choose_gold
from pages.parts.text import literal


def choose_against(context: Context) -> Against:
    positive = choose_group(context, "Positive", width=200, help="What the judge must catch.")
    return Against(positive, *choose_gold(context))


def state_basis(basis: Basis) -> None:
    st.caption(literal(basis.summary()))
    if basis.warnings:
        st.warning(literal(" ".join(basis.warnings)), icon=":material/warning:")
