"""The patient's risk, and what stands behind it."""

import streamlit as st

from riskcore import jobs
from riskcore.charts.patient import curve_chart, reasons_chart
from riskcore.evidence.costs import natural_ratio
from riskcore.formats import capitalised
from riskcore.patient.view import PatientView
from riskcore.reports.cards import cards
from riskcore.reports.handout import handout
from riskcore.ui import link, show
from riskcore.ui.access import View
from riskcore.ui.patient.form_state import FormState
from riskcore.ui.text import md
from riskcore.wording import patient as wording
from riskcore.wording import words


def obstacle(patient: PatientView, state: FormState) -> str | None:
    """Why no risk can be given, if none can."""
    study = patient.study
    if state.today is not None and patient.now is None:
        return "Enter the age at entry too, or clear the age now."
    if patient.now is not None and patient.horizon is not None:
        if patient.now < 0:
            return "The age now is before the age at entry. Correct one of them."
        if patient.now >= patient.horizon:
            last = study.horizons[-1]
            assert last is not None
            reached, remedy = words.horizon(study, patient.horizon), "Choose a later time for the risk."
            if patient.now >= last:
                reached, remedy = words.horizon(study, last), "The model reaches no further."
            since = "" if patient.entry_age is None else " after the age at entry"
            return f"This patient has already reached {reached}{since}. {remedy}"
    if patient.assessment is None:
        return "Enter what you know about the patient to see the risk. Anything can be left unknown."
    return None


def _cutoff(view: View, patient: PatientView) -> str:
    saved = view.record.cutoff(patient.horizon)
    ratio = saved.ratio if saved else natural_ratio(view.study, patient.horizon)
    return wording.side_of_cutoff(patient, ratio, saved is not None)


def headline(view: View, patient: PatientView, state: FormState) -> None:
    """All that must be redrawn at once when an input changes."""
    assert patient.assessment
    st.html(cards(patient))
    hint = "" if view.record.cutoff(patient.horizon) else " Agree on one on the Costs page."
    st.markdown(f"**{md(capitalised(_cutoff(view, patient)))}.**{hint}")
    show.doubt(view.study, patient.horizon)
    if unknown := wording.unknowns(patient):
        st.info(md(unknown), icon=":material/help:")
    show.notices(patient.assessment.notices)
    if patient.held_out is not None:
        show.note("This patient is in the cohort, so the risk is from a fit that had not seen them.")
    elif state.row:
        show.note(
            "The form began as a patient of the cohort. The model has seen that patient, so this risk leans"
            " toward what happened to them."
        )


def details(view: View, patient: PatientView, state: FormState) -> None:
    assert patient.assessment
    st.markdown(md(wording.certainty(patient) or _await_range(view)))
    with st.container(horizontal=True):
        st.button("Pin this plan and compare", icon=":material/push_pin:", on_click=_pin, args=(state,))
        handout_button(view, patient, state)
    if view.study.spec.follow_up:
        curves, span, band = wording.curves(patient), None, {}
        if patient.is_vague:
            span = patient.over_time([patient.assessment.low, patient.assessment.high]).to_numpy().T
            band = {"With plausible unknowns, low": span[0], "With plausible unknowns, high": span[1]}
        show.chart(curve_chart(curves, span), curves.assign(**band).reset_index(), "risk-curve")
    typical, reasons = wording.reasons(patient)
    st.subheader("Why", anchor=False)
    if reasons.empty:
        show.note("This is the typical patient: the commonest categories, with the numbers usual for them.")
        return
    show.note(
        f"From a typical patient's {words.in_100(typical)} to this patient's {words.in_100(patient.risk)}."
        " Inputs that go together count as one."
    )
    show.chart(reasons_chart(reasons), reasons, "reasons")


def _await_range(view: View) -> str:
    if view.study.summary.recalibrated:
        return (
            "This recalibrated copy cannot say how sure the risk is, because its original could not when the"
            " copy was made. For a range, recalibrate from an original that gives one."
        )
    if view.study.patients is None and view.is_owner:
        return "This copy of the study was made without its refits, so it cannot say how sure the risk is."
    if view.study.patients is None:
        return "The study cannot yet say how sure the risk is."
    if not st.session_state.get(asked := f"range-asked/{view.id}"):
        st.session_state[asked] = True
        jobs.resume(view.id)
    return "How sure this is will show shortly: the model is being refitted on other samples."


def _pin(state: FormState) -> None:
    if not state.alternatives:
        state.add_alternative()
    link.put("patient", "what-if")


def handout_button(view: View, patient: PatientView, state: FormState) -> None:
    show.file_button(
        "Handout to print",
        lambda: handout(patient, state.scenarios(patient), _cutoff(view, patient)),
        "risk-handout.html",
        icon=":material/print:",
    )
