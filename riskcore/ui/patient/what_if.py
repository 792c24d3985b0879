"""Plans side by side, each in a column that can be edited, and one input swept over its range."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from riskcore.analysis.patient.view import PatientView, Scenario, entry_inputs
from riskcore.base.formats import count, shown
from riskcore.base.sentences import Sentence
from riskcore.output.charts.patient import curve_chart, sweep_chart
from riskcore.output.reports.cards import key, plan_card, styled
from riskcore.output.wording import patient as wording
from riskcore.ui import link, show
from riskcore.ui.access import View
from riskcore.ui.patient import plan_file, result
from riskcore.ui.patient.fields import field, own_field
from riskcore.ui.patient.form_state import MOST_SCENARIOS, Alternative, FormState
from riskcore.ui.state import hold, toast
from riskcore.ui.text import md

#: So many rows of fields are in plain sight. A plan from a file may bring forty more.
OPEN_ROWS = 6


def what_if(view: View, patient: PatientView, state: FormState, obstacle: str | None) -> None:
    """With an `obstacle` to a risk, the fields stay, so that the one at fault can be put right."""
    found = [state.scenario(patient, own) if not obstacle else "" for own in state.alternatives]
    scenarios = [each for each in found if isinstance(each, Scenario)]
    show.answer(obstacle or wording.comparison(patient, scenarios))
    _controls(patient, state)
    plan_file.waiting(patient, state, _askable(patient))
    with st.container(key="plans", gap="small"):
        _names(state)
        if not obstacle:
            _risks(view, patient, found)
        for name in state.compared[:OPEN_ROWS]:
            _row(patient, state, found, name)
        if more := state.compared[OPEN_ROWS:]:
            with st.expander(count(len(more), "more input")):
                for name in more:
                    _row(patient, state, found, name)
    if obstacle:
        return
    assert patient.assessment
    st.html(
        styled(key(any(each.assessment.is_vague(patient.index) for each in scenarios) or patient.is_vague))
    )
    followed = wording.differing(patient, scenarios, leaving_out=state.compared)
    if len(followed):
        with st.expander(f"{count(len(followed), 'more input')} followed", expanded=len(followed) <= 4):
            show.table(followed)
    result.action(view, patient, scenarios)
    show.doubt(view.study, patient.horizon)
    for warning in wording.warnings(patient, scenarios):
        st.warning(md(warning), icon=":material/warning:")
    result.printing(view, patient, state, scenarios)
    if view.study.spec.follow_up:
        curves = wording.curves(patient, scenarios)
        show.chart(
            curve_chart(curves, None, patient.average is not None), curves.reset_index(), "scenario-curves"
        )
    _sweep(patient)


def _askable(patient: PatientView) -> list[str]:
    return [c.name for c in patient.study.model.inputs if c.name not in entry_inputs(patient.study)]


def _controls(patient: PatientView, state: FormState) -> None:
    def compare() -> None:
        state.compare(st.session_state["plans/inputs"])
        if not state.alternatives:
            state.add_alternative()

    columns, full = patient.study.model.columns, len(state.alternatives) >= MOST_SCENARIOS
    hold("plans/inputs", state.compared)
    hold("plans/linked", state.linked)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "What changes",
            _askable(patient),
            format_func=lambda name: columns[name].title,
            key="plans/inputs",
            on_change=compare,
            placeholder="Choose the inputs in which the plans differ",
            select_all=False,
        )
        st.button("Add a plan", icon=":material/add:", on_click=state.add_alternative, disabled=full)
        plan_file.uploader(patient, state, _askable(patient), full)
        st.toggle(
            Sentence.MOVE_LINKED(),
            key="plans/linked",
            on_change=lambda: setattr(state, "linked", st.session_state["plans/linked"]),
            help=Sentence.WHY_LINKED(),
        )


def _places(others: int) -> list[st.delta_generator.DeltaGenerator]:
    """A column for each plan. Two plans are no wider than three."""
    return list(st.columns(max(1 + others, 3), gap="medium", wrap=False))[: 1 + others]


def _names(state: FormState) -> None:
    def rename(own: Alternative) -> None:
        name = " ".join(st.session_state[f"plan/{own.key}/name"].split())
        if not state.is_free(name, own):
            toast(md(f"The name “{name}” is taken. Give each plan its own."))
        elif name:
            own.name = name

    first, *others = _places(len(state.alternatives))
    first.html(f'<p class="plan-name">{wording.PRESENT}</p>')
    for place, own in zip(others, state.alternatives, strict=True):
        with place, st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", wrap=False):
            hold(name := f"plan/{own.key}/name", own.name)
            st.text_input(
                "Name of the plan",
                key=name,
                on_change=rename,
                args=(own,),
                max_chars=40,
                label_visibility="collapsed",
            )
            remove = partial(state.alternatives.remove, own)
            st.button("Remove", f"plan/{own.key}/remove", type="tertiary", on_click=remove)


def _risks(view: View, patient: PatientView, found: Sequence[Scenario | str]) -> None:
    cutoff = result.cutoff(view, patient)
    for place, each in zip(_places(len(found)), [None, *found], strict=True):
        if isinstance(each, str):
            place.error(md(each))
        else:
            place.html(styled(plan_card(patient, each, cutoff, titled=False)))


def _row(patient: PatientView, state: FormState, found: Sequence[Scenario | str], name: str) -> None:
    """One input under each plan. An empty field is as in the present plan, or follows what did change."""
    study, (first, *others) = patient.study, _places(len(found))
    with first:
        own_field(study, state, name, f"plans/present/{name}")
    for place, own, scenario in zip(others, state.alternatives, found, strict=True):
        value = (scenario if isinstance(scenario, Scenario) else patient).plan.get(name)
        empty = Sentence.UNKNOWN() if value is None else Sentence.FOLLOWS(value=shown(value))
        with place:
            field(
                study,
                name,
                own.changes.get(name),
                f"plan/{own.key}/value/{name}",
                partial(own.set, name),
                own.faults,
                Sentence.NO_CHANGE() if value == patient.plan.get(name) else empty,
            )


def _sweep(patient: PatientView) -> None:
    model = patient.study.model
    names = [name for name in _askable(patient) if model.columns[name].kind in ("numeric", "categorical")]
    names = [
        name for name in names if model.columns[name].levels or model.metadata.profiles[name].low is not None
    ]
    if not names:
        return
    st.subheader("Risk against one input", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        name = st.selectbox(
            "Input",
            names,
            format_func=lambda each: model.columns[each].title,
            key=link.choice("sweep", names, next((n for n in model.short_inputs if n in names), names[0])),
            width=420,
        )
        linked = st.toggle(Sentence.MOVE_LINKED(), key=link.flag("sweep_linked", True))
    table = patient.sweep(name, linked)
    chart = sweep_chart(table, model.columns[name].title, patient.plan.get(name), patient.risk)
    show.chart(chart, table, "sweep")
