"""The form that exports a release's dev side for fine-tuning a judge."""

from functools import partial

import streamlit as st

from annotation.core.judge import Version
from annotation.workflows import projects
from annotation.workflows.exports import releases, training_data
from annotation.workflows.exports.training_data import TrainingData
from pages.parts.context import Context
from pages.parts.downloads import Download, file_name
from pages.parts.frame import empty
from pages.parts.text import literal


def training_data_form(context: Context, versions: list[Version]) -> None:
    names = [release.name for release in reversed(releases.every_release(context.actor, context.name))]
    if not names:
        empty(context, "Fine-tuning data is a release's dev side.", "releases", "Make a release")
        return
    st.caption(
        "Chats with the gold label as the reply. Leave a category out to test how a judge generalises."
    )
    with st.container(horizontal=True):
        release = st.selectbox("Release", names, key=context.key("training-release"))
        asking = [version.full_name for version in versions if version.definition.prompt]
        judge = st.selectbox(
            "Prompt of", asking, None, key=context.key("training-of"), placeholder="The rubric"
        )
        fields = projects.fields(context.actor, context.name)
        field = st.selectbox("Leave out by", fields, None, key=context.key("training-by"), placeholder="None")
        known = training_data.category_names(context.actor, context.name, field) if field else []
        values = st.multiselect("Categories", known, key=context.key(f"training-{field}"), disabled=not field)
    leave_out = tuple((field or "", value) for value in values)
    export = partial(training_data.export_training_data, context.actor, context.name)
    write = partial(export, release=release, judge=judge, leave_out=leave_out)
    download = Download(context, "training")
    download.button("Download", file_name(context.name, release, "training.jsonl"), write, type="primary")
    if written := download.outcome():
        st.success(literal(TrainingData(**written).summary()))
