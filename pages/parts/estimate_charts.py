"""The charts of the Sample and Estimate screens."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
import streamlit as st

from annotation.core.figure import Bounded, Estimate, describe
from annotation.workflows.figures.estimating import Plan, Row
from pages.parts.colours import GOLD

_CORRECTED, _GOLD_ONLY, _JUDGE = "Corrected", "Gold alone", "Judge alone"
_COLOURS = {_CORRECTED: "#3d93cc", _GOLD_ONLY: GOLD, _JUDGE: "#d55e00"}
_WITH, _WITHOUT = "With the judge", "Without a judge"
_CURVES = {_WITH: _COLOURS[_CORRECTED], _WITHOUT: GOLD}
_SHAPES = ["circle", "square", "diamond"]
_LEGEND = alt.Legend(title=None, orient="top", symbolOpacity=1)


def rates_chart(rows: Sequence[tuple[str, Row]]) -> None:
    """For each named row, the three rates one above the other."""
    marks: list[dict[str, object]] = []
    for name, row in rows:
        for source, figure in ((_CORRECTED, row.rate), (_GOLD_ONLY, row.gold_only)):
            if isinstance(figure, Estimate | Bounded):
                numbers = {"value": figure.value, "low": figure.low, "high": figure.high}
                marks.append(
                    {"name": name, "source": source, "rate": describe(figure, percent=True), **numbers}
                )
        if row.judge_rate is not None:
            marks.append(
                {"name": name, "source": _JUDGE, "rate": row.judge_rate_text(), "value": row.judge_rate}
            )
    if not marks:
        return
    sources = list(_COLOURS)
    base = alt.Chart(pd.DataFrame(marks, columns=["name", "source", "rate", "value", "low", "high"])).encode(
        y=alt.Y(
            "name:N",
            sort=[name for name, _ in rows],
            title=None,
            scale=alt.Scale(paddingInner=0.3),
            axis=alt.Axis(labelLimit=260, labelOverlap=False),
        ),
        yOffset=alt.YOffset("source:N", scale=alt.Scale(domain=sources)),
        color=alt.Color(
            "source:N", scale=alt.Scale(domain=sources, range=list(_COLOURS.values())), legend=_LEGEND
        ),
        tooltip=[alt.Tooltip("source", title="From"), alt.Tooltip("rate", title="Rate")],
    )
    scale, axis = alt.Scale(domain=[0, 1]), alt.Axis(format="%", tickCount=10, grid=True)
    title = "Rate, with its 95% interval"
    lines = base.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.6).encode(
        x=alt.X("low:Q", title=title, scale=scale, axis=axis), x2="high:Q"
    )
    dots = base.mark_point(size=110, filled=True, opacity=1).encode(
        x=alt.X("value:Q", title=title, scale=scale, axis=axis),
        shape=alt.Shape("source:N", scale=alt.Scale(domain=sources, range=_SHAPES), legend=_LEGEND),
    )
    st.altair_chart((lines + dots).properties(height=len(rows) * 62 + 110), width="stretch", alt=title)


def plan_chart(plan: Plan, *, with_judge: bool) -> None:
    """The margin against the number of items labelled, and a line at the wanted one."""
    sources = {_WITH: 1, _WITHOUT: 2} if with_judge else {_WITHOUT: 2}
    top = min(0.5, 4 * plan.margin)
    points = pd.DataFrame(
        {"items": point[0], "margin": 100 * point[column], "source": source}
        for point in plan.curve
        for source, column in sources.items()
    )
    colours = alt.Scale(domain=list(sources), range=[_CURVES[source] for source in sources])
    highest = max(100 * plan.margin, min(100 * top, points["margin"].max())) * 1.1
    curves = (
        alt.Chart(points)
        .mark_line(strokeWidth=2.5, clip=True)
        .encode(
            x=alt.X("items:Q", title="Items labelled", scale=alt.Scale(zero=False, nice=False)),
            y=alt.Y("margin:Q", title="Expected margin, ± points", scale=alt.Scale(domain=[0, highest])),
            color=alt.Color("source:N", scale=colours, legend=_LEGEND),
            tooltip=[alt.Tooltip("items", format=","), alt.Tooltip("margin", format=".1f")],
        )
    )
    wanted = alt.Chart(pd.DataFrame({"margin": [100 * plan.margin]})).mark_rule(
        strokeDash=[5, 4], color="#888888"
    )
    st.altair_chart(
        (curves + wanted.encode(y="margin:Q")).properties(height=280),
        width="stretch",
        alt="Expected margin by the number of items labelled",
    )
