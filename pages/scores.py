"""A judge's numeric scores: where to cut them, how well they separate, and what they mean."""

import streamlit as st

from annotation.core.exhibit import Plot
from annotation.workflows.judge_checks import judge_exhibits as exhibits
from annotation.workflows.judge_checks.judge_plots import reliability_plot, roc_plot
from annotation.workflows.judge_checks.judge_scores import (
    Scores,
    Threshold,
    scores_and_threshold,
    scoring_judges,
)
from pages.parts.context import Context
from pages.parts.exhibits import draw_plot, draw_table
from pages.parts.figures import as_share, figure_card, in_table
from pages.parts.frame import empty, heading
from pages.parts.judge_choice import choose_against, state_basis
from pages.parts.text import literal

_TARGET, _USUAL_PERCENT = "cut-off-miss-rate", 10.0


def scores(context: Context) -> None:
    heading(context, "Scores", "For a judge that gives a number: the higher, the more likely positive.")
    names = scoring_judges(context.actor, context.name)
    if not names:
        message = "No judge has given scores here. Import a file with a column of them."
        empty(context, message, "import", "Import scores")
        return
    with st.container(horizontal=True):
        name = st.selectbox("Judge", names, key=context.key("scoring-judge"), width=260)
        against = choose_against(context)
    target = as_share(st.session_state.get(context.key(_TARGET), _USUAL_PERCENT))
    result, threshold = scores_and_threshold(context.actor, context.name, name, target, against)
    if not result.basis.gold:
        empty(context, literal(result.basis.warnings[0]), "label", "Label")
        return
    state_basis(result.basis)
    _plots(result)
    _cut_off(context, threshold)


def _plots(result: Scores) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("ROC curve", anchor=False)
        _plot(roc_plot(result), "The curve needs positive and negative gold, from every stratum.")
        st.markdown(f"**Area under the curve:** {literal(in_table(result.area, digits=3))}")
        st.caption(f"{exhibits.ABOUT_AREA} Its interval is approximate.")
        if result.cuts:
            draw_table(exhibits.cuts_table(result))
    with right:
        st.subheader("Reliability", anchor=False)
        why_not = (
            "There is too little gold with scores." if result.probabilities else exhibits.NOT_PROBABILITIES
        )
        _plot(reliability_plot(result), why_not)
        if result.bands:
            draw_table(exhibits.bands_table(result))


def _plot(plot: Plot | None, why_not: str) -> None:
    if plot:
        draw_plot(plot)
        st.caption(plot.caption)
    else:
        st.info(why_not)


def _cut_off(context: Context, found: Threshold) -> None:
    st.subheader("A cut-off that holds a miss rate", anchor=False)
    st.number_input(
        "Highest miss rate, in %", 0.01, 99.0, _USUAL_PERCENT, 1.0, "%g", context.key(_TARGET), width=220
    )
    if found.threshold is None:
        st.info(found.summary())
        return
    st.success(found.summary())
    misses, alarms = st.columns(2)
    with misses:
        figure_card("Miss rate", found.miss_rate, "The share of positives under the cut-off.", percent=True)
    with alarms:
        explanation = "The share of negatives at or above the cut-off: what the promise costs."
        figure_card("False-alarm rate", found.false_alarm_rate, explanation, percent=True)
    st.caption(exhibits.ABOUT_CUT_OFF)
