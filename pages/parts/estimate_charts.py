"""The charts of the Sample and Estimate screens."""

from collections.abc import Sequence

import streamlit as st

from annotation.core.figure import Bounded, Estimate, describe
from annotation.workflows.figures.estimating import Plan, Row
from pages.parts.colours import GOLD
from pages.parts.vega import INTERVAL, Spec, category, keyed, layer, number

_CORRECTED, _GOLD_ONLY, _JUDGE = "Corrected", "Gold alone", "Judge alone"
_COLOURS = {_CORRECTED: "#3d93cc", _GOLD_ONLY: GOLD, _JUDGE: "#d55e00"}
_WITH, _WITHOUT = "With the judge", "Without a judge"
_CURVES = {_WITH: _COLOURS[_CORRECTED], _WITHOUT: GOLD}
_SHAPES = {_CORRECTED: "circle", _GOLD_ONLY: "square", _JUDGE: "diamond"}
_LEGEND = {"orient": "top"}


def rates_chart(rows: Sequence[tuple[str, Row]]) -> None:
    """For each named row, the three rates one above the other."""
    marks: list[Spec] = []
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
    shared = {
        "y": category(
            "name",
            sort=[name for name, _ in rows],
            title=None,
            scale={"paddingInner": 0.3},
            axis={"labelLimit": 260, "labelOverlap": False},
        ),
        "yOffset": category("source", scale={"domain": list(_COLOURS)}),
        "color": keyed("source", _COLOURS, _LEGEND),
        "tooltip": [category("source", title="From"), category("rate", title="Rate")],
    }
    title = "Rate, with its 95% interval"
    across = {
        "title": title,
        "scale": {"domain": [0, 1]},
        "axis": {"format": "%", "tickCount": 10, "grid": True},
    }
    dot, shape = (
        {"type": "point", "size": 110, "filled": True, "opacity": 1},
        keyed("source", _SHAPES, _LEGEND),
    )
    bounded = [mark for mark in marks if "low" in mark]
    layers = [
        layer(INTERVAL, bounded, x=number("low", **across), x2={"field": "high"}, **shared),
        layer(dot, marks, x=number("value", **across), shape=shape, **shared),
    ]
    st.vega_lite_chart(spec={"layer": layers, "height": len(rows) * 62 + 110}, width="stretch", alt=title)


def plan_chart(plan: Plan, *, with_judge: bool) -> None:
    """The margin against the number of items labelled, and a line at the wanted one."""
    sources = {_WITH: 1, _WITHOUT: 2} if with_judge else {_WITHOUT: 2}
    top = min(0.5, 4 * plan.margin)
    points: list[Spec] = [
        {"items": point[0], "margin": 100 * point[column], "source": source}
        for point in plan.curve
        for source, column in sources.items()
    ]
    highest = max(100 * plan.margin, min(100 * top, max(point["margin"] for point in points))) * 1.1
    curves = layer(
        {"type": "line", "strokeWidth": 2.5, "clip": True},
        points,
        x=number("items", title="Items labelled", scale={"zero": False, "nice": False}),
        y=number("margin", title="Expected margin, ± points", scale={"domain": [0, highest]}),
        color=keyed("source", {source: _CURVES[source] for source in sources}, _LEGEND),
        tooltip=[number("items", format=","), number("margin", format=".1f")],
    )
    dashed = {"type": "rule", "strokeDash": [5, 4], "color": "#888888"}
    wanted = layer(dashed, [{"margin": 100 * plan.margin}], y=number("margin"))
    st.vega_lite_chart(
        spec={"layer": [curves, wanted], "height": 280},
        width="stretch",
        alt="Expected margin by the number of items labelled",
    )
