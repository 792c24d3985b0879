"""A study that is waiting or running, or that stopped before its end."""

import pandas as pd
import streamlit as st

from riskcore import jobs, store
from riskcore.jobs import Status
from riskcore.jobs.workspace import Request, work
from riskcore.spec import Spec
from riskcore.store.format import reading, versioned
from riskcore.studies import words
from riskcore.ui import access, show
from riskcore.ui.cohort.fields import owned
from riskcore.ui.compare import radars
from riskcore.ui.routes import go
from riskcore.ui.text import md

_STOPS = {"cancelled": "was cancelled", "interrupted": "was interrupted", "failed": "failed"}


def watch(entry: access.Entry) -> None:
    _progress()
    with reading(entry.record.name):
        request = Request.model_validate(versioned((work(entry.id) / "request.json").read_bytes()))
    if request.spec.follow_up is None:
        _early_results(request.spec)


@access.fragment(run_every=1)
def _progress() -> None:
    with show.refusals():
        entry = owned()
        status = jobs.status(entry.id)
        if status.state == "finished":
            go("risk_over_time" if store.manifest(entry.id).spec.follow_up else "compare")
        if status.state not in ("queued", "running"):
            st.rerun()
        left = f", with {words.duration(status.seconds_left)} left" if status.seconds_left else ""
        doing = f"is {status.fraction:.0%} done{left}" if status.state == "running" else "is about to run"
        show.answer(f"“{entry.record.name}” {doing}.")
        st.progress(min(status.fraction, 1.0), md(status.stage or "Starting"))
        with st.container(horizontal=True, vertical_alignment="center"):
            cancelled = st.button("Cancel", icon=":material/stop:")
            show.note("You can close this tab. The run goes on, and the study waits for you under Studies.")
        if cancelled:
            jobs.cancel(entry.id)
            st.rerun()


@access.fragment(run_every=3)
def _early_results(spec: Spec) -> None:
    entry = access.entry()
    if entry and entry.is_owner and (early := jobs.status(entry.id).early):
        table = pd.DataFrame(early)
        table = table[table["half"] == spec.chooses_on].reset_index(drop=True)
        st.subheader(f"Candidates so far: {len(table)}", anchor=False)
        radars(table)


def stopped(entry: access.Entry, status: Status) -> None:
    show.answer(
        f"“{entry.record.name}” {_STOPS[status.state]} when it was {status.fraction:.0%} done. Whatever was"
        " finished is kept, unless you change the settings."
    )
    if status.message:
        st.error(md(status.message), icon=":material/error:")
    with st.container(horizontal=True):
        resume = st.button("Resume", type="primary", icon=":material/play_arrow:")
        reopen = st.button("Change the settings", icon=":material/edit:")
    if resume or reopen:
        with show.refusals():
            (jobs.resume if resume else jobs.reopen)(entry.id)
            st.rerun()
