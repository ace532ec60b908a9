"""The true rate beside the judge's own, overall and by field."""

import streamlit as st

from annotation.core.figure import number
from annotation.core.wording import counted
from annotation.workflows import projects
from annotation.workflows.figures import estimating
from annotation.workflows.figures.estimating import Rates, Row
from annotation.workflows.judge_checks import judge_report
from pages.parts.context import Context
from pages.parts.estimate_charts import rates_chart
from pages.parts.figures import figure_card, in_table, table
from pages.parts.frame import empty, heading, point_to_the_demos_sample
from pages.parts.group_choice import choose_group
from pages.parts.text import literal

MOST_PLOTTED = 30
_ALL = "All items"


def estimate(context: Context) -> None:
    heading(
        context, "Estimate", "The true rate: a judge's verdicts on every item, corrected by gold on a sample."
    )
    names = judge_report.judge_names(context.actor, context.name)
    if not names:
        message = "No judge has given verdicts here, so there is no rate to correct."
        empty(context, message, "import", "Import verdicts")
        return
    with st.container(horizontal=True):
        judge = st.selectbox("Judge", names, key=context.key("judge"), width=260)
        group = choose_group(context, "Rate of", width=260)
        fields = projects.fields(context.actor, context.name)
        field = st.selectbox("By field", fields, None, placeholder="None", width=260)
    all_gold = st.session_state.get(context.key("estimate-all-gold"), False)
    by = [field] if field else []
    rates = estimating.estimate(context.actor, context.name, judge, group, by, all_gold=all_gold)
    has_sample = bool(rates.sample or all_gold)
    if has_sample:
        st.checkbox("Use all gold, unweighted, and not only the sample", key=context.key("estimate-all-gold"))
    else:
        point_to_the_demos_sample(context, "estimate")
    _cards(rates.overall)
    if rates.warnings:
        st.warning(literal("\n".join(rates.warnings)), icon=":material/warning:")
    named = [(f"{field} = {row.by[field] or '(no value)'}", row) for row in rates.rows] if field else []
    rates_chart([(_ALL, rates.overall), *named[:MOST_PLOTTED]])
    if len(named) > MOST_PLOTTED:
        st.caption(f"The chart shows the first {MOST_PLOTTED} values; the table has all {len(named):,}.")
    if named:
        header = ["Group", "Items", "Corrected rate", "Judge alone", "Gold alone"]
        table(header, [(name, *_cells(row)) for name, row in named])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(rates.plan.summary(), width="content")
        context.link("sample", "See the sample" if has_sample else "Draw a sample")
    _working(rates)


def _cards(row: Row) -> None:
    corrected, judge, gold = st.columns(3)
    with corrected:
        explanation = "The rate that people would find if they labelled every one of these items."
        figure_card("Corrected rate", row.rate, explanation, percent=True)
    with judge, st.container(border=True, gap=None, height="stretch"):
        shown = "–" if row.judge_rate is None else number(row.judge_rate, percent=True)
        st.metric(
            "Judge alone", shown, help="A count, so it has no interval. It holds all the judge's errors."
        )
        st.caption(
            f"Flagged {row.flagged:,} of {counted(row.items - row.invalid, 'item')} with a valid verdict"
        )
    with gold:
        figure_card(
            "Gold alone", row.gold_only, "From the same gold, without the judge's help.", percent=True
        )


def _cells(row: Row) -> list[object]:
    return [
        row.items,
        in_table(row.rate, percent=True),
        row.judge_rate_text(),
        in_table(row.gold_only, percent=True),
    ]


def _working(rates: Rates) -> None:
    st.subheader("How it is worked out", anchor=False)
    st.caption(
        "The verdicts sort all items into strata. Gold shows what share of each is really positive, and that "
        "share is scaled up to the stratum's size. A poor judge makes the interval wider, not the rate wrong."
    )
    table(
        ["Drawn from", "Verdict", "Items", "Gold", "Positive in gold", "In dispute"],
        [(p.stratum, p.verdict, p.items, p.gold, p.positive, p.disputed) for p in rates.strata],
    )
