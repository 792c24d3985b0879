"""The rule for choosing a plan, as a team agrees it."""

from functools import partial

import streamlit as st

from riskcore.actions import consult
from riskcore.analysis.patient.plan_rule import DUTCH_LEAST, DUTCH_SUM, Criterion, PlanRule
from riskcore.base.errors import RiskcoreError
from riskcore.output.wording.consultation import rule_record
from riskcore.ui import link, numbers, show
from riskcore.ui.access import ConsultationView
from riskcore.ui.consultation.members import act, undoably
from riskcore.ui.text import md

_KINDS = {"dutch": "The Dutch thresholds for protons", "own": "Thresholds of our own"}
_GRADES = {2: "Grade 2 or worse", 3: "Grade 3 or worse", 0: "Not in the rule"}


def fold(view: ConsultationView) -> None:
    assert view.record.consultation
    if link.presenting() or not (view.is_owner or view.rule):
        return
    box = st.expander("The rule for choosing a plan", key=link.key("fold/rule"), on_change="rerun")
    if not box.open:
        return
    with box:
        if view.rule:
            st.markdown(md(rule_record(view)))
        if view.is_owner and view.rule:
            withdraw = partial(undoably, view, "the rule", partial(consult.agree, view, None))
            st.button("Withdraw the rule", on_click=act, args=(withdraw,))
        elif view.is_owner:
            _editor(view)
        for earlier in reversed(view.record.consultation.earlier_rules):
            show.note(f"No longer in force: {earlier}")


def _editor(view: ConsultationView) -> None:
    show.note(
        "No rule is agreed. A gain is how many fewer of 100 patients have an outcome under another plan than"
        " under the present one. That plan is chosen if it reaches any one threshold."
    )
    key = link.key(f"rule/{hash(tuple(each.study for each in view.listed))}")
    kind = st.radio("Thresholds", list(_KINDS), format_func=_KINDS.__getitem__, horizontal=True, key=key)
    criteria = _dutch(view, key) if kind == "dutch" else _own(view, key)
    with st.container(horizontal=True):
        action = st.text_input(
            "What is done if it is met",
            max_chars=200,
            placeholder="Such as: Refer for protons",
            key=f"{key}/action",
        )
        who = st.text_input("Who agreed it", max_chars=200, key=f"{key}/who")
        reason = st.text_input("Why", max_chars=400, key=f"{key}/reason")
    if st.button("Agree this rule", type="primary"):
        with show.refusals():
            if isinstance(criteria, str):
                raise RiskcoreError(criteria)
            rule = PlanRule(criteria=criteria, action=action.strip(), who=who.strip(), reason=reason.strip())
            act(partial(consult.agree, view, rule))
            st.rerun()


def _dutch(view: ConsultationView, key: str) -> tuple[Criterion, ...] | str:
    """The criteria, or what is still to be said."""
    show.note(
        f"A gain of {DUTCH_LEAST[2]:g} in one outcome of grade 2 or worse, of {DUTCH_LEAST[3]:g} in one of"
        f" grade 3 or worse, or of {DUTCH_SUM:g} summed over those of grade 2 or worse. Say which each is."
    )
    grade = partial(st.selectbox, placeholder="Which grade it counts", width=260)
    with st.container(horizontal=True):
        grades = [
            grade(md(name), list(_GRADES), None, _GRADES.__getitem__, f"{key}/grade/{at}")
            for at, name in view.names.items()
        ]
    if None in grades or not any(grades):
        return "Say which grade each outcome counts. At least one must be in the rule."
    return PlanRule.dutch(grades).criteria


def _own(view: ConsultationView, key: str) -> tuple[Criterion, ...] | str:
    """The criteria, or what is still to be said."""
    gain = partial(numbers.field, low=0.01, high=100, placeholder="No threshold", width=260)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        least = {
            at: gain(md(f"Least gain in “{name}”"), key=f"{key}/least/{at}")
            for at, name in view.names.items()
        }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        total = gain("Least summed gain", key=f"{key}/sum")
        names = view.names
        summed = st.multiselect("Summed over", list(names), list(names), names.__getitem__, f"{key}/summed")
    if total and len(summed) < 2:
        return "Choose at least two outcomes to sum over, or clear the summed gain."
    criteria = [Criterion(outcomes=(at,), least=each) for at, each in least.items() if each]
    criteria += [Criterion(outcomes=tuple(sorted(summed)), least=total)] if total else []
    return tuple(criteria) or "Type at least one threshold."
