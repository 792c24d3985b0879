"""The patient's risk, and what stands behind it."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import streamlit as st

from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.sentences import Sentence
from riskcore.data.wordings import LONGEST_STEPS
from riskcore.output.charts.patient import curve_chart
from riskcore.output.reports.cards import cards, cohort_card, styled
from riskcore.output.reports.handout import clinicians_copy, handout
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words
from riskcore.output.wording.decision import decision_sentence, review_sentence
from riskcore.output.wording.handout import usual_steps
from riskcore.ui import show
from riskcore.ui.access import View
from riskcore.ui.patient.fields import corrections
from riskcore.ui.patient.form_state import FormState
from riskcore.ui.state import hold
from riskcore.ui.text import md


def obstacle(patient: PatientView, state: FormState) -> str | None:
    """Why no risk can be given, if none can."""
    study = patient.study
    if fault := state.fault(study.model, state.plan, state.faults):
        return fault
    if patient.plan and (said := wording.without_start(patient)):
        return said
    if state.today is not None and patient.now is None:
        return "Enter the age at entry too, or clear the age now."
    if patient.now is not None and patient.horizon is not None:
        if patient.now < (patient.start if study.spec.late_entry else 0):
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


def held_back(view: View, horizon: float | None) -> None:
    """Above all else, that the team has decided against the model, or not to use it yet."""
    decision = view.record.decision(horizon)
    if decision and decision.standing != "use":
        tell = st.error if decision.standing == "do_not_use" else st.warning
        said = f"{decision_sentence(view.study, decision)} {review_sentence(decision)}"
        tell(md(said), icon=":material/front_hand:")


def no_risk(patient: PatientView, state: FormState) -> None:
    """In place of the risk: what a slip may have meant, and the cohort's own."""
    corrections(patient.study, state.faults, state.set, "present")
    if not (state.faults or patient.now) and (cohort := cohort_card(patient)):
        st.html(styled(cohort))
    if not state.plan:
        show.note("What you enter is not stored and not in the link, so a reload clears it.")


def headline(view: View, patient: PatientView, scenarios: Sequence[Scenario]) -> None:
    """All that must be redrawn at once when an input changes."""
    decision = view.record.decision(patient.horizon)
    st.html(cards(patient, scenarios, decision))
    if example := wording.made_up(patient):
        st.info(md(example), icon=":material/science:")
    if not scenarios and (side := wording.side_of_cutoff(patient, decision)):
        st.markdown(f"**{md(side)}**")
    if action := wording.action(patient, decision, scenarios):
        st.info(f"**{md(action)}**", icon=":material/flag:")
    show.doubt(view.study, patient.horizon)
    if unknown := wording.unknowns(patient, decision):
        st.info(md(unknown), icon=":material/help:")
    for warning in wording.warnings(patient, scenarios):
        with show.private():
            st.warning(md(warning), icon=":material/warning:")
    notes = [wording.about_range(view.study), wording.from_cohort(patient)]
    if decision is None:
        notes.append("Nobody is flagged until the team agrees on the Cut-off page.")
    elif wording.agreed(decision) and decision.review and decision.review < date.today():
        notes += [decision_sentence(view.study, decision), review_sentence(decision)]
    show.note(" ".join(filter(None, notes)))


def details(view: View, patient: PatientView, state: FormState, scenarios: Sequence[Scenario]) -> None:
    with st.container(gap="xsmall"):
        _reasons(patient, state)
    _printing(view, patient, state, scenarios)
    if view.study.spec.follow_up:
        assert patient.assessment
        curves, span, band = wording.curves(patient, scenarios), None, {}
        if not scenarios and patient.assessment.ranges is not None:
            span = patient.over_time([*patient.assessment.ranges], [patient.plan] * 2).to_numpy().T
            band = {f"{Sentence.BAND()}, low": span[0], f"{Sentence.BAND()}, high": span[1]}
        chart = curve_chart(curves, span, patient.average is not None)
        show.chart(chart, curves.assign(**band).reset_index(), "risk-curve")


def _reasons(patient: PatientView, state: FormState) -> None:
    """Each stands in the words of the handout, which has those that are ticked."""

    def tick(name: str, key: str) -> None:
        state.unticked = state.unticked - {name} if st.session_state[key] else state.unticked | {name}

    if not (patient.study.model.estimates_unknowns and patient.study.model.has_range):
        return
    st.subheader("Why", anchor=False)
    for reason in patient.reasons:
        name, (fact, effect) = reason.predictor, wording.reason(patient, reason)
        hold(key := f"reason/{name}", name not in state.unticked)
        st.checkbox(f"**{md(fact)}** {effect}", key=key, on_change=tick, args=(name, key))
    show.note(
        "What clearly sets the present plan apart from the cohort’s average, largest first. Untick any that"
        " should stay off the handout."
        if patient.reasons
        else "Nothing that you have entered clearly sets this risk apart from the cohort’s average."
    )


def _printing(view: View, patient: PatientView, state: FormState, scenarios: Sequence[Scenario]) -> None:
    """Both papers hold just the plans that are on the screen."""
    if not (study := show.released(view)):
        return
    decision = view.record.decision(patient.horizon)
    steps = usual_steps(patient, decision) if state.next_steps is None else state.next_steps
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, paper, name in (
            ("Patient’s handout", handout, "risk-handout.html"),
            ("Clinician’s copy", clinicians_copy, "risk-clinicians-copy.html"),
        ):
            make = partial(paper, patient.on_paper(study), scenarios, steps, decision)
            show.file_button(label, make, name, icon=":material/print:", key=name)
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
