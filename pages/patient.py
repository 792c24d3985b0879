"""What is this patient's risk, and what if the plan changes?"""

import streamlit as st

from riskcore.output.wording import words
from riskcore.output.wording.checks import where_checked
from riskcore.ui import link, show
from riskcore.ui.access import open_study
from riskcore.ui.patient import batch, fields, page, result
from riskcore.ui.patient.form_state import form_state

view = open_study()
study, state = view.study, form_state(view.id)
with st.container(horizontal=True, horizontal_alignment="distribute"):
    tab = link.tabs("patient", {"risk": "One patient", "list": "A list of patients"})
    if tab != "list":
        st.button(
            "Next patient", "slide-next-patient", icon=":material/person_add:", on_click=state.start_over
        )
horizon = study.horizons[0]
if study.spec.follow_up:
    when, today = st.columns([2, 1], gap="large")
    with when:
        horizon = show.horizon_picker(study)
    if tab != "list":
        with today:
            fields.today_field(study, state)

result.held_back(view, horizon)
if tab == "list":
    batch.patient_list(study, horizon)
else:
    page.one_patient(horizon, page.drawn_above(state))

show.note(f"{words.applies_to(study)} {where_checked(study, horizon)}")
show.note(f"{words.ASSOCIATIONS} {words.RESEARCH_ONLY}")
