"""Judges, or versions of one, beside each other and beside people."""

import streamlit as st

from annotation.core.findings import NO_VALUE
from annotation.workflows import projects
from annotation.workflows.judge_checks import judge_exhibits as exhibits
from annotation.workflows.judge_checks import judge_report
from annotation.workflows.judge_checks.judge_bench import Against
from annotation.workflows.judge_checks.judge_comparison import Comparison, Field, compare_judges
from annotation.workflows.judge_checks.judge_pairing import pair_judges
from annotation.workflows.judge_checks.judge_plots import trade_off_plot
from pages.parts.context import Context
from pages.parts.exhibits import draw_plot, draw_table
from pages.parts.frame import empty, heading
from pages.parts.items import item_table
from pages.parts.judge_choice import choose_against, state_basis
from pages.parts.text import literal

_TAB, _PAIRS = "compare-tab", "Pairs"


def compare(context: Context) -> None:
    heading(context, "Compare", "Judges beside each other, and beside people.")
    known = judge_report.judge_names(context.actor, context.name)
    if not known:
        message = "No judge has given verdicts here. Run one, or import a file with a column of them."
        empty(context, message, "import", "Import verdicts")
        return
    with st.container(horizontal=True):
        names = st.multiselect("Judges", known, placeholder="All", key=context.key("compared"), width=340)
        field = st.selectbox(
            "By field", projects.fields(context.actor, context.name), None, placeholder="None", width=200
        )
        against = choose_against(context)
    by, with_pairs = [field] if field else [], st.session_state.get(_TAB) == _PAIRS
    result = compare_judges(context.actor, context.name, names, against, by, with_pairs=with_pairs)
    if not result.basis.gold:
        empty(context, literal(result.basis.warnings[0]), "label", "Label")
        return
    state_basis(result.basis)
    titles = ["Misses and false alarms", "Two judges, item by item", _PAIRS]
    rates, paired, pairs = st.tabs(titles, key=_TAB, on_change="rerun")
    with rates:
        _rates(result, field)
    # It reads gold and verdicts again, so it waits until somebody looks.
    if paired.open:
        with paired:
            _paired(context, names if len(names) > 1 else known, against)
    if with_pairs:
        with pairs:
            _pairs(result.overall)


def _rates(result: Comparison, field: str | None) -> None:
    shown = result.overall
    chart, people = st.columns(2, gap="large")
    with chart:
        if field:
            values = [by[field] or NO_VALUE for by, _ in result.rows]
            place = st.selectbox(
                "Plot", range(len(values)), None, values.__getitem__, placeholder="All items", width=260
            )
            shown = shown if place is None else result.rows[place][1]
        if plot := trade_off_plot(shown):
            draw_plot(plot)
            st.caption(plot.caption)
        else:
            st.info("There is nothing to plot: a judge needs valid verdicts on positive and negative gold.")
    with people:
        st.subheader("People as the ceiling", anchor=False)
        st.caption(exhibits.ABOUT_PEOPLE)
        draw_table(exhibits.people_table(shown))
    st.subheader("Against gold", anchor=False)
    st.caption("The front goes by the measured rates. Where intervals overlap, test two judges item by item.")
    draw_table(exhibits.standings_table(result.overall))
    if field:
        draw_table(exhibits.by_field_table(result, [field]))


def _paired(context: Context, names: list[str], against: Against) -> None:
    if len(names) < 2:
        st.info("This needs a second judge, or a second version of this one.")
        return
    with st.container(horizontal=True):
        first = st.selectbox("First judge", names, width=260)
        second = st.selectbox("Second judge", [name for name in names if name != first], width=260)
    pairing = pair_judges(context.actor, context.name, first, second, against)
    st.markdown(literal(pairing.summary()))
    draw_table(exhibits.tests_table(pairing))
    st.caption(exhibits.ABOUT_TEST)
    if pairing.flipped:
        st.subheader("Items that flipped", anchor=False)
        st.caption("Click a row to open it.")
        flips = exhibits.flips_table(pairing)
        item_table(context, f"flips-{first}-{second}-{against}", flips.header, flips.rows)


def _pairs(field: Field) -> None:
    st.caption(exhibits.ABOUT_PAIRS)
    if field.pairs:
        draw_table(exhibits.pairs_table(field))
    else:
        st.info(
            "No group has both a positive and a negative gold item. An import's group column makes groups."
        )
