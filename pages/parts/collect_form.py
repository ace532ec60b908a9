"""The form that collects responses, and its dry run."""

import streamlit as st

from annotation.core.collection import Order, named_models
from annotation.core.model_run import MOST_CONCURRENCY
from annotation.core.records import Mapping
from annotation.core.stimuli import Rendered
from annotation.workflows.stimuli import stimuli
from pages.parts.context import Context
from pages.parts.model_runs import NO_ADDRESS, show_dry_run


def collect_form(
    context: Context, addresses: list[str], rendered: Rendered | None, running: bool
) -> int | None:
    """The job, once Collect is pressed."""
    left, right = st.columns(2, gap="large")
    with left:
        table = st.file_uploader("Table of prompts", key=context.key("prompts"))
        st.caption(
            f"Without a table, the prompts are the {rendered.images:,} rendered images."
            if rendered
            else "Any file that Import reads. Prompts with images come as a zip, or from Render images."
        )
        mapping = _mapping()
        system = st.text_area("System message", placeholder="None", height=100)
    with right:
        models = st.text_area(
            "Models, one on each line",
            placeholder="As their server names them",
            help="With NAME=MODEL, the items carry that name.",
            height=100,
        )
        with st.container(horizontal=True):
            address = st.selectbox("Address", addresses, help="Named by whoever started the server.")
            trials = st.number_input("Trials", 1, 1000, Order.trials, width=130)
            temperature = st.number_input("Temperature", 0.0, 2.0, Order.temperature, 0.1, width=130)
        with st.expander("Limits"):
            with st.container(horizontal=True):
                limit = st.number_input("Most requests", 1, value=None, placeholder="No limit")
                max_tokens = st.number_input(
                    "Longest response, in tokens", 1, value=None, placeholder="No limit"
                )
            with st.container(horizontal=True):
                concurrency = st.number_input("Requests at a time", 1, MOST_CONCURRENCY, Order.concurrency)
                timeout = st.number_input("Seconds to wait for a response", 1, value=int(Order.timeout))
        lacks_prompts = table is None and rendered is None
        with st.container(horizontal=True):
            run = st.button("Collect", type="primary", disabled=running or lacks_prompts or not addresses)
            dry = st.button(
                "Dry run", help="Shows the first request and the cost. Sends nothing.", disabled=lacks_prompts
            )
    if not addresses:
        st.info(NO_ADDRESS, icon=":material/info:")
    if not (run or dry):
        return None
    named = named_models([line for line in models.splitlines() if line.strip()])
    order = Order(
        named, address, trials, temperature, system.strip(), limit, concurrency, max_tokens, timeout
    )
    if run:
        return stimuli.start_collect(context.actor, context.name, table, mapping, order)
    with st.spinner("Checking the prompts"):
        planned = stimuli.dry_run(context.actor, context.name, table, mapping, order)
    show_dry_run(planned)
    return None


def _mapping() -> Mapping:
    def given(title: str, placeholder: str = "By its usual name") -> str | None:
        return st.text_input(title, placeholder=placeholder, key=f"collect-{title}").strip() or None

    with st.expander("Columns"):
        with st.container(horizontal=True):
            item_id, group = given("Id"), given("Group", "pair, else the id")
        with st.container(horizontal=True):
            prompt, conversation, image = given("Prompt"), given("Messages"), given("Image")
        with st.container(horizontal=True):
            sheet, encoding = given("Sheet", ""), given("Encoding", "")
    return Mapping(item_id, prompt, None, conversation, image, group, sheet=sheet, encoding=encoding)
