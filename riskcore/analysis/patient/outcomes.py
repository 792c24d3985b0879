"""One patient in front of each study of a consultation. A study by itself is a consultation of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Self

import numpy as np

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.plan_rule import PlanRule, RuleResult
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.analysis.study import StudyData


@dataclass(frozen=True)
class Outcome:
    """A row of the table of outcomes by plans."""

    #: None where the study has gone.
    patient: PatientView | None
    #: By name, each plan that differs from the present one: its risk, or why it has none.
    plans: Mapping[str, Scenario | str] = field(default_factory=dict)
    decision: Decision | None = None
    #: Why not even the present plan has a risk.
    obstacle: str = ""
    #: What staff call it.
    name: str = ""
    #: On answers that this study could not take.
    remarks: tuple[str, ...] = ()

    @property
    def scenarios(self) -> list[Scenario]:
        return [each for each in self.plans.values() if isinstance(each, Scenario)]

    def where_it_differs(self) -> Self:
        """Without the plans that change only the inputs of other studies."""
        present = self.patient and self.patient.plan
        plans = {
            name: each for name, each in self.plans.items() if isinstance(each, str) or each.plan != present
        }
        return replace(self, plans=plans)

    def gain(self, plan: str) -> tuple[float, float, float]:
        """The fall in risk under a plan, in patients per 100, and its range. NaN where it may not be used."""
        patient, scenario = self.patient, self.plans.get(plan)
        if patient is None or not isinstance(scenario, Scenario) or not is_in_use(self.decision):
            return np.nan, np.nan, np.nan
        low, high = patient.difference_range(scenario) or (np.nan, np.nan)
        return 100 * (patient.risk - scenario.assessment.risks[patient.index]), -100 * high, -100 * low


def is_in_use(decision: Decision | None) -> bool:
    """Whether a model may choose a plan. Not once the team has decided against it, or to wait."""
    return decision is None or decision.standing == "use"


def plan_names(outcomes: Sequence[Outcome]) -> list[str]:
    """The other plans that have a risk of any outcome."""
    return list(dict.fromkeys(name for each in outcomes if each.scenarios for name in each.plans))


def judged(rule: PlanRule, outcomes: Sequence[Outcome], plan: str) -> RuleResult:
    return rule.applied(*np.array([each.gain(plan) for each in outcomes]).T[:, None])


def model_version(study: StudyData) -> str:
    """A digest of the risks of the model's check patients, which changes only with the model."""
    return sha256(study.model.arrays["check.risks"].round(9).tobytes()).hexdigest()[:8]
