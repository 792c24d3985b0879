"""Scenarios beside the present plan, and one input swept over its range."""

from functools import partial

import pandas as pd
import streamlit as st

from riskcore.charts.patient import curve_chart, sweep_chart
from riskcore.cohort import Upload
from riskcore.errors import RiskcoreError
from riskcore.formats import count, shown
from riskcore.notices import Notice
from riskcore.patient.predict import read_patients
from riskcore.patient.view import PatientView, entry_inputs, plan_of
from riskcore.reports.cards import cards
from riskcore.ui import link, show
from riskcore.ui.access import View
from riskcore.ui.patient.form import field
from riskcore.ui.patient.form_state import MOST_SCENARIOS, Alternative, FormState
from riskcore.ui.patient.result import handout_button
from riskcore.ui.state import hold
from riskcore.ui.text import md
from riskcore.wording import patient as wording


def what_if(view: View, patient: PatientView, state: FormState) -> None:
    assert patient.assessment
    scenarios = state.scenarios(patient)
    st.html(cards(patient, scenarios))
    show.doubt(view.study, patient.horizon)
    show.notices(patient.assessment.notices)
    for each in scenarios:
        for notice in each.assessment.notices:
            if notice not in patient.assessment.notices:
                st.warning(md(f"{each.name}: {notice.message}"), icon=":material/warning:")
    for start in range(0, len(state.alternatives), 2):
        for place, own in zip(st.columns(2), state.alternatives[start : start + 2], strict=False):
            with place, st.container(border=True):
                _editor(patient, state, own)
    full = len(state.alternatives) >= MOST_SCENARIOS
    with st.container(horizontal=True):
        st.button(
            "Add a scenario",
            icon=":material/add:",
            on_click=state.add_alternative,
            disabled=full,
            type="secondary" if state.alternatives else "primary",
        )
        with st.popover("Load one from a file", disabled=full):
            key = f"scenario-file/{st.session_state.get('scenario-files', 0)}"
            show.table_uploader(
                "One row, with the cohort's column names",
                key=key,
                on_change=_load,
                args=(patient, state, key),
            )
        handout_button(view, patient, state)
    show.notices(st.session_state.pop("scenario-notices", ()))
    if view.study.spec.follow_up:
        curves = wording.curves(patient, scenarios)
        show.chart(curve_chart(curves), curves.reset_index(), "scenario-curves")
    _sweep(patient)


def _askable(patient: PatientView) -> list[str]:
    model = patient.study.model
    names = dict.fromkeys([*model.short_inputs, *(column.name for column in model.inputs)])
    return [name for name in names if name not in entry_inputs(patient.study)]


def _editor(patient: PatientView, state: FormState, own: Alternative) -> None:
    model, key = patient.study.model, f"scenario/{own.key}"

    def keep() -> None:
        own.name = st.session_state[f"{key}/name"].strip() or own.name
        own.linked = st.session_state[f"{key}/linked"]
        own.changes = {
            name: own.changes.get(name, patient.plan.get(name)) for name in st.session_state[f"{key}/inputs"]
        }

    for part, shows in (("name", own.name), ("inputs", list(own.changes)), ("linked", own.linked)):
        hold(f"{key}/{part}", shows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Scenario", key=f"{key}/name", on_change=keep, max_chars=40)
        st.button(
            "Remove", key=f"{key}/remove", type="tertiary", on_click=state.alternatives.remove, args=(own,)
        )
    st.multiselect(
        "What changes",
        _askable(patient),
        format_func=lambda name: model.columns[name].title,
        key=f"{key}/inputs",
        on_change=keep,
        placeholder="Choose inputs",
        select_all=False,
    )
    with st.container(height=330 if len(own.changes) > 4 else "content", border=False):
        for name, value in own.changes.items():
            field(model, name, value, f"{key}/value/{name}", partial(own.changes.__setitem__, name))
    st.toggle(
        "Move linked inputs too",
        key=f"{key}/linked",
        on_change=keep,
        help=(
            "Inputs that go together in the cohort, such as doses to one organ, rarely change alone. Unknown"
            " inputs are always estimated afresh."
        ),
    )
    before, after = model.completed([patient.plan, patient.changed(own.changes, own.linked)])
    moved = []
    for column in model.metadata.columns:
        old, new = before.get(column.name, "unknown"), after.get(column.name, "unknown")
        if column.name not in own.changes and before.get(column.name) != after.get(column.name):
            moved.append((column.title + (" (computed)" if column.sources else ""), shown(old), shown(new)))
    if moved:
        with st.expander(f"{count(len(moved), 'more input')} followed", expanded=len(moved) <= 4):
            show.table(pd.DataFrame(moved, columns=["Input", "From", "To"]))


def _load(patient: PatientView, state: FormState, key: str) -> None:
    """What the file does not give stays as in the present plan, or follows what it does give."""
    file = st.session_state[key]
    st.session_state["scenario-files"] = st.session_state.get("scenario-files", 0) + 1
    try:
        batch = read_patients(patient.study, Upload(file.name, file.getvalue()))
        if len(batch.table) != 1:
            raise RiskcoreError(
                f"A scenario is one row, and this file has {len(batch.table):,}. Keep one, or use “A list of"
                " patients”."
            )
    except RiskcoreError as error:
        st.session_state["scenario-notices"] = [Notice.of("refused", refusal=str(error))]
        return
    given = plan_of(batch.table.iloc[0], patient.study)
    notices, columns = batch.cell_notices[0], patient.study.model.columns
    unreadable = {notice.column: None for notice in notices if notice.column in columns}
    differing = {name: value for name, value in given.items() if value != patient.plan.get(name)}
    # A value that the file repeats is pinned only if it would otherwise follow the others.
    following = patient.changed(differing)
    pinned = {name: value for name, value in given.items() if following.get(name) != value}
    changes, askable = differing | pinned | unreadable, _askable(patient)
    state.add_alternative(file.name.rpartition(".")[0][:40], {n: changes[n] for n in askable if n in changes})
    st.session_state["scenario-notices"] = notices


def _sweep(patient: PatientView) -> None:
    model = patient.study.model
    names = [name for name in _askable(patient) if model.columns[name].kind in ("numeric", "categorical")]
    if not names:
        return
    st.subheader("Risk against one input", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        name = st.selectbox(
            "Input",
            names,
            format_func=lambda each: model.columns[each].title,
            key=link.choice("sweep", names, names[0]),
            width=420,
        )
        linked = st.toggle("Move linked inputs too", key=link.flag("sweep_linked", True))
    table = patient.sweep(name, linked)
    chart = sweep_chart(table, model.columns[name].title, patient.plan.get(name), patient.risk)
    show.chart(chart, table, "sweep")
