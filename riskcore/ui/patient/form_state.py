"""What has been typed about the patient in this session."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import streamlit as st

from riskcore.analysis.patient.entry import ages_out_of_order
from riskcore.analysis.patient.view import PatientView, Scenario, entry_inputs
from riskcore.analysis.study import StudyData
from riskcore.data.cohort import Upload
from riskcore.models.risk.model import RiskModel, Value
from riskcore.output.wording.patient import RESERVED_NAMES, needed

MOST_SCENARIOS = 4
#: Among the faults, the field for the age or time today. No column's name is empty.
TODAY = ""


class Fault(NamedTuple):
    """What was typed and refused. It stays in its field, and no risk is shown until it is put right."""

    text: str
    message: str
    #: For a slip, the number that may have been meant.
    meant: float | None = None


@dataclass
class Alternative:
    """Another plan as it is being edited: only what differs from the present one."""

    name: str
    changes: dict[str, Value | None] = field(default_factory=dict)
    faults: dict[str, Fault] = field(default_factory=dict)
    key: str = field(default_factory=lambda: uuid4().hex)

    def set(self, name: str, value: Value | None) -> None:
        if value is None:
            self.changes.pop(name, None)
        else:
            self.changes[name] = value


@dataclass
class FormState:
    """All of it is about one patient, and goes with her."""

    plan: dict[str, Value] = field(default_factory=dict)
    #: The patient's age, or time event-free, today.
    today: float | None = None
    faults: dict[str, Fault] = field(default_factory=dict)
    alternatives: list[Alternative] = field(default_factory=list)
    #: The inputs in which the plans may differ, and whether other inputs follow those.
    compared: list[str] = field(default_factory=list)
    linked: bool = True
    #: The cohort row that the form started from, and its held-out risks.
    row: tuple[dict[str, Value], np.ndarray] | None = None
    #: The inputs that still have the example's values.
    made_up: frozenset[str] = frozenset()
    #: The predictors that are not to be given as reasons.
    unticked: frozenset[str] = frozenset()
    #: The handout's "what happens next", once the clinician has edited it.
    next_steps: str | None = None
    #: A plan that has yet to be matched, and the key of its upload.
    plan_file: tuple[str, Upload] | None = None
    search: str = ""
    #: Tells one patient from the next.
    key: str = field(default_factory=lambda: uuid4().hex)

    def start_over(self) -> None:
        vars(self).update(vars(FormState()))

    def start_from_row(self, plan: dict[str, Value], held_out: np.ndarray) -> None:
        self.start_over()
        self.plan, self.row = dict(plan), (plan, held_out)

    def fill_example(self, example: dict[str, Value]) -> None:
        """Only into an empty form, so that it neither wipes a patient's values nor mixes with them."""
        if not (self.plan or self.faults):
            self.plan, self.made_up = dict(example), frozenset(example)

    def set(self, name: str, value: Value | None) -> None:
        """Enter one of the present plan's values. None is unknown."""
        self.plan = {n: each for n, each in (self.plan | {name: value}).items() if each is not None}
        self.made_up -= {name}

    def add_alternative(
        self, name: str | None = None, changes: dict[str, Value | None] | None = None
    ) -> None:
        names = [name, *(f"{name} ({i})" for i in range(2, 7))] if name else [f"Plan {a}" for a in "ABCDE"]
        self.alternatives.append(Alternative(next(filter(self.is_free, names)), changes or {}))
        self.compared += [each for each in changes or {} if each not in self.compared]

    def is_free(self, name: str, own: Alternative | None = None) -> bool:
        taken = (*RESERVED_NAMES, *(each.name for each in self.alternatives if each is not own))
        return name.casefold() not in {each.casefold() for each in taken}

    def compare(self, names: list[str]) -> None:
        """A change that is no longer on show no longer counts."""
        self.compared = names
        for each in self.alternatives:
            each.changes = {name: value for name, value in each.changes.items() if name in names}
            each.faults = {name: fault for name, fault in each.faults.items() if name in names}

    def patient(self, study: StudyData, horizon: float | None) -> PatientView:
        row, held_out = self.row or (None, None)
        patient = PatientView(
            study, dict(self.plan), horizon, self.today, held_out, row, self.made_up, self.unticked
        )
        if self.today is None or not entry_inputs(study) or study.spec.late_entry:
            return patient
        return replace(patient, now=None if patient.entry_age is None else self.today - patient.entry_age)

    def fault(self, model: RiskModel, plan: dict[str, Value], faults: dict[str, Fault]) -> str | None:
        """Why this plan gets no risk, if a field or an age is at fault."""
        return next((each.message for each in faults.values()), ages_out_of_order(model, plan, self.today))

    def scenario(self, patient: PatientView, own: Alternative) -> Scenario | str | None:
        """The plan with its risk, or why it has none. None while it is the present plan."""
        plan = patient.changed(own.changes, self.linked)
        if fault := self.fault(patient.study.model, plan, own.faults):
            return fault
        if plan == patient.plan:
            return None
        if assessment := patient.assess(plan):
            return Scenario(own.name, plan, tuple(own.changes), assessment)
        return needed(replace(patient, plan=plan))

    def remove(self, own: Alternative) -> None:
        self.alternatives = [each for each in self.alternatives if each is not own]

    def bring_back(self, own: Alternative, patient: str) -> None:
        """Undo a plan's removal, unless the form has gone on to another `patient`, or has no room."""
        if patient == self.key and self.is_free(own.name) and len(self.alternatives) < MOST_SCENARIOS:
            self.alternatives.append(own)
            self.compared += [name for name in (*own.changes, *own.faults) if name not in self.compared]


def form_state(study_id: str) -> FormState:
    return st.session_state.setdefault(f"form-state/{study_id}", FormState())
