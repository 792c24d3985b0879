"""The form, made from the model's inputs. Every field may be left unknown."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from riskcore.cohort import as_text
from riskcore.cohort.columns.convert import explain, is_plausible
from riskcore.formats import shown
from riskcore.patient.view import PatientView, cohort_row, entry_inputs
from riskcore.risk.model import RiskModel, Value
from riskcore.study import StudyData
from riskcore.ui import show
from riskcore.ui.patient.form_state import FormState
from riskcore.ui.state import hold
from riskcore.ui.text import md
from riskcore.wording import patient as wording
from riskcore.wording import words

MOST_FIELDS = 150


def field(
    model: RiskModel, name: str, value: Value | None, key: str, put: Callable[[Value | None], None]
) -> None:
    """One input's widget, which shows `value` and hands a change to `put`."""
    column = model.columns[name]

    def changed() -> None:
        typed = st.session_state[key]
        if isinstance(typed, float) and not is_plausible(typed, column):  # as in a file of patients
            why = explain("implausible", column)
            st.toast(
                md(f"{column.label} of {shown(typed)} is {why}, so it counts as unknown."), duration="long"
            )
            typed = None
        put(pd.Timestamp(typed) if isinstance(typed, date) else None if typed == "" else typed)

    profile = model.metadata.profiles[name]
    common: dict[str, Any] = {"label": md(column.title), "key": key, "on_change": changed}
    hold(key, value.date() if isinstance(value, pd.Timestamp) else value)
    if column.kind == "numeric":
        low, high = profile.low or 0.0, profile.high or 0.0
        step = 1.0 if profile.whole else 10.0 ** np.floor(np.log10((high - low) / 20 or 1))
        known = f"In the cohort: {shown(low)} to {shown(high)}."
        st.number_input(
            value=None, step=float(step), format="%g", placeholder="Unknown", help=known, **common
        )
    elif column.kind == "categorical":
        options, is_open = list(dict.fromkeys([*column.levels, *filter(None, [value])])), column.lists_drugs
        st.selectbox(options=options, index=None, placeholder="Unknown", accept_new_options=is_open, **common)
    elif column.kind == "date":
        st.date_input(value=None, min_value=date(1900, 1, 1), max_value=date(2100, 1, 1), **common)
    else:
        st.text_input(value=None, placeholder="Unknown", **common)


def _fields(model: RiskModel, state: FormState, names: Sequence[str]) -> None:
    for start in range(0, len(names), 2):
        places = st.columns(2, vertical_alignment="bottom")
        for place, name in zip(places, names[start : start + 2], strict=False):
            with place:
                field(model, name, state.plan.get(name), f"input/{name}", partial(state.set, model, name))


def form(patient: PatientView, state: FormState) -> None:
    study, model = patient.study, patient.study.model
    _starting_points(study, state)
    if state.entered is not None:
        show.note("Values that you have not entered are typical ones, and follow those that they go with.")
    first = list(dict.fromkeys([*entry_inputs(study), *model.short_inputs]))
    rest = [column.name for column in model.inputs if column.name not in first]
    _fields(model, state, first)
    values = model.completed([state.plan])[0]
    shown_names = {*values, *model.metadata.short_form}
    if derived := [
        column.name for column in model.predictors if column.sources and column.name in shown_names
    ]:
        computed = "; ".join(wording.input_value(study, name, values.get(name)) for name in derived)
        show.note(f"Computed for you. {computed}.")
    if not rest:
        return
    show.note(wording.short_form(study, patient.horizon))
    more = st.expander(f"The other {len(rest)} inputs", key="more-inputs", on_change="rerun")
    if more.open:
        with more:
            wanted = st.text_input("Find an input", icon=":material/search:").casefold()
            found = [name for name in rest if wanted in model.columns[name].title.casefold()]
            _fields(model, state, found[:MOST_FIELDS])
            if len(found) > MOST_FIELDS:
                show.note(f"And {len(found) - MOST_FIELDS} more. Find them by name.")
    elif given := sum(name in state.plan for name in rest):
        show.note(f"{given} of those are filled in, and count toward the risk.")


def _starting_points(study: StudyData, state: FormState) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Typical patient", on_click=state.start_typical, args=(study.model,))
        if study.patients:
            with st.popover("From the cohort"):
                label = md(study.label(study.spec.id)) if study.spec.id else "Row number in the file"
                st.text_input(
                    label,
                    key="cohort-row",
                    on_change=_load_row,
                    args=(study, state),
                    placeholder=f"Such as {_row_names(study).iloc[0]}",
                )
        st.button("Clear", on_click=state.start_over, args=({},), type="tertiary", disabled=not state.plan)


def _row_names(study: StudyData) -> pd.Series:
    table = study.needs_patients().table
    return as_text(table[study.spec.id] if study.spec.id else table.index.to_series())


def _load_row(study: StudyData, state: FormState) -> None:
    typed, st.session_state["cohort-row"] = st.session_state["cohort-row"].strip(), ""
    found = np.flatnonzero(_row_names(study) == typed)
    if found.size:
        state.start_over(*cohort_row(study, found[0]))
    if typed and found.size > 1:
        st.toast(md(f"“{typed}” has {found.size} rows, and the first is shown."))
    elif typed and not found.size:
        st.toast(md(f"No analysed patient is “{typed}”."))


def today_field(study: StudyData, state: FormState) -> None:
    follow_up = study.spec.follow_up
    assert follow_up
    label = f"{follow_up.unit.capitalize()} event-free so far"
    if follow_up.is_age or entry_inputs(study):
        label = f"Age now, if still event-free ({follow_up.unit})"
    hold("today", state.today)
    st.number_input(
        label,
        min_value=0.0,
        value=None,
        step=1.0,
        format="%g",
        placeholder="At the start",
        help=md(
            "A patient who is still well has already outlived part of the risk. Leave this empty for the"
            f" whole risk of {words.event(study)}."
        ),
        key="today",
        on_change=lambda: setattr(state, "today", st.session_state["today"]),
    )
