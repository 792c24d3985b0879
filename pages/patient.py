"""What is this patient's risk, and what if the plan changes?"""

import streamlit as st

from riskcore.studies import words
from riskcore.ui import link, show
from riskcore.ui.access import open_study
from riskcore.ui.patient import batch, form, result, what_if
from riskcore.ui.patient.desk import desk_for

view = open_study()
study, desk = view.study, desk_for(view.id)
tab = link.tabs("patient", {"risk": "Risk", "what-if": "What if", "list": "A list of patients"})
horizon = study.horizons[0]
if study.spec.follow_up:
    when, today = st.columns([2, 1], gap="large")
    with when:
        horizon = show.horizon_picker(study)
    if tab != "list":
        with today:
            form.today_field(study, desk)

if tab == "list":
    batch.patient_list(study, horizon)
else:
    visit = desk.visit(study, horizon)
    obstacle = result.obstacle(visit, desk)
    assessment = None if obstacle else visit.assessment
    show.answer(visit.sentence(assessment) if assessment else str(obstacle))
    if tab == "what-if" and assessment:
        what_if.what_if(view, visit, desk)
    else:
        inputs, output = st.columns([5, 6], gap="large")
        if assessment:  # the risk goes out first, and the slower details last
            with output:
                result.headline(view, visit, desk)
        elif not desk.plan:
            with output:
                show.note("What you enter is not stored and not in the link, so a reload clears it.")
        with inputs:
            form.form(visit, desk)
        if assessment:
            with output:
                result.details(view, visit, desk)

show.note(f"{words.ASSOCIATIONS} {words.applies_to(study)} {words.RESEARCH_ONLY}")
