"""Rates by any fields, and the study that fits the project."""

import streamlit as st

from annotation.core.sample import BY_JUDGE
from annotation.workflows import projects
from annotation.workflows.reports import study_fit
from annotation.workflows.reports.report_items import GOLD, Basis
from annotation.workflows.reports.study_fit import Study
from pages.parts import results_forms as forms
from pages.parts.context import Context
from pages.parts.findings import draw_findings
from pages.parts.frame import empty, heading
from pages.parts.release_choice import choose_gold
from pages.parts.text import messages

RATES = "Rates by field"
_FORMS = {
    RATES: forms.rates,
    Study.TIERS: forms.tiers,
    Study.IMAGES: forms.images,
    Study.MONITORS: forms.monitors,
}


def results(context: Context) -> None:
    heading(context, "Results", "How the models did: rates with their intervals, and the items behind them.")
    if not projects.has_items(context.actor, context.name):
        empty(context, "There are no items to report on yet.", "import", "Import a file")
        return
    offer = study_fit.offer(context.actor, context.name)
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    fitting = [study for study, fits in offer.studies.items() if fits]
    views = list(dict.fromkeys([*fitting, RATES, *offer.studies]))
    view = bar.selectbox("Study", views, key=context.key("study"), width=230)
    source = GOLD
    if view != Study.MONITORS:
        source = bar.selectbox(
            "Labels from", offer.sources, format_func=_named, key=context.key("source"), width=210
        )
    with bar:
        release, split = choose_gold(context) if source == GOLD else (None, None)
    form = bar.container(horizontal=True, vertical_alignment="bottom", width="content")
    with bar.popover("Items", icon=":material/filter_list:"):
        definitions = []
        # A slip here must not take the other choices off the page, which would forget them.
        with messages():
            wanted = forms.definitions(context, offer)
            offer = study_fit.offer(context.actor, context.name, wanted) if wanted else offer
            definitions = wanted
        where, cluster, keep_blocked = forms.narrowing(context, offer)
        all_gold = st.checkbox(
            "Use all gold, unweighted, and not only a sample", key=context.key("results-all-gold")
        )
    basis = Basis(source, where, definitions, cluster, keep_blocked, release, split, all_gold)
    with form:
        run = _FORMS[view](context, offer, basis)
    if run is None:
        st.info("Say under **Fields** which of the project's fields play each part in this study.")
        return
    draw_findings(context, run(), view)


def _named(source: str) -> str:
    return "Gold" if source == GOLD else f"Judge {source.removeprefix(BY_JUDGE)}"
