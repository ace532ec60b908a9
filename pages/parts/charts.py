"""The charts that several screens draw."""

import math
from collections.abc import Sequence

import altair as alt
import pandas as pd
import streamlit as st

from annotation.core.figure import Estimate, Figure, describe

_SAME, _DIFFERENT = "#d9b23c", "#3d93cc"
_ROW_HEIGHT = 40


def heat_map(
    names: list[str],
    counts: list[list[int]],
    rows: str | None,
    columns: str | None,
    key: str,
    *,
    symmetric: bool = False,
) -> tuple[int, int] | None:
    """Returns the cell that was clicked. The diagonal is shaded apart, or it would drown the differences."""
    places = [(i, j) for i in range(len(names)) for j in range(i + 1 if symmetric else len(names))]
    most = {same: max(counts[i][j] for i, j in places if (i == j) == same) or 1 for same in (True, False)}
    cells = pd.DataFrame(
        {
            "cell": i * len(names) + j,
            "row": names[i],
            "column": names[j],
            "items": counts[i][j],
            "colour": "#888888" if not counts[i][j] else _SAME if i == j else _DIFFERENT,
            "shade": 0.08 + 0.6 * math.sqrt(counts[i][j] / most[i == j]),
        }
        for i, j in places
    )
    few = len(names) <= 5
    picked = alt.selection_point(name="picked", fields=["cell"], toggle=False)
    wrapped = "split(datum.label, ' ')" if few else "datum.label"
    base = alt.Chart(cells).encode(
        x=alt.X(
            "column:N",
            sort=names,
            title=columns,
            axis=alt.Axis(labelAngle=0 if few else -45, labelExpr=wrapped, labelOverlap=False),
        ),
        y=alt.Y("row:N", sort=names, title=rows, axis=alt.Axis(labelLimit=200, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("row", title=rows or "One"),
            alt.Tooltip("column", title=columns or "Another"),
            "items",
        ],
    )
    tiles = base.mark_rect(cornerRadius=4, cursor="pointer", stroke=_ink()).encode(
        x=base.encoding.x.scale(paddingInner=0.04),
        y=base.encoding.y.scale(paddingInner=0.08),
        fill=alt.Fill("colour:N", scale=None),
        fillOpacity=alt.FillOpacity("shade:Q", scale=None),
        strokeWidth=alt.when(picked, empty=False).then(alt.value(2)).otherwise(alt.value(0)),
    )
    numbers = base.mark_text(fontSize=14, color=_ink(), cursor="pointer").encode(
        text=alt.Text("items:Q", format=",")
    )
    chart = alt.layer(tiles.add_params(picked), numbers).properties(
        height=len(names) * (_ROW_HEIGHT if few else 26) + 85
    )
    event = st.altair_chart(chart, key=key, on_select="rerun", width="stretch", alt="Confusion table")
    chosen = event["selection"].get("picked")
    return divmod(int(chosen[0]["cell"]), len(names)) if chosen else None


def intervals(rows: Sequence[tuple[str, Figure, str]], axis_title: str) -> None:
    """Shares from 0 to 100% as dots on their intervals. Each row is (name, figure, colour)."""
    points = pd.DataFrame(
        {
            "name": f"{name} (n = {figure.n:,})",
            "value": figure.value,
            "low": figure.low,
            "high": figure.high,
            "colour": colour,
            "figure": describe(figure, percent=True),
        }
        for name, figure, colour in rows
        if isinstance(figure, Estimate)
    )
    if points.empty:
        return
    base = alt.Chart(points).encode(
        y=alt.Y(
            "name:N",
            sort=None,
            title=None,
            axis=alt.Axis(labelLimit=260, labelOverlap=False, labelFlush=False),
        ),
        color=alt.Color("colour:N", scale=None),
        tooltip=[alt.Tooltip("figure", title=axis_title)],
    )
    x = alt.X(
        "low:Q",
        title=f"{axis_title}, with its 95% interval",
        scale=alt.Scale(domain=[0, 1]),
        axis=alt.Axis(format="%", tickCount=5, grid=True),
    )
    lines = base.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.6).encode(x=x, x2="high:Q")
    dots = base.mark_circle(size=130, opacity=1).encode(x="value:Q")
    st.altair_chart(
        (lines + dots).properties(height=len(points) * _ROW_HEIGHT + 70), width="stretch", alt=axis_title
    )


def _ink() -> str:
    return "#fafafa" if st.context.theme.type == "dark" else "#31333f"
