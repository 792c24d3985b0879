"""The patient's risk, and what stands behind it."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.formats import count
from riskcore.base.sentences import Sentence
from riskcore.output.charts.patient import curve_chart, reasons_chart
from riskcore.output.reports.cards import cards
from riskcore.output.reports.handout import clinicians_copy, handout
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words
from riskcore.output.wording.decision import decision_sentence, review_sentence
from riskcore.output.wording.handout import LONGEST_STEPS, usual_steps
from riskcore.ui import link, show
from riskcore.ui.access import View
from riskcore.ui.patient.form_state import FormState
from riskcore.ui.text import md


def obstacle(patient: PatientView, state: FormState) -> str | None:
    """Why no risk can be given, if none can."""
    study = patient.study
    if fault := state.fault(study.model, state.plan, state.faults):
        return fault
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
        return wording.needed(patient)
    return None


def cutoff(view: View, patient: PatientView) -> wording.Cutoff | None:
    return wording.cutoff_of(view.study, patient.horizon, view.record.decision(patient.horizon))


def held_back(view: View, horizon: float | None) -> None:
    """Above all else, that the team has decided against the model, or not to use it yet."""
    decision = view.record.decision(horizon)
    if decision and decision.standing != "use":
        tell = st.error if decision.standing == "do_not_use" else st.warning
        said = f"{decision_sentence(view.study, decision)} {review_sentence(decision)}"
        tell(md(said), icon=":material/front_hand:")


def action(view: View, patient: PatientView, scenarios: Sequence[Scenario] = ()) -> None:
    if said := wording.action(patient, cutoff(view, patient), scenarios):
        st.info(f"**{md(said)}**", icon=":material/flag:")
    decision = view.record.cutoff(patient.horizon)
    if decision and decision.review and decision.review < date.today():
        show.note(f"{decision_sentence(view.study, decision)} {review_sentence(decision)}")


def headline(view: View, patient: PatientView, state: FormState) -> None:
    """All that must be redrawn at once when an input changes."""
    assert patient.assessment
    st.html(cards(patient))
    if cut := cutoff(view, patient):
        hint = "" if view.record.decision(patient.horizon) else " Agree on one on the Cut-off page."
        st.markdown(f"**{md(wording.side_of_cutoff(patient, cut))}**{hint}")
    action(view, patient)
    show.doubt(view.study, patient.horizon)
    if unknown := wording.unknowns(patient):
        st.info(md(unknown), icon=":material/help:")
    show.notices(patient.assessment.notices)
    if note := wording.from_cohort(patient):
        show.note(note)


def details(view: View, patient: PatientView, state: FormState) -> None:
    assert patient.assessment
    st.markdown(md(wording.certainty(patient) or wording.no_range(view.study)))
    others = len(state.alternatives)
    label = f"Compare with {count(others, 'other plan')}" if others else "Compare with another plan"
    st.button(label, icon=":material/compare_arrows:", on_click=_compare, args=(state,))
    printing(view, patient, state)
    if view.study.spec.follow_up:
        curves, span, band = wording.curves(patient), None, {}
        if patient.is_vague:
            ends = [patient.assessment.low, patient.assessment.high]
            span = patient.over_time(ends, [patient.plan] * 2).to_numpy().T
            band = {f"{Sentence.BAND()}, low": span[0], f"{Sentence.BAND()}, high": span[1]}
        show.chart(
            curve_chart(curves, span, patient.average is not None),
            curves.assign(**band).reset_index(),
            "risk-curve",
        )
    if not patient.has_typical:
        return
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


def _compare(state: FormState) -> None:
    if not state.alternatives:
        state.add_alternative()
    link.put("patient", "what-if")


def printing(view: View, patient: PatientView, state: FormState, scenarios: Sequence[Scenario] = ()) -> None:
    """Both papers hold just the plans that are on the screen."""
    cut, decision = cutoff(view, patient), view.record.decision(patient.horizon)
    steps = usual_steps(patient, cut) if state.next_steps is None else state.next_steps
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show.file_button(
            "Patient’s handout",
            lambda: handout(patient, scenarios, steps, decision),
            "risk-handout.html",
            icon=":material/print:",
        )
        show.file_button(
            "Clinician’s copy",
            lambda: clinicians_copy(patient, scenarios, cut, steps, decision),
            "risk-clinicians-copy.html",
            icon=":material/print:",
        )
        if st.button("Edit what happens next", type="tertiary", icon=":material/edit:"):
            _edit_next_steps(state, steps)
    show.note(
        f"The handout says what happens next: “{steps}”" if steps else "The handout has lines to write on."
    )


@st.dialog("What happens next")
def _edit_next_steps(state: FormState, steps: str) -> None:
    text = st.text_area("As the patient will read it", steps, max_chars=LONGEST_STEPS, height=160)
    if st.button("Use this text", type="primary"):
        state.next_steps = text.strip()
        st.rerun()
