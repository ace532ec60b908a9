"""Running a judge: a model, keywords or a council, and the data to fine-tune one."""

import streamlit as st

from annotation.core.judge import KEYWORDS, VERSION_MARK
from annotation.core.judge_run import Tally
from annotation.core.wording import moment
from annotation.workflows import projects
from annotation.workflows.jobs import Job, JobState
from annotation.workflows.judge_checks import judge_report
from annotation.workflows.judge_runs import judge_council, judge_history, judge_jobs
from annotation.workflows.judge_runs.judge_drafts import Changes
from annotation.workflows.judge_runs.judge_plans import Order
from pages.parts.context import Context
from pages.parts.figures import table
from pages.parts.frame import empty, heading
from pages.parts.items import item_table
from pages.parts.judge_form import judge_form
from pages.parts.model_runs import show_progress, show_tally
from pages.parts.text import literal, messages
from pages.parts.training_data import training_data_form

_WATCHED = "watched-judge"


def run_judge(context: Context) -> None:
    heading(context, "Run a judge", "Ask a model for verdicts, by the rubric that people used.")
    if not projects.has_items(context.actor, context.name):
        empty(context, "There are no items to judge yet.", "import", "Import items")
        return
    job = judge_jobs.latest(context.actor, context.name)
    running = job is not None and job.state is JobState.RUNNING
    # Always there, so that the tabs below keep their place and their state.
    with st.container():
        if job and running:
            st.session_state[context.key(_WATCHED)] = job.id
            show_progress(context, judge_jobs.running, judge_jobs.stop)
        elif job and st.session_state.get(context.key(_WATCHED)) == job.id:
            _show_result(context, job)

    made = judge_history.every_version(context.actor, context.name)
    model, keywords, council, versions, training = st.tabs(
        ["Model", "Keywords", "Council", "Versions", "Fine-tuning data"], key="judge-tab", on_change="rerun"
    )
    with model, messages():
        if order := judge_form(context, made, running):
            _start(context, order)
    with keywords, messages():
        _keywords(context, running)
    with council, messages():
        _council(context)
    # These two read every verdict or every item, which is too slow for each change in a form.
    if versions.open:
        with versions, messages():
            _versions(context)
    if training.open:
        with training, messages():
            training_data_form(context, made)


def _start(context: Context, order: Order) -> None:
    st.session_state[context.key(_WATCHED)] = judge_jobs.start(context.actor, context.name, order)
    st.rerun()


def _show_result(context: Context, job: Job) -> None:
    if job.state is JobState.FAILED:
        (st.info if job.result == judge_jobs.STOPPED else st.error)(literal(job.result))
        return
    tally, links = Tally(**job.result), {"judges": "Check it against gold"}
    if not tally.judge.endswith(f"{VERSION_MARK}1"):
        links["compare"] = "Compare versions"
    show_tally(context, tally, links)


def _keywords(context: Context, running: bool) -> None:
    st.caption("A baseline that needs no model. It flags an item if the model's words hold a keyword.")
    name = st.text_input("Name", KEYWORDS, key=context.key("keywords-name"), width=420)
    given = st.text_area(
        "Keywords, one on each line",
        key=context.key("keywords"),
        placeholder="Empty: built-in phrases with which a refusal opens",
        width=420,
    )
    if st.button("Run keywords", type="primary", disabled=running):
        phrases = tuple(line for line in given.splitlines() if line.strip())
        _start(context, Order(name, Changes(keywords=phrases)))


def _council(context: Context) -> None:
    st.caption("The members' most common verdict becomes the council's. A tie is shown, and never broken.")
    name = st.text_input("Name", "council", key=context.key("council-name"), width=420)
    names = [one for one in judge_report.judge_names(context.actor, context.name) if one != name]
    members = st.multiselect("Members", names, key=context.key("members"), width=420)
    if st.button("Count the votes", type="primary", disabled=len(members) < 2):
        st.session_state[context.key("count")] = judge_council.hold_vote(
            context.actor, context.name, name, members
        )
        st.rerun()
    if count := st.session_state.get(context.key("count")):
        st.success(literal(count.summary()))
        if count.ties:
            item_table(context, "ties", ["Tied item", "Votes"], [(tie.id, tie.votes) for tie in count.ties])


def _versions(context: Context) -> None:
    entries = judge_history.versions(context.actor, context.name)
    if not entries:
        st.caption("No judge has been run here yet. Each change to one makes a version, listed here.")
        return
    st.caption("A judge's plain name means its latest version. Earlier ones keep their verdicts.")
    table(
        ["Judge", "Is", "Verdicts", "Invalid", "Tokens in", "Tokens out", "Made"],
        [
            (
                one.version.full_name,
                one.version.definition.summary(),
                one.usage.verdicts,
                one.usage.invalid,
                one.usage.input_tokens,
                one.usage.output_tokens,
                moment(one.version.created_at),
            )
            for one in reversed(entries)
        ],
    )
    definitions = {one.version.full_name: one.version.definition for one in reversed(entries)}
    asked = [name for name, definition in definitions.items() if definition.prompt]
    if name := st.selectbox("Show the prompt of", asked, None, key=context.key("shown"), width=260):
        st.code(definitions[name].prompt, language=None, wrap_lines=True)
        if examples := definitions[name].examples:
            item_table(context, "examples", ["Example", "Settled as"], [(e.id, e.label) for e in examples])
