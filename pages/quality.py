"""Each person's pace and accuracy, and setting somebody's labels aside."""

import streamlit as st

from annotation.workflows.figures import quality as workflow
from annotation.workflows.figures.quality import PersonQuality
from annotation.workflows.labelling.setting_aside import set_aside
from pages.parts.charts import intervals
from pages.parts.colours import GOLD
from pages.parts.context import Context
from pages.parts.figures import in_table, table
from pages.parts.frame import empty, heading

_MOST_DRAWN = 15


def quality(context: Context) -> None:
    heading(
        context, "Quality", "Each person's pace and accuracy, with 95% intervals. Skips count against nobody."
    )
    people = workflow.quality(context.actor, context.name)
    if not people:
        empty(context, "Nobody labels in this project yet.", "team", "Invite people")
        return
    settings = context.project.settings
    columns: dict[str, list[object]] = {
        "Person": [one.name for one in people],
        "Labels": [one.labels for one in people],
        "Agrees with the others": [in_table(one.agreement, percent=True) for one in people],
        "Median seconds a label": [in_table(one.seconds_per_label, digits=1) for one in people],
    }
    if settings.check_rate or any(one.checks.value is not None for one in people):
        columns["Right on checks"] = [in_table(one.checks, percent=True) for one in people]
    if settings.practice_items or any(one.practice.value is not None for one in people):
        columns["Right in practice"] = [in_table(one.practice, percent=True) for one in people]
    columns["Set aside"] = [one.set_aside for one in people]
    table(list(columns), zip(*columns.values(), strict=True))
    if not settings.check_rate:
        context.link("settings", "Hidden check items are off. Turn them on in the settings")

    chart, action = st.columns([3, 2], gap="large")
    with chart:
        st.subheader("Agreement with the others", anchor=False)
        lowest = sorted(
            (one for one in people if one.agreement.value is not None),
            key=lambda one: one.agreement.value or 0,
        )
        which = (
            f"The {_MOST_DRAWN} lowest of {len(lowest):,}" if len(lowest) > _MOST_DRAWN else "Lowest first"
        )
        st.caption(f"{which}. Where only two people share the items, a low figure does not say who is right.")
        intervals([(one.name, one.agreement, GOLD) for one in lowest[:_MOST_DRAWN]], "Agreement")
    with action:
        _set_aside(context, {one.name: one for one in people})


def _set_aside(context: Context, people: dict[str, PersonQuality]) -> None:
    st.subheader("Set labels aside", anchor=False)
    st.caption(
        "They stop counting towards gold and agreement, and their items go out again. Nothing is deleted."
    )
    name = st.selectbox("Person", list(people), None, placeholder="Choose a person", key=context.key("aside"))
    aside = name is not None and people[name].set_aside
    if (
        st.button(
            "Let their labels count again" if aside else "Set their labels aside", disabled=name is None
        )
        and name
    ):
        set_aside(context.actor, context.name, name, not aside)
        st.rerun()
