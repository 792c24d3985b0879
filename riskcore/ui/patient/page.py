"""The Risk and What if tabs, as a fragment: a changed input redraws them, and not the whole dashboard."""

import streamlit as st

from riskcore.output.wording import patient as wording
from riskcore.ui import access, link, show
from riskcore.ui.patient import form, result, what_if
from riskcore.ui.patient.form_state import TODAY, FormState, form_state
from riskcore.ui.state import end_run, only_a_fragment_runs, session


def drawn_above(state: FormState) -> tuple[object, ...]:
    """What the fragment's buttons can change, but the page draws above it."""
    return session().settings[link.key("patient")], state.today, state.faults.get(TODAY)


@access.fragment
def one_patient(tab: str, horizon: float | None, above: tuple[object, ...]) -> None:
    view, own = access.open_study(), session()
    state, alone = form_state(view.id), only_a_fragment_runs()
    if drawn_above(state) != above:
        st.rerun()
    if alone:
        own.told = set()
    _draw(view, state, tab, horizon)
    if alone:  # fields come and go in here, and `hold` must know which are in the browser
        given = own.given
        end_run()
        own.given = given


def _draw(view: access.View, state: FormState, tab: str, horizon: float | None) -> None:
    patient = state.patient(view.study, horizon)
    obstacle = result.obstacle(patient, state)
    if tab == "what-if" and (not obstacle or {TODAY, *state.compared} >= state.faults.keys() > set()):
        what_if.what_if(view, patient, state, obstacle)
        return
    show.answer(obstacle or wording.risk_sentence(patient))
    inputs, output = st.columns([5, 6], gap="large")
    if not obstacle:  # the risk goes out first, and the slower details last
        with output:
            result.headline(view, patient, state)
    elif not state.plan:
        with output:
            show.note("What you enter is not stored and not in the link, so a reload clears it.")
    with inputs:
        form.form(patient, state)
    if not obstacle:
        with output:
            result.details(view, patient, state)
