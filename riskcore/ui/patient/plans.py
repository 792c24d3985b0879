"""One patient's treatment plans fill in her doses, and their curves are drawn over the cohort's band."""

from dataclasses import dataclass, field

import streamlit as st

from riskcore import store
from riskcore.analysis.explanation.dose_curves import CohortCurves
from riskcore.analysis.harmonise.plans import PlanReader, of_one_patient
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.data.curves import Curve
from riskcore.data.dose import Plans
from riskcore.output.charts.dose import plans_chart
from riskcore.ui import access, link, plan_upload, show
from riskcore.ui.patient.form_state import MOST_SCENARIOS, Alternative, FormState
from riskcore.ui.text import md


@dataclass
class _Dropped:
    """What the files gave. It goes with the patient, whose form has this `key`."""

    key: str
    plans: Plans | None = None
    #: By plan, the present one first: its curves by the study's names.
    curves: dict[str, dict[str, Curve]] = field(default_factory=dict)
    alternatives: list[Alternative] = field(default_factory=list)


def _dropped(state: FormState) -> _Dropped:
    if st.session_state.setdefault("dropped plans", _Dropped(state.key)).key != state.key:
        st.session_state["dropped plans"] = _Dropped(state.key)
    return st.session_state["dropped plans"]


def uploader(study: StudyData, state: FormState) -> None:
    """Nothing is drawn for a model that takes no dose."""
    reader, dropped, key = PlanReader(study, study.model.inputs, {}), _dropped(state), f"plans/{state.key}"
    if not plan_upload.is_wanted(reader, "Take the doses from treatment plans", link.key("plans")):
        return
    with st.container(border=True, gap="xsmall"), show.private(), show.refusals():
        try:
            dropped.plans = plan_upload.plans("The files of one plan, or of two", key, False) or dropped.plans
            plans = of_one_patient(dropped.plans, 1 + MOST_SCENARIOS) if dropped.plans else {}
        except RiskcoreError:
            dropped.plans = None
            _take(state, dropped, reader, {})
            raise
        if dropped.plans is None:
            return
        labels, (patient, *others) = list(plans), dropped.plans.by_patient
        if not others:
            show.note(f"These are the plans of patient “{patient}”.")
        if len(labels) > 1:
            first = st.radio(
                "The present plan", labels, format_func=md, horizontal=True, key=f"{key}/{labels}"
            )
            labels.sort(key=lambda label: label != first)
        reader = PlanReader(
            study, study.model.inputs, plan_upload.structure_names(reader, dropped.plans, key)
        )
        _take(state, dropped, reader, {label: reader.curves(plans[label]) for label in labels})
        show.notices([*reader.gaps({patient: list(dropped.curves.values())}), *reader.doubts(dropped.plans)])


def _take(
    state: FormState, dropped: _Dropped, reader: PlanReader, curves: dict[str, dict[str, Curve]]
) -> None:
    """Put the plans' doses in the form, once. A dose of earlier files is never left beside them."""
    if list(curves.items()) == list(dropped.curves.items()):
        return
    before = reader.values(list(dropped.curves.values())[:1]).dropna(axis=1).columns if dropped.curves else ()
    for name in before:
        state.set(name, None)
    state.alternatives = [
        each for each in state.alternatives if all(each is not own for own in dropped.alternatives)
    ]
    dropped.curves, dropped.alternatives = curves, []
    values = reader.values(list(curves.values())).dropna(axis=1, how="all")
    rows = values.astype(object).where(values.notna(), None).to_dict("records") if len(values.columns) else []
    for label, row in zip(curves, rows, strict=False):
        doses = {str(name): value for name, value in row.items()}
        if row is rows[0]:
            for name, value in doses.items():
                state.set(name, value)
                state.faults.pop(name, None)
        elif len(state.alternatives) < MOST_SCENARIOS:
            state.add_alternative(label[:40], doses)
            dropped.alternatives.append(state.alternatives[-1])
            state.linked = False  # a real plan says all that changes, and the patient stays who she is
    st.rerun()


def curves(view: access.View, state: FormState) -> None:
    dropped, study = _dropped(state), view.study
    reader = PlanReader(study, study.model.inputs, {})
    if not (
        structures := [
            each for each in reader.structures if any(each in own for own in dropped.curves.values())
        ]
    ):
        return
    st.subheader("The plans’ curves", anchor=False)
    structure = structures[0] if len(structures) == 1 else st.selectbox("Curves of", structures, width=320)
    ratio = next(iter(reader.structures[structure].values())).source.alpha_beta
    own = {label: plan[structure] for label, plan in dropped.curves.items() if structure in plan}
    drawn = {
        label: shown for label, curve in own.items() if (shown := curve.as_eqd2(ratio) if ratio else curve)
    }
    cohort = _cohort(view.id, store.revision(view.id), structure, study) if study.patients else None
    plan_upload.curves_chart(plans_chart(drawn, cohort, ratio), "plans")
    show.note(
        f"The share of “{structure}” that gets at least each dose, as in the files. A dose that you type"
        " changes the risk, and not these curves."
    )


@st.cache_resource(max_entries=16, ttl="1h", show_spinner=False)
def _cohort(study_id: str, revision: int, structure: str, _study: StudyData) -> CohortCurves | None:
    return CohortCurves.of_study(_study, structure)
