"""One patient's treatment plans fill in her doses, and their curves are drawn over the cohort's band."""

from dataclasses import dataclass, field, replace

import streamlit as st

from riskcore import store
from riskcore.analysis.explanation.dose_curves import CohortCurves
from riskcore.analysis.harmonise.plans import PlanReader, of_one_patient
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.data.curves import Curve
from riskcore.data.dose import Plans
from riskcore.models.risk.model import Value
from riskcore.output.charts.dose import plans_chart
from riskcore.ui import link, plan_upload, show
from riskcore.ui.access import ConsultationView
from riskcore.ui.patient.form_state import MOST_SCENARIOS, Alternative, FormState
from riskcore.ui.text import md


@dataclass
class _Dropped:
    """What the files gave. It goes with the patient, whose form has this `key`."""

    key: str
    plans: Plans | None = None
    #: By plan, the present one first: its curves for each study, by that study's names.
    curves: dict[str, dict[int, dict[str, Curve]]] = field(default_factory=dict)
    alternatives: list[Alternative] = field(default_factory=list)


def _dropped(state: FormState) -> _Dropped:
    if st.session_state.setdefault("dropped plans", _Dropped(state.key)).key != state.key:
        st.session_state["dropped plans"] = _Dropped(state.key)
    return st.session_state["dropped plans"]


def _readers(view: ConsultationView) -> dict[int, PlanReader]:
    """By study. Each dose is read by the first study that can take it from a plan."""
    found, taken = {}, set[str]()
    for at, study in view.form.studies.items():
        keys = view.form.keys[at]
        if names := [name for name in view.form.doses[at] if keys[name] not in taken]:
            found[at] = PlanReader(study, [study.model.columns[name] for name in names], {})
            taken |= {keys[name] for name in names}
    return found


def uploader(view: ConsultationView, state: FormState) -> None:
    """Nothing is drawn where no model takes a dose."""
    readers, dropped, key = _readers(view), _dropped(state), f"plans/{state.key}"
    if not plan_upload.is_wanted(readers.values(), "Take the doses from treatment plans", link.key("plans")):
        return
    with st.container(border=True, gap="xsmall"), show.private(), show.refusals():
        try:
            dropped.plans = plan_upload.plans("The files of one plan, or of two", key, False) or dropped.plans
            plans = of_one_patient(dropped.plans, 1 + MOST_SCENARIOS) if dropped.plans else {}
        except RiskcoreError:
            dropped.plans = None
            _take(view, state, dropped, {})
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
        for at, reader in readers.items():
            readers[at] = replace(
                reader, names=plan_upload.structure_names(reader, dropped.plans, f"{key}/{at}")
            )
        _take(
            view,
            state,
            dropped,
            {each: {at: r.curves(plans[each]) for at, r in readers.items()} for each in labels},
        )
        said = (
            notice
            for at, reader in readers.items()
            for notice in (
                *reader.gaps({patient: [own[at] for own in dropped.curves.values()]}),
                *reader.doubts(dropped.plans),
            )
        )
        show.notices(dict.fromkeys(said))


def _doses(
    view: ConsultationView, curves: dict[str, dict[int, dict[str, Curve]]]
) -> list[dict[str, Value | None]]:
    """For each plan, the answers that any of them gives."""
    rows: list[dict[str, Value | None]] = [{} for _ in curves]
    for at, reader in _readers(view).items() if curves else ():
        values = reader.values([own.get(at, {}) for own in curves.values()]).dropna(axis=1, how="all")
        for row, own in zip(
            rows, values.astype(object).where(values.notna(), None).to_dict("records"), strict=False
        ):
            row |= view.form.answers(at, {str(name): value for name, value in own.items()})
    return rows if any(rows) else []


def _take(
    view: ConsultationView,
    state: FormState,
    dropped: _Dropped,
    curves: dict[str, dict[int, dict[str, Curve]]],
) -> None:
    """Put the plans' doses in the form, once. A dose of earlier files is never left beside them."""
    if list(curves.items()) == list(dropped.curves.items()):
        return
    before = [
        name for row in _doses(view, dropped.curves)[:1] for name, value in row.items() if value is not None
    ]
    for name in before:
        state.set(name, None)
    state.alternatives = [
        each for each in state.alternatives if all(each is not own for own in dropped.alternatives)
    ]
    dropped.curves, dropped.alternatives = curves, []
    rows = _doses(view, curves)
    for label, doses in zip(curves, rows, strict=False):
        if doses is rows[0]:
            for name, value in doses.items():
                state.set(name, value)
                state.faults.pop(name, None)
        elif len(state.alternatives) < MOST_SCENARIOS:
            state.add_alternative(label[:40], doses)
            dropped.alternatives.append(state.alternatives[-1])
            state.linked = False  # a real plan says all that changes, and the patient stays who she is
    st.rerun()


def curves(view: ConsultationView, state: FormState) -> None:
    dropped, readers = _dropped(state), _readers(view)
    structures: dict[str, int] = {}
    for at, reader in readers.items():
        found = (
            each
            for each in reader.structures
            if any(each in own.get(at, ()) for own in dropped.curves.values())
        )
        structures |= {each: at for each in found if each not in structures}
    if not structures:
        return
    st.subheader("The plans’ curves", anchor=False)
    names = list(structures)
    structure = st.selectbox("Curves of", names, width=320) if names[1:] else names[0]
    at = structures[structure]
    study, study_id = view.members[at].study, str(view.members[at].id)
    ratio = next(iter(readers[at].structures[structure].values())).source.alpha_beta
    own = {label: plan[at][structure] for label, plan in dropped.curves.items() if structure in plan[at]}
    drawn = {
        label: shown for label, curve in own.items() if (shown := curve.as_eqd2(ratio) if ratio else curve)
    }
    cohort = _cohort(study_id, store.revision(study_id), structure, study) if study.patients else None
    plan_upload.curves_chart(plans_chart(drawn, cohort, ratio), "plans")
    show.note(
        f"The share of “{structure}” that gets at least each dose, as in the files. A dose that you type"
        " changes the risk, and not these curves."
    )


@st.cache_resource(max_entries=16, ttl="1h", show_spinner=False)
def _cohort(study_id: str, revision: int, structure: str, _study: StudyData) -> CohortCurves | None:
    return CohortCurves.of_study(_study, structure)
