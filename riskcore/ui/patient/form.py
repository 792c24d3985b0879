"""The form, made from the model's inputs. Every field may be left unknown."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from riskcore.analysis.patient.entry import SMALL_FORM, example_plan, main_inputs, sections
from riskcore.analysis.patient.view import PatientView, cohort_row
from riskcore.analysis.study import StudyData
from riskcore.base.sentences import Sentence
from riskcore.data.cohort import as_text
from riskcore.output.wording import patient as wording
from riskcore.ui import link, show
from riskcore.ui.patient.fields import field
from riskcore.ui.patient.form_state import FormState
from riskcore.ui.state import hold, toast
from riskcore.ui.text import md

MOST_FIELDS = 150


def _fields(study: StudyData, state: FormState, names: Sequence[str]) -> None:
    with st.container(key=f"fields-{study.model.inputs.index(study.model.columns[names[0]])}"):
        for name in names[:MOST_FIELDS]:
            field(study, name, state.plan.get(name), f"input/{name}", partial(state.set, name), state.faults)
    if len(names) > MOST_FIELDS:
        show.note(f"And {len(names) - MOST_FIELDS} more. Find them by name.")


def form(patient: PatientView, state: FormState) -> None:
    study, model = patient.study, patient.study.model
    _starting_points(patient, state)
    names = [column.name for column in model.inputs]
    if len(names) <= SMALL_FORM:
        _fields(study, state, names)
    else:
        _large_form(patient, state, names)
    values = model.completed([state.plan])[0]
    shown_names = {*values, *model.metadata.short_form}
    if derived := [
        column.name for column in model.predictors if column.sources and column.name in shown_names
    ]:
        computed = "; ".join(wording.input_value(study, name, values.get(name)) for name in derived)
        show.note(Sentence.COMPUTED(values=computed))


def _large_form(patient: PatientView, state: FormState, names: list[str]) -> None:
    study, model = patient.study, patient.study.model
    first = set(main_inputs(study))
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {"main": f"The main {len(first)}", "all": f"All {len(names)}"}
        whole = (
            len(first) == len(names)
            or st.segmented_control(
                "Inputs",
                list(titles),
                format_func=titles.__getitem__,
                key=link.choice("inputs", list(titles), "main"),
                required=True,
                label_visibility="collapsed",
            )
            == "all"
        )
        hold("find-input", state.search)
        st.text_input(
            "Find an input",
            key="find-input",
            type="search",
            placeholder="Find an input",
            label_visibility="collapsed",
            live=True,
            on_change=lambda: setattr(state, "search", st.session_state["find-input"]),
        )
    if sought := state.search.casefold().split():
        texts = {name: f"{name} {model.columns[name].title}".casefold() for name in names}
        if found := [n for n in names if n in state.faults or all(word in texts[n] for word in sought)]:
            _fields(study, state, found)
        else:
            show.note("The model has no input of that name.")
    elif whole:
        for i, (title, members) in enumerate(sections(model)):
            section = st.expander(md(title), i == 0, key=f"section-{i}", on_change="rerun")
            if section.open:
                with section:
                    _fields(study, state, members)
        show.note(f"{len(state.plan)} of the {len(names)} inputs are filled in.")
    else:
        first |= {*state.faults, *(state.compared if state.alternatives else ()), *state.made_up}
        _fields(study, state, [name for name in names if name in first])
        if given := len(state.plan.keys() - first):
            show.note(
                f"Of the other inputs, {given} {'counts' if given == 1 else 'count'} toward the risk too."
            )
        show.note(wording.short_form(study, patient.horizon))


def _starting_points(patient: PatientView, state: FormState) -> None:
    study = patient.study
    with st.container(horizontal=True, gap="xsmall"):
        if example := example_plan(study):
            is_begun = bool(state.plan or state.faults)
            st.button("Fill in an example", on_click=state.fill_example, args=(example,), disabled=is_begun)
        if study.patients:
            with st.popover("From the cohort"):
                label = md(study.label(study.spec.id)) if study.spec.id else "Row number in the file"
                st.text_input(
                    label,
                    key="cohort-row",
                    on_change=_load_row,
                    args=(study, state),
                    placeholder=f"Such as {_row_names(study).iloc[0]}",
                    autocomplete="off",
                )


def _row_names(study: StudyData) -> pd.Series:
    table = study.needs_patients().table
    return as_text(table[study.spec.id] if study.spec.id else table.index.to_series())


def _load_row(study: StudyData, state: FormState) -> None:
    typed, st.session_state["cohort-row"] = st.session_state["cohort-row"].strip(), ""
    found = np.flatnonzero(_row_names(study) == typed)
    if found.size:
        state.start_from_row(*cohort_row(study, found[0]))
    if typed and found.size > 1:
        toast(md(f"“{typed}” has {found.size} rows, and the first is shown."))
    elif typed and not found.size:
        toast(md(f"No analysed patient is “{typed}”."))
