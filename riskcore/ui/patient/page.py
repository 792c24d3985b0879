"""One patient and her plans, as a fragment: a changed input redraws them, and not the whole dashboard."""

from dataclasses import replace

import streamlit as st

from riskcore import store
from riskcore.analysis.patient.view import Scenario
from riskcore.output.wording import patient as wording
from riskcore.ui import access, show, slide
from riskcore.ui.patient import form, plan_file, plans, result, what_if
from riskcore.ui.patient.form_state import TODAY, FormState, form_state
from riskcore.ui.state import end_run, only_a_fragment_runs, session


def drawn_above(state: FormState) -> tuple[object, ...]:
    """What the fragment's buttons can change, but the page draws above it."""
    return state.today, state.faults.get(TODAY)


@access.fragment
def one_patient(horizon: float | None, above: tuple[object, ...]) -> None:
    view, own = access.open_study(), session()
    state, alone = form_state(view.id), only_a_fragment_runs()
    if drawn_above(state) != above or (alone and slide.showing()):
        st.rerun()
    if alone:
        own.told = set()
    _draw(view, state, horizon)
    if alone:  # fields come and go in here, and `hold` must know which are in the browser
        given = own.given
        end_run()
        own.given = given


def _draw(view: access.View, state: FormState, horizon: float | None) -> None:
    """The risk goes out first, and the slower details last. Each part keeps its place, and so its focus."""
    patient = replace(state.patient(view.study, horizon), wordings=store.wordings_of(view.study, view.record))
    obstacle = result.obstacle(patient, state)
    found = [None if obstacle else state.scenario(patient, own) for own in state.alternatives]
    scenarios = [each for each in found if isinstance(each, Scenario)]
    show.answer(obstacle or wording.comparison(patient, scenarios))
    with st.container():
        plan_file.waiting(patient, state, what_if.askable(patient))
    inputs, output = st.columns([5, 7], gap="large")
    slide.opens_with("her-form", "her-risks")
    shown = output.container(key="her-risks")
    with shown, st.container(key="risks"):
        if obstacle:
            result.no_risk(patient, state)
        else:
            result.headline(view, patient, scenarios)
    with inputs, st.container(key="her-form"):
        with st.container():
            plans.uploader(view.study, state)
        form.form(patient, state)
    with shown, st.container():
        if state.alternatives or not obstacle:
            what_if.plans(patient, state, found)
    with output:
        with st.container():
            plans.curves(view, state)
        if not obstacle:
            result.details(view, patient, state, scenarios)
            what_if.sweep(patient)
