"""The form for a judge that asks a model, and its dry run."""

from dataclasses import replace

import streamlit as st

from annotation.core.judge import Definition, JudgeKind, Only, Style, Version
from annotation.core.model_run import MOST_CONCURRENCY
from annotation.workflows import endpoints
from annotation.workflows.judge_runs import judge_examples, judge_history, judge_plans
from annotation.workflows.judge_runs.judge_drafts import Changes
from annotation.workflows.judge_runs.judge_plans import Order
from pages.parts.context import Context
from pages.parts.model_runs import NO_ADDRESS, show_dry_run

_STYLES = {Style.DIRECT: "Direct: the verdict alone", Style.EVIDENCE: "Evidence: quotes first"}
_ITEMS = {Only.GOLD: "Gold items", Only.DEV: "Dev side", Only.TEST: "Test side", Only.ALL: "All items"}


def judge_form(context: Context, versions: list[Version], running: bool) -> Order | None:
    """The order, once Run is pressed."""
    latest = {version.name: version.definition for version in versions}
    asking = {name: one for name, one in latest.items() if one.kind is JudgeKind.MODEL}
    addresses = endpoints.offered(context.actor, context.name)
    # Whoever comes back most often wants to go on with the last judge, not to start it afresh.
    st.session_state.setdefault(context.key("from"), next(reversed(asking), None))
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True):
            chosen = st.selectbox(
                "Start from", list(asking), None, key=context.key("from"), placeholder="A new judge"
            )
            key = context.key(f"judge-form-{chosen or ''}")
            name = st.text_input("Name", chosen or "judge", key=f"{key}-name")
        before = asking.get(chosen or "", Definition(JudgeKind.MODEL))
        order = _order(context, key, name, before, addresses)
        with st.container(horizontal=True):
            run = st.button("Run", type="primary", disabled=running or not addresses)
            dry = st.button("Dry run", help="Shows the first request and the cost. Sends nothing.")
    with right:
        prompt = st.text_area(
            "Prompt",
            before.prompt if before.edited else judge_history.prompt(context.actor, context.name),
            key=f"{key}-prompt",
            height=385,
            help="An edit makes a new version. The item and the form of the reply are added to it.",
        )
    order = replace(order, changes=replace(order.changes, prompt=prompt))
    if not addresses:
        st.info(NO_ADDRESS, icon=":material/info:")
    if dry:
        show_dry_run(judge_plans.dry_run(context.actor, context.name, order))
    return order if run else None


def _order(context: Context, key: str, name: str, before: Definition, addresses: list[str]) -> Order:
    available = len(judge_examples.available(context.actor, context.name))
    with st.container(horizontal=True):
        model = st.text_input("Model", before.model, key=f"{key}-model", placeholder="As its server names it")
        address = st.selectbox(
            "Address", addresses, key=context.key("address"), help="Named by whoever started the server."
        )
    with st.container(horizontal=True):
        styles = list(_STYLES)
        style = st.selectbox(
            "Style", styles, styles.index(before.style), _STYLES.__getitem__, key=f"{key}-style"
        )
        examples = st.number_input(
            f"Examples ({available:,} available)",
            min_value=0,
            value=len(before.examples),
            key=f"{key}-examples",
            help="Adjudicated items from a release's dev side, the judge's own mistakes first.",
        )
    with st.container(horizontal=True):
        only = st.selectbox("Items", list(_ITEMS), format_func=_ITEMS.__getitem__, key=context.key("only"))
        limit = st.number_input("At most", 1, value=None, key=context.key("limit"), placeholder="No limit")
    with st.expander("More options"):
        withhold = st.checkbox(
            "Withhold the reasoning in items", before.withhold_reasoning, key=f"{key}-withhold"
        )
        constrained = st.checkbox(
            "Have the server hold replies to a JSON schema", before.constrained, key=f"{key}-constrained"
        )
        tuned = st.checkbox(
            "The model was fine-tuned on the dev side", before.tuned_on_dev, key=f"{key}-tuned"
        )
        again = st.checkbox("Ask again where the verdict is invalid", key=context.key("again"))
        with st.container(horizontal=True):
            temperature = st.number_input(
                "Temperature", 0.0, 2.0, float(before.temperature), 0.1, key=f"{key}-temperature"
            )
            max_tokens = st.number_input("Longest reply, in tokens", 1, value=None, placeholder="No limit")
        with st.container(horizontal=True):
            concurrency = st.number_input("Requests at a time", 1, MOST_CONCURRENCY, Order.concurrency)
            timeout = st.number_input("Seconds to wait for a reply", 1, value=int(Order.timeout))
    changes = Changes(
        model=model,
        style=style,
        withhold_reasoning=withhold,
        temperature=temperature,
        examples=examples,
        tuned_on_dev=tuned,
        constrained=constrained,
    )
    return Order(name, changes, address, only, limit, again, concurrency, max_tokens, timeout)
