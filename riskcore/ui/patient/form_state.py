"""What has been typed about the patient in this session."""

from dataclasses import dataclass, field, replace
from uuid import uuid4

import numpy as np
import streamlit as st

from riskcore.patient.view import PatientView, Scenario, entry_inputs
from riskcore.risk.model import RiskModel, Value
from riskcore.risk.what_if import changed
from riskcore.study import StudyData

MOST_SCENARIOS = 4


@dataclass
class Alternative:
    """A scenario as it is being edited: only what differs from the present plan."""

    name: str
    changes: dict[str, Value | None] = field(default_factory=dict)
    linked: bool = True
    key: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class FormState:
    plan: dict[str, Value] = field(default_factory=dict)
    #: The patient's age, or time event-free, today.
    today: float | None = None
    alternatives: list[Alternative] = field(default_factory=list)
    #: The cohort row that the form started from, and its held-out risks.
    row: tuple[dict[str, Value], np.ndarray] | None = None

    #: After a start from the typical patient: what has been entered since. The rest follows it.
    entered: dict[str, Value | None] | None = None

    def start_over(self, plan: dict[str, Value], held_out: np.ndarray | None = None) -> None:
        self.plan, self.today, self.alternatives, self.entered = dict(plan), None, [], None
        self.row = None if held_out is None else (plan, held_out)

    def start_typical(self, model: RiskModel) -> None:
        self.start_over(model.typical)
        self.entered = {}

    def set(self, model: RiskModel, name: str, value: Value | None) -> None:
        if self.entered is None:
            self.plan = changed(model, self.plan, {name: value}, linked=False)
        else:  # forty typical doses must not outvote the one real dose
            self.entered[name] = value
            self.plan = changed(model, model.typical, self.entered)

    def add_alternative(
        self, name: str | None = None, changes: dict[str, Value | None] | None = None
    ) -> None:
        taken = {each.name for each in self.alternatives}
        free = next(title for letter in "ABCDE" if (title := f"Plan {letter}") not in taken)
        self.alternatives.append(Alternative(name or free, changes or {}))

    def patient(self, study: StudyData, horizon: float | None) -> PatientView:
        """Held-out risks apply to a cohort row only while the form still holds that row."""
        held_out = self.row[1] if self.row and self.row[0] == self.plan else None
        patient = PatientView(study, dict(self.plan), horizon, self.today, held_out)
        if self.today is None or not entry_inputs(study):
            return patient
        return replace(patient, now=None if patient.entry_age is None else self.today - patient.entry_age)

    def scenarios(self, patient: PatientView) -> list[Scenario]:
        found = []
        for each in self.alternatives:
            plan = patient.changed(each.changes, each.linked)
            if assessment := patient.assess(plan):
                found.append(Scenario(each.name, plan, tuple(each.changes), assessment))
        return found


def form_state(study_id: str) -> FormState:
    return st.session_state.setdefault(f"form-state/{study_id}", FormState())
