"""The gate and the report's download, at the foot of the Judges screen."""

import shlex
from collections.abc import Sequence
from functools import partial

import streamlit as st

from annotation.core.project import Project
from annotation.workflows.judge_checks.judge_bench import Against
from annotation.workflows.judge_checks.judge_document import judge_document
from annotation.workflows.judge_checks.judge_exhibits import ABOUT_GATE, gate_table
from annotation.workflows.judge_checks.judge_gate import Limits, check_judge
from pages.parts.context import Context
from pages.parts.downloads import file_name, small_download
from pages.parts.exhibits import draw_table
from pages.parts.figures import as_share
from pages.parts.text import literal


def gate_and_report(context: Context, name: str, against: Against, by: Sequence[str]) -> None:
    st.subheader("Gate and report", anchor=False)
    st.caption(ABOUT_GATE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        limits = Limits(_limit(context, "miss rate"), _limit(context, "false-alarm rate"))
        small_download(
            context,
            "Download the report",
            file_name(context.name, name) + ".html",
            partial(judge_document, context.actor, context.name, name, against, limits, by),
            help="One HTML file, with the choices made on this page. It holds ids, and no item's text.",
            icon=":material/download:",
        )
    if not limits:
        return
    gate = check_judge(context.actor, context.name, name, limits, against)
    if gate.ok:
        st.success(literal(gate.summary()), icon=":material/check_circle:")
    else:
        st.error(literal(gate.summary()), icon=":material/cancel:")
    draw_table(gate_table(gate))
    st.caption("The same check for a CI pipeline:")
    st.code(gate_command(context.project, name, against, limits), language=None, wrap_lines=True)


def _limit(context: Context, rate: str) -> float | None:
    percent = st.number_input(
        f"Highest {rate}, in %", 0.0, 100.0, None, 1.0, "%g", context.key(rate), placeholder="None", width=220
    )
    return None if percent is None else as_share(percent)


def gate_command(project: Project, name: str, against: Against, limits: Limits) -> str:
    options = {
        "--judge": name,
        "--max-miss-rate": limits.miss_rate,
        "--max-false-alarm-rate": limits.false_alarm_rate,
        "--positive": None if against.positive == project.rubric.positive else against.positive,
        "--release": against.release,
        "--split": against.split,
    }
    given = [word for option, value in options.items() if value is not None for word in (option, str(value))]
    return shlex.join(
        ["goldlabel", "judge", "check", project.name, *given, *["--all-gold"] * against.all_gold]
    )
