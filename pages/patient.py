"""What is this patient's risk, and what if the plan changes?"""

import streamlit as st

from riskcore.ui import link, show
from riskcore.ui.access import open_study
from riskcore.ui.patient import batch, fields, form, result, what_if
from riskcore.ui.patient.form_state import TODAY, FormState, form_state
from riskcore.wording import words
from riskcore.wording.checks import where_checked
from riskcore.wording.patient import risk_sentence

view = open_study()
study, state = view.study, form_state(view.id)
with st.container(horizontal=True, horizontal_alignment="distribute"):
    tab = link.tabs("patient", {"risk": "Risk", "what-if": "What if", "list": "A list of patients"})
    if tab != "list":
        st.button(
            "Next patient",
            icon=":material/person_add:",
            on_click=state.start_over,
            disabled=state == FormState(),
        )
horizon = study.horizons[0]
if study.spec.follow_up:
    when, today = st.columns([2, 1], gap="large")
    with when:
        horizon = show.horizon_picker(study)
    if tab != "list":
        with today:
            fields.today_field(study, state)

if tab == "list":
    batch.patient_list(study, horizon)
else:
    patient = state.patient(study, horizon)
    obstacle = result.obstacle(patient, state)
    show.answer(obstacle or risk_sentence(patient))
    if tab == "what-if" and (not obstacle or {TODAY, *state.compared} >= state.faults.keys() > set()):
        what_if.what_if(view, patient, state, has_risk=not obstacle)
    else:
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

show.note(f"{words.applies_to(study)} {where_checked(study, horizon)}")
show.note(f"{words.ASSOCIATIONS} {words.RESEARCH_ONLY}")
