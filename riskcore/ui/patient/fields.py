"""One input's widget. Numbers are typed as text, since a browser's number field reads "5,5" as 55."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from riskcore.analysis.patient.entry import read_input, read_number
from riskcore.analysis.patient.view import entry_inputs
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import shown
from riskcore.models.risk.model import RiskModel, Value
from riskcore.output.wording import words
from riskcore.ui.patient.form_state import TODAY, Fault, FormState
from riskcore.ui.state import hold
from riskcore.ui.text import md


def _number(
    name: str,
    value: Value | None,
    faults: dict[str, Fault],
    read: Callable[[str], float],
    put: Callable[[Any], None],
    **options: Any,
) -> None:
    def changed() -> None:
        text = st.session_state[options["key"]] or ""
        faults.pop(name, None)
        try:
            put(read(text) if text.strip() else None)
        except RiskcoreError as error:
            faults[name] = Fault(text, str(error))

    hold(options["key"], faults[name].text if name in faults else "" if value is None else f"{value:.7g}")
    icon = ":material/error:" if name in faults else None
    # Left to itself, a browser remembers what was typed, and offers it for the next patient.
    st.text_input(on_change=changed, autocomplete="off", icon=icon, **options)


def field(
    model: RiskModel,
    name: str,
    value: Value | None,
    key: str,
    put: Callable[[Value | None], None],
    faults: dict[str, Fault],
    empty: str = "Unknown",
) -> None:
    """It shows `value`, or else says what `empty` stands for. A change goes to `put`, or to `faults`."""
    column, profile = model.columns[name], model.metadata.profiles[name]
    common: dict[str, Any] = {"label": md(column.title), "key": key}
    if column.kind == "numeric":
        known = (
            None if profile.low is None else f"In the cohort: {shown(profile.low)} to {shown(profile.high)}."
        )
        _number(
            name,
            value,
            faults,
            partial(read_input, model, name),
            put,
            placeholder=empty,
            help=known,
            **common,
        )
        return

    def changed() -> None:
        typed = st.session_state[key]
        put(pd.Timestamp(typed) if isinstance(typed, date) else typed or None)

    common["on_change"] = changed
    hold(key, value.date() if isinstance(value, pd.Timestamp) else value)
    if column.kind == "categorical":
        options, is_open = list(dict.fromkeys([*column.levels, *filter(None, [value])])), column.lists_drugs
        st.selectbox(options=options, index=None, placeholder=empty, accept_new_options=is_open, **common)
    elif column.kind == "date":
        st.date_input(value=None, min_value=date(1900, 1, 1), max_value=date(2100, 1, 1), **common)
    else:
        st.text_input(value=None, placeholder=empty, autocomplete="off", **common)


def own_field(model: RiskModel, state: FormState, name: str, key: str) -> None:
    """For the present plan. An assumed value is only hinted at, so that nobody takes it for the patient's."""
    value, put = state.plan.get(name), partial(state.set, model, name)
    if name in state.assumed:
        field(model, name, None, key, put, state.faults, f"Assumed: {shown(value)}")
    else:
        field(model, name, value, key, put, state.faults)


def today_field(study: StudyData, state: FormState) -> None:
    follow_up = study.spec.follow_up
    assert follow_up
    name = label = f"{follow_up.unit.capitalize()} event-free so far"
    if follow_up.is_age or entry_inputs(study):
        name, label = "Age now", f"Age now, if still event-free ({follow_up.unit})"

    def read(text: str) -> float:
        if (value := read_number(text, name, follow_up.unit)) < 0:
            raise RiskcoreError(f"{name} is below zero. Correct it, or clear the field.")
        return value

    why = (
        "A patient who is still well has already outlived part of the risk. Leave this empty for the"
        f" whole risk of {words.event(study)}."
    )
    options = {"label": label, "placeholder": "At the start", "help": md(why), "key": "today"}
    _number(TODAY, state.today, state.faults, read, partial(setattr, state, "today"), **options)
