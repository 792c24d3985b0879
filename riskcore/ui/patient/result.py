"""The patient's risk, and what stands behind it."""

import streamlit as st

from riskcore import jobs
from riskcore.charts.patient import curve_chart, reasons_chart
from riskcore.reports.cards import cards
from riskcore.reports.handout import handout
from riskcore.studies import words
from riskcore.studies.costs import natural_ratio
from riskcore.studies.visit import Visit
from riskcore.ui import link, show
from riskcore.ui.access import View
from riskcore.ui.patient.desk import Desk
from riskcore.ui.text import md


def obstacle(visit: Visit, desk: Desk) -> str | None:
    """Why no risk can be given, if none can."""
    study = visit.study
    if desk.today is not None and visit.now is None:
        return "Enter the age at entry too, or clear the age now."
    if visit.now is not None and visit.horizon is not None:
        if visit.now < 0:
            return "The age now is before the age at entry. Correct one of them."
        if visit.now >= visit.horizon:
            last = study.horizons[-1]
            assert last is not None
            remedy = (
                "Choose a later time for the risk." if visit.now < last else "The model reaches no further."
            )
            reached = words.horizon(study, visit.horizon if visit.now < last else last)
            since = "" if visit.entry_age is None else " after the age at entry"
            return f"This patient has already reached {reached}{since}. {remedy}"
    if visit.assessment is None:
        return "Enter what you know about the patient to see the risk. Anything can be left unknown."
    return None


def _cutoff(view: View, visit: Visit) -> str:
    saved = view.record.cutoff(visit.horizon)
    return visit.cutoff_words(
        saved.ratio if saved else natural_ratio(view.study, visit.horizon), saved is not None
    )


def headline(view: View, visit: Visit, desk: Desk) -> None:
    """All that must be redrawn at once when an input changes."""
    assert visit.assessment
    st.html(cards(visit))
    hint = "" if view.record.cutoff(visit.horizon) else " Agree on one on the Costs page."
    st.markdown(f"**{md(_cutoff(view, visit))}.**{hint}")
    show.doubt(view.study, visit.horizon)
    if unknown := visit.unknown_words():
        st.info(md(unknown), icon=":material/help:")
    show.notices(visit.assessment.notices)
    if visit.held_out is not None:
        show.note("This patient is in the cohort, so the risk is from a fit that had not seen them.")
    elif desk.row:
        show.note(
            "The form began as a patient of the cohort. The model has seen that patient, so this risk leans"
            " toward what happened to them."
        )


def details(view: View, visit: Visit, desk: Desk) -> None:
    assert visit.assessment
    st.markdown(md(visit.certainty_words() or _await_range(view)))
    with st.container(horizontal=True):
        st.button("Pin this plan and compare", icon=":material/push_pin:", on_click=_pin, args=(desk,))
        handout_button(view, visit, desk)
    if view.study.spec.follow_up:
        curves, axis = visit.curves()
        ends = [visit.assessment.low, visit.assessment.high]
        span = visit.over_time(ends).to_numpy().T if visit.assessment.is_vague(visit.index) else None
        band = (
            {}
            if span is None
            else dict(
                zip(("With plausible unknowns, low", "With plausible unknowns, high"), span, strict=True)
            )
        )
        show.chart(
            curve_chart(curves, axis, span), curves.assign(**band).reset_index(names=axis), "risk-curve"
        )
    typical, reasons = visit.reasons()
    st.subheader("Why", anchor=False)
    if reasons.empty:
        show.note("This is the typical patient: the commonest categories, with the numbers usual for them.")
        return
    risk = words.in_100(visit.assessment.risks[visit.index])
    show.note(
        f"From a typical patient's {words.in_100(typical)} to this patient's {risk}. Inputs that go together"
        " count as one."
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


def _pin(desk: Desk) -> None:
    if not desk.alternatives:
        desk.add_alternative()
    link.put("patient", "what-if")


def handout_button(view: View, visit: Visit, desk: Desk) -> None:
    show.file_button(
        "Handout to print",
        lambda: handout(visit, desk.scenarios(visit), _cutoff(view, visit)),
        "risk-handout.html",
        icon=":material/print:",
    )
