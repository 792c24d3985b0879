"""The patient's risk, and what stands behind it."""

from datetime import date

import streamlit as st

from riskcore.analysis.patient.outcomes import Outcome
from riskcore.analysis.study import StudyData
from riskcore.base.sentences import Sentence
from riskcore.output.charts.patient import curve_chart
from riskcore.output.reports.cards import cards, cohort_card, styled
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words
from riskcore.output.wording.checks import where_checked
from riskcore.output.wording.decision import decision_sentence, review_sentence
from riskcore.store.members import OpenMember
from riskcore.ui import show
from riskcore.ui.patient import what_if
from riskcore.ui.patient.form_state import FormState
from riskcore.ui.state import hold
from riskcore.ui.text import md


def sentence(outcome: Outcome) -> str:
    assert outcome.patient
    return outcome.obstacle or wording.comparison(outcome.patient, outcome.scenarios)


def held_back(member: OpenMember, horizon: float | None, name: str = "") -> None:
    """Above all else, that the team has decided against the model, or not to use it yet."""
    decision = member.record.decision(horizon)
    if decision and decision.standing != "use":
        tell = st.error if decision.standing == "do_not_use" else st.warning
        said = (
            f"{name and f'{name}.'} {decision_sentence(member.study, decision)} {review_sentence(decision)}"
        )
        tell(md(said.strip()), icon=":material/front_hand:")


def source(study: StudyData, horizon: float | None) -> None:
    show.note(f"{words.applies_to(study)} {where_checked(study, horizon)}")


def headline(outcome: Outcome, state: FormState) -> None:
    """All that must be redrawn at once when an input changes. Without a risk, it is the cohort's."""
    patient, scenarios, decision = outcome.patient, outcome.scenarios, outcome.decision
    assert patient
    if outcome.obstacle:
        if not (state.faults or patient.now) and (cohort := cohort_card(patient)):
            st.html(styled(cohort))
        return
    st.html(cards(patient, scenarios, decision))
    if example := wording.still_made_up(patient):
        st.info(md(example), icon=":material/science:")
    if not scenarios and (side := wording.side_of_cutoff(patient, decision)):
        st.markdown(f"**{md(side)}**")
    if action := wording.action(patient, decision, scenarios):
        st.info(f"**{md(action)}**", icon=":material/flag:")
    show.doubt(patient.study, patient.horizon)
    if unknown := wording.unknowns(patient, decision):
        st.info(md(unknown), icon=":material/help:")
    for warning in (*outcome.remarks, *wording.warnings(patient, scenarios)):
        with show.private():
            st.warning(md(warning), icon=":material/warning:")
    notes = [wording.about_range(patient.study), wording.from_cohort(patient)]
    if decision is None:
        notes.append("Nobody is flagged until the team agrees on the Cut-off page.")
    elif wording.agreed(decision) and decision.review and decision.review < date.today():
        notes += [decision_sentence(patient.study, decision), review_sentence(decision)]
    show.note(" ".join(filter(None, notes)))


def charts(outcome: Outcome) -> None:
    patient, scenarios = outcome.patient, outcome.scenarios
    assert patient
    if patient.study.spec.follow_up:
        assert patient.assessment
        curves, span, band = wording.curves(patient, scenarios), None, {}
        if not scenarios and patient.assessment.ranges is not None:
            span = patient.over_time([*patient.assessment.ranges], [patient.plan] * 2).to_numpy().T
            band = {f"{Sentence.BAND()}, low": span[0], f"{Sentence.BAND()}, high": span[1]}
        chart = curve_chart(curves, span, patient.average is not None)
        show.chart(chart, curves.assign(**band).reset_index(), "risk-curve")
    what_if.sweep(patient)


def reasons(outcome: Outcome, at: int, state: FormState) -> None:
    """The handout has those that are ticked, if they have words for patients."""

    def tick(name: str, key: str) -> None:
        state.unticked = (
            state.unticked - {(at, name)} if st.session_state[key] else state.unticked | {(at, name)}
        )

    patient = outcome.patient
    assert patient
    if not (patient.study.model.estimates_unknowns and patient.study.model.has_range):
        return
    with st.container(gap="xsmall"):
        st.subheader("Why", anchor=False)
        for reason in patient.reasons:
            name, (fact, effect) = reason.predictor, wording.reason(patient, reason)
            hold(key := f"reason/{at}/{name}", name not in patient.unticked)
            st.checkbox(f"**{md(fact)}** {effect}", key=key, on_change=tick, args=(name, key))
        show.note(
            "What clearly sets the present plan apart from the cohort’s average, largest first. Untick any"
            " that should stay off the papers. The handout gives only those that have words for patients."
            if patient.reasons
            else "Nothing that you have entered clearly sets this risk apart from the cohort’s average."
        )
