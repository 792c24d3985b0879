"""A study that is waiting or running, or that stopped before its end."""

import streamlit as st

from riskcore import store
from riskcore.actions import jobs
from riskcore.actions.jobs import Status
from riskcore.output.wording import words
from riskcore.ui import access, link, show
from riskcore.ui.cohort.fields import action, owned
from riskcore.ui.routes import go
from riskcore.ui.text import md

_STOPS = {"cancelled": "was cancelled", "interrupted": "was interrupted", "failed": "failed"}


def watch() -> None:
    st.session_state.pop(link.key("watched"), None)
    _progress()


@access.fragment(run_every=1)
def _progress() -> None:
    entry = owned()
    status = jobs.status(entry.id)
    if status.state not in ("queued", "running"):
        st.session_state[link.key("watched")] = True
        st.rerun()
    left = f", with {words.duration(status.seconds_left)} left" if status.seconds_left else ""
    doing = f"is {status.fraction:.0%} done{left}" if status.state == "running" else "is about to be fitted"
    show.answer(f"The risk model of “{entry.record.name}” {doing}.")
    st.progress(min(status.fraction, 1.0), md(status.stage or "Starting"))
    with st.container(horizontal=True, vertical_alignment="center"):
        action("Cancel", lambda: jobs.cancel(owned().id), icon=":material/stop:")
        show.note("You can close this tab. The run goes on, and the study waits for you under Studies.")


def go_on_if_watched(entry: access.Entry) -> None:
    """A run that ends under the viewer's eyes leads to its results."""
    if st.session_state.pop(link.key("watched"), False):
        go("risk_over_time" if store.manifest(entry.id).spec.follow_up else "compare")


def stopped(entry: access.Entry, status: Status) -> None:
    st.session_state.pop(link.key("watched"), None)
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
