"""Stimuli: rendering instructions into images, and collecting the models' responses."""

import streamlit as st

from annotation.core.collection import Collected
from annotation.core.stimuli import Rendered
from annotation.workflows import endpoints, jobs
from annotation.workflows.access import Actor
from annotation.workflows.jobs import Job, JobState
from annotation.workflows.stimuli import stimuli
from pages.parts.collect_form import collect_form
from pages.parts.context import Context
from pages.parts.frame import heading
from pages.parts.gallery import gallery
from pages.parts.model_runs import show_progress, show_tally
from pages.parts.render_form import render_form
from pages.parts.text import literal, messages

_WATCHED = "watched-stimuli"


def stimuli_page(context: Context) -> None:
    heading(context, "Stimuli", "Draw instructions into images, and ask the models under test to respond.")
    running = stimuli.running(context.actor, context.name)
    # Always there, so that the tabs below keep their place and their state.
    with st.container():
        if running:
            st.session_state[context.key(_WATCHED)] = running[0], running[1].id
            show_progress(context, _running_job, stimuli.stop)
        elif watched := st.session_state.get(context.key(_WATCHED)):
            _show_result(context, *watched)

    addresses = endpoints.offered(context.actor, context.name)
    rendered = stimuli.rendered(context.actor, context.name)
    render, collect = st.tabs(["Render images", "Collect responses"])
    with render:
        form, images = st.columns([2, 3], gap="large")
        with form, messages():
            _watch(context, stimuli.RENDER, render_form(context, addresses, bool(running)))
        with images, messages():
            gallery(context, rendered)
    with collect, messages():
        _watch(context, stimuli.COLLECT, collect_form(context, addresses, rendered, bool(running)))


def _watch(context: Context, kind: str, job: int | None) -> None:
    if job is not None:
        st.session_state[context.key(_WATCHED)] = kind, job
        st.rerun()


def _running_job(actor: Actor, project: str) -> Job | None:
    running = stimuli.running(actor, project)
    return running[1] if running else None


def _show_result(context: Context, kind: str, job_id: int) -> None:
    job = jobs.latest(context.actor, context.name, kind, job_id)
    if job is None:
        return
    if job.state is JobState.FAILED:
        (st.info if job.result == stimuli.STOPPED else st.error)(literal(job.result))
    elif kind == stimuli.RENDER:
        st.success(literal(f"Rendered {Rendered(**job.result).summary()}"))
    else:
        show_tally(context, Collected(**job.result), {"projects": "See what comes next"})
