"""A second plan from a file. One that does not plainly fit the study goes through the matching step first."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from riskcore.analysis.harmonise.file import HarmonisedFile, read_list
from riskcore.analysis.harmonise.review import review
from riskcore.analysis.harmonise.sought import for_risks
from riskcore.analysis.patient.predict import usable
from riskcore.analysis.patient.view import PatientView, plan_of
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort import Upload
from riskcore.ui import access, show
from riskcore.ui.matching.editor import readable_mappings
from riskcore.ui.matching.step import matching_step
from riskcore.ui.patient.form_state import FormState
from riskcore.ui.text import md


def uploader(patient: PatientView, state: FormState, askable: Sequence[str], disabled: bool) -> None:
    """Each file gives it a new key, so that it closes."""
    key = f"scenario-file/{st.session_state.get('scenario-files', 0)}"
    with st.popover("From a file", disabled=disabled, key=f"{key}/box"):
        show.table_uploader(
            "A plan as one row", key=key, on_change=_arrive, args=(patient, state, askable, key)
        )


def _arrive(patient: PatientView, state: FormState, askable: Sequence[str], key: str) -> None:
    given, study = st.session_state[key], patient.study
    file = Upload(given.name, given.getvalue())
    st.session_state["scenario-files"] = st.session_state.get("scenario-files", 0) + 1
    try:
        found, view = review(read_list(study, file)), access.open_study()
    except RiskcoreError as error:
        _refuse(error)
        return
    # One row cannot show other codes or units, so a hospital that is known to have them must be asked about.
    may_differ = view.is_owner and any(
        each.likeness(found.file.header) for each in readable_mappings(view.id).values()
    )
    unsettled = any(each.remedy or each.refuses or each.notice.is_unmatched for each in found.doubts)
    if may_differ or unsettled or (found.file.unused and found.absent):
        state.plan_file = key, file
    else:
        _add(patient, state, askable, found.file)


def waiting(patient: PatientView, state: FormState, askable: Sequence[str]) -> None:
    """What was said of the last file, or the one that has yet to be matched."""
    show.notices(st.session_state.pop("scenario-notices", ()))
    if state.plan_file is None:
        return
    key, file = state.plan_file
    found, view = None, access.open_study()
    with show.refusals():
        found = matching_step(view.study, view.id, file, None, for_risks(view.study), key, is_plan=True)[1]
    with st.container(horizontal=True):
        if found:
            add = partial(_add, patient, state, askable, found.file)
            refused = any(doubt.refuses for doubt in found.doubts)
            st.button(f"Add the plan in “{md(file.name)}”", type="primary", on_click=add, disabled=refused)
        st.button("Leave it", on_click=setattr, args=(state, "plan_file", None))


def _refuse(error: RiskcoreError) -> None:
    st.session_state["scenario-notices"] = [Notice.of("refused", refusal=str(error))]


def _add(patient: PatientView, state: FormState, askable: Sequence[str], file: HarmonisedFile) -> None:
    """Add the file's plan. What it does not give stays as it is, or follows what it does give."""
    try:
        file = usable(file)
        if len(file.table) != 1:
            raise RiskcoreError(
                f"A plan is one row, and this file has {len(file.table):,}. Keep one, or use “A list of"
                " patients”."
            )
    except RiskcoreError as error:
        _refuse(error)
        return
    state.plan_file = None
    given = plan_of(file.table.iloc[0], patient.study)
    notices, columns = file.cell_notices[0], patient.study.model.columns
    unreadable = {
        each.column: None for each in notices if each.column in columns and each.column not in given
    }
    differing = {name: value for name, value in given.items() if value != patient.plan.get(name)}
    # A value that the file repeats is pinned only if it would otherwise follow the others.
    following = patient.changed(differing, state.linked)
    pinned = {name: value for name, value in given.items() if following.get(name) != value}
    changes = differing | pinned | unreadable
    state.add_alternative(file.raw.name[:40], {n: changes[n] for n in askable if n in changes})
    st.session_state["scenario-notices"] = notices
