"""Drawing the items that people will label, and how many to draw."""

import streamlit as st

from annotation.core.figure import number
from annotation.core.sample import BY_JUDGE
from annotation.core.wording import counted, moment
from annotation.workflows import projects
from annotation.workflows.figures import estimating, sampling
from annotation.workflows.figures.sample_progress import Progress
from annotation.workflows.figures.sampling import Overview
from annotation.workflows.judge_checks import judge_report
from pages.parts.context import Context
from pages.parts.estimate_charts import plan_chart
from pages.parts.figures import as_share, table
from pages.parts.frame import empty, heading, point_to_the_demos_sample
from pages.parts.text import literal, messages

USUAL_SIZE = 100


def sample(context: Context) -> None:
    heading(context, "Sample", "Label a random few, and let them speak for all the items.")
    now = sampling.overview(context.actor, context.name)
    if not now.items:
        empty(context, "There are no items to draw from yet.", "import", "Import a file")
        return
    judges = judge_report.judge_names(context.actor, context.name)
    if now.progress:
        _progress(context, now.progress)
    else:
        point_to_the_demos_sample(context, "sample")
    for warning in now.warnings:
        st.warning(literal(warning), icon=":material/warning:")
    left, right = st.columns([5, 6], gap="large")
    with left:
        _draw(context, now, judges)
    with right:
        _plan(context, judges)
    if now.draws:
        _record(now)


def _progress(context: Context, progress: Progress) -> None:
    key = context.key(f"served-{progress.served}-{progress.size}")

    def switch() -> None:
        with messages():
            sampling.serve(context.actor, context.name, only_the_sample=st.session_state[key])

    with st.container(border=True):
        st.progress(progress.gold / progress.size, progress.summary())
        with st.container(horizontal=True, vertical_alignment="center"):
            explanation = "Off, annotators are given every item. Figures rest on the sample either way."
            st.toggle("Serve only the sample", progress.served, key=key, on_change=switch, help=explanation)
            if progress.pending:
                context.link("label", "Label")
            if progress.disputed:
                context.link("adjudicate", "Adjudicate")
            context.link("estimate", "See the estimate")


def _draw(context: Context, now: Overview, judges: list[str]) -> None:
    st.subheader("Draw more" if now.draws else "Draw a sample", anchor=False)
    left = now.items - len(now.ids)
    if not left:
        st.markdown("Every item is in the sample.")
        return
    ways: dict[str | None, str] = {None: "At random"}
    ways |= {BY_JUDGE + name: f"By the verdict of {name}" for name in judges}
    ways |= {field: f"By the field {field}" for field in projects.fields(context.actor, context.name)}
    with st.form(context.key(f"draw-{len(now.draws)}"), border=False, enter_to_submit=False):
        way = st.selectbox(
            "How",
            list(ways.values()),
            help="At random suits most purposes. By verdict takes half from what the judge flagged, and by a "
            "field the same number from each value; figures are then weighted to make up for it.",
        )
        with st.container(horizontal=True):
            size = st.number_input("Items", 1, left, min(USUAL_SIZE, left))
            seed = st.number_input("Seed", value=0, help="The same seed draws the same items.")
        st.caption(
            f"From {counted(left, 'item')} not yet drawn, gold or not. A draw cannot be undone. The queue "
            "then serves the sample, and figures about judges rest on its gold alone."
        )
        submitted = st.form_submit_button("Draw", type="primary")
    if submitted:
        with messages():
            by = next(by for by, title in ways.items() if title == way)
            sampling.draw_sample(context.actor, context.name, size, by, seed)
            st.rerun()


def _plan(context: Context, judges: list[str]) -> None:
    st.subheader("How many labels?", anchor=False)
    with st.container(horizontal=True):
        explanation = "Half the width of the 95% interval of the overall rate."
        points = st.number_input("Wanted margin, ± points", 0.1, 50.0, 5.0, 1.0, "%.1f", help=explanation)
        judge = st.selectbox("Judge", judges, key=context.key("plan-judge")) if judges else None
    plan = estimating.plan(context.actor, context.name, judge, margin=as_share(points))
    st.markdown(plan.summary())
    plan_chart(plan, with_judge=judge is not None and plan.guided)


def _record(now: Overview) -> None:
    left, right = st.columns([5, 6], gap="large")
    with left:
        st.subheader("Draws", anchor=False)
        rows = [(moment(d.created_at), d.size, d.by or "at random", str(d.seed)) for d in now.draws]
        table(["When", "Items", "By", "Seed"], rows)
    with right:
        st.subheader("Strata", anchor=False)
        table(
            ["Stratum", "Items", "Drawn", "Gold", "Chance of being drawn"],
            [
                (s.name, s.items, s.drawn, s.gold, number(s.inclusion_probability, percent=True))
                for s in now.strata
            ],
        )
