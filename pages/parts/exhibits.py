"""Drawing the tables and plots that the command and the HTML report show too."""

import altair as alt
import pandas as pd
import streamlit as st

from annotation.core.exhibit import Plot, Point, Table
from pages.parts.figures import table

_HEIGHT = 360


def draw_table(shown: Table) -> None:
    table(shown.header, shown.rows)


def draw_plot(plot: Plot) -> None:
    marks = pd.DataFrame(
        {"series": series.name, "name": mark.name, "x": mark.at[0], "y": mark.at[1]}
        | {"left": mark.across[0], "right": mark.across[1], "low": mark.y.low, "high": mark.y.high}
        | dict(zip(("x_text", "y_text"), mark.figures, strict=True))
        for series in plot.series
        for mark in series.marks
    )
    x = alt.X("x:Q", title=plot.x_title, scale=alt.Scale(domain=[0, plot.extent[0]]), axis=_axis())
    y = alt.Y("y:Q", title=plot.y_title, scale=alt.Scale(domain=[0, plot.extent[1]]), axis=_axis())
    names = [series.name for series in plot.series]
    legend = (
        alt.Legend(title=None, orient="right", labelLimit=150, symbolOpacity=1) if len(names) > 1 else None
    )
    colours = alt.Scale(domain=names, range=[series.colour for series in plot.series])
    shapes = alt.Scale(domain=names, range=[series.shape for series in plot.series])
    colour = alt.Color("series:N", scale=colours, legend=legend)
    bars = alt.Chart(marks).mark_rule(strokeWidth=2, opacity=0.55).encode(color=colour)
    points = alt.Chart(marks).mark_point(filled=True, size=120, opacity=1)
    layers = [
        _line(plot.guide).mark_line(color="#888888", strokeWidth=1.5, strokeDash=[5, 4]).encode(x=x, y=y),
        _line(plot.line).mark_line(color=plot.series[0].colour).encode(x=x, y=y),
        bars.encode(x="left:Q", x2="right:Q", y=y),
        bars.encode(x=x, y="low:Q", y2="high:Q"),
        points.encode(
            x=x,
            y=y,
            color=colour,
            shape=alt.Shape("series:N", scale=shapes, legend=legend),
            tooltip=[
                alt.Tooltip("name", title="Point"),
                alt.Tooltip("x_text", title=plot.x_title),
                alt.Tooltip("y_text", title=plot.y_title),
            ],
        ),
    ]
    st.altair_chart(alt.layer(*layers).properties(height=_HEIGHT), width="stretch", alt=plot.title)


def _axis() -> alt.Axis:
    return alt.Axis(format="%", tickCount=5, grid=True)


def _line(points: list[Point]) -> alt.Chart:
    """In the order given, which sorting by x would lose at a vertical step."""
    frame = pd.DataFrame(points, columns=["x", "y"], dtype=float).reset_index()
    return alt.Chart(frame).encode(order="index:Q")
