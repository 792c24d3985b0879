"""One patient in front of one study: all that the Patient page and the handout say, as numbers and words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from riskcore.formats import count, listed, shown
from riskcore.metrics import logit
from riskcore.patient.predict import excluded_kinds
from riskcore.risk import consultation
from riskcore.risk.consultation import Assessment
from riskcore.risk.model import Plan, Value, roots
from riskcore.risk.patient_risk import PatientRisk
from riskcore.risk.what_if import Changes, changed, sweep
from riskcore.study import StudyData
from riskcore.wording import words

PATIENT, PRESENT = "This patient", "Present plan"


@dataclass(frozen=True)
class Scenario:
    name: str
    plan: Plan
    #: The inputs that the user changed. Any others that differ followed them.
    chosen: tuple[str, ...]
    assessment: Assessment


@dataclass(frozen=True, eq=False)
class PatientView:
    study: StudyData
    plan: Plan
    horizon: float | None
    #: On the horizons' scale: the time to which the patient is known to be event-free.
    now: float | None = None
    #: For a row of the cohort, its risks from a fit that had not seen it.
    held_out: np.ndarray | None = None

    @property
    def index(self) -> int:
        return self.study.horizons.index(self.horizon)

    @cached_property
    def patient_risk(self) -> PatientRisk:
        """The kept model has memorised its own patients. The shift takes that out of each of their plans."""
        model, held_out = self.study.model, self.held_out
        return PatientRisk(
            model,
            self.now,
            None if held_out is None else logit(held_out) - logit(model.risks([self.plan])[0]),
        )

    def assess(self, plan: Plan) -> Assessment | None:
        found = consultation.assess(self.patient_risk, plan)
        if found is None or not words.kinds_excluded(self.study):
            return found
        (excluded,) = excluded_kinds(self.study, pd.DataFrame([plan]))
        return replace(found, notices=(*excluded, *found.notices))

    def changed(self, changes: Changes, linked: bool = True) -> dict[str, Value]:
        """Another plan for this patient. Her age at entry sets the clock of all her plans, so it stays."""
        return changed(self.study.model, self.plan, changes, linked, entry_inputs(self.study))

    @cached_property
    def assessment(self) -> Assessment | None:
        return self.assess(self.plan)

    def sweep(self, name: str, linked: bool) -> pd.DataFrame:
        values, risks = sweep(self.patient_risk, self.plan, name, linked, entry_inputs(self.study))
        return pd.DataFrame({"value": values, "risk": risks[:, self.index]})

    def reasons(self, most: int = 7) -> tuple[float, pd.DataFrame]:
        """The typical patient's risk, and each `reason` with its `change`, which add up to this patient's."""
        assert self.assessment
        model = self.study.model
        typical, table = consultation.reasons(PatientRisk(model, self.now), self.plan, self.index)
        values = model.completed([self.plan])[0]
        known = table.loc[table["predictors"].map(bool).astype(bool)]
        rows = [(self._group_words(row.predictors, values), row.change) for row in known[:most].itertuples()]
        rows += [
            ("All other inputs", known["change"][most:].sum()),
            ("Unknown inputs, as estimated from the known", table["change"].sum() - known["change"].sum()),
            (
                "Leaving this patient out of the fit",
                self.assessment.risks[self.index] - typical - table["change"].sum(),
            ),
        ]
        return typical, pd.DataFrame(
            [row for row in rows if abs(row[1]) > 1e-7], columns=["reason", "change"]
        )

    def _group_words(self, names: tuple[str, ...], values: Plan) -> str:
        others = f", with {count(len(names) - 1, 'linked input')}" if len(names) > 1 else ""
        return self.value_words(names[0], values[names[0]]) + others

    def value_words(self, name: str, value: Value | None) -> str:
        column = self.study.model.columns[name]
        return f"{column.label}: " + ("unknown" if value is None else f"{shown(value)} {column.unit}".strip())

    def change_words(self, name: str, value: Value | None) -> str:
        """A scenario's value. Where the present plan has no number, the estimate that it is compared with."""
        model, said = self.study.model, self.value_words(name, value)
        if (
            name in self.plan
            or name not in model.metadata.predictors
            or model.columns[name].kind != "numeric"
        ):
            return said
        own = model.encoder.owner == model.metadata.predictors.index(name)
        estimate = model.encoder.fill(model.values([self.plan]))[0, own][0]
        return f"{said} (from an estimated {shown(float(f'{estimate:.2g}'))})"

    @cached_property
    def average(self) -> np.ndarray:
        """The cohort's risk at each horizon, among those event-free for as long as this patient."""
        average = np.array(self.study.model.metadata.average)
        if not self.now:
            return average
        time, *curves = self.study.model.arrays["incidence"]
        event, competing = (np.interp(self.now, time, curve) for curve in curves)
        return np.clip((average - event) / max(1 - event - competing, 0.02), 0, 1)

    @property
    def average_name(self) -> str:
        """It is drawn at this patient's ages, but is not of patients of her age."""
        return "Cohort, all ages" if entry_inputs(self.study) else "Cohort average"

    @cached_property
    def entry_age(self) -> float | None:
        return entry_age(self.study, self.plan)

    @property
    def outcome(self) -> str:
        if self.horizon is None or self.entry_age is None:
            follow_up = self.study.spec.follow_up
            since = " of the start" if self.now and follow_up and not follow_up.is_age else ""
            return words.outcome(self.study, self.horizon) + since
        return f"{words.event(self.study)} by age {self.entry_age + self.horizon:.4g}"

    def curves(self, scenarios: Sequence[Scenario] = ()) -> tuple[pd.DataFrame, str]:
        """A column for this patient, each scenario and the cohort, by age or time, and that axis's title."""
        follow_up = self.study.spec.follow_up
        assert follow_up
        assert self.assessment
        risks = [self.assessment.risks, *(each.assessment.risks for each in scenarios), self.average]
        names = [PRESENT if scenarios else PATIENT, *(each.name for each in scenarios), self.average_name]
        axis = words.time_axis(self.study) if self.entry_age is None else f"Age ({follow_up.unit})"
        return self.over_time(risks).set_axis(names, axis=1), axis

    def over_time(self, risks: Sequence[np.ndarray]) -> pd.DataFrame:
        """A column for each set of risks at the horizons. Between those, it grows as the cohort's does."""
        follow_up, start = self.study.spec.follow_up, self.now or 0
        assert follow_up
        knots = pd.DataFrame(np.column_stack(risks), follow_up.horizons)
        if self.now or not follow_up.is_age:
            knots = pd.concat([pd.DataFrame(0.0, [start], knots.columns), knots[knots.index > start]])
        times = knots.index.to_numpy(float)
        drawn = np.unique(
            np.linspace(times[:-1], times[1:], max(24 // len(times), 1), endpoint=False).round(6)
        )
        drawn = np.append(drawn, times[-1])
        time, event, _ = self.study.model.arrays["incidence"]
        # The slight slope keeps the scale rising where the cohort had no events.
        between, at = (np.interp(each, time, event) + 1e-9 * each for each in (drawn, times))
        table = pd.DataFrame({i: np.interp(between, at, knots[i]) for i in knots}, drawn)
        return table.set_axis(table.index + (self.entry_age or 0))

    def span(self, assessment: Assessment) -> tuple[float, float]:
        """The risk twice over or, where the unknown inputs matter too much, its plausible ends."""
        i = self.index
        ends = (assessment.low, assessment.high) if assessment.is_vague(i) else (assessment.risks,) * 2
        return float(ends[0][i]), float(ends[1][i])

    def sentence(self, assessment: Assessment) -> str:
        low, high = self.span(assessment)
        who = "patients like this one, event-free so far," if self.now else "patients like this one"
        rest = words.span_in_100(1 - high, 1 - low).removesuffix(" in 100")
        sentence = f"{words.span_in_100(low, high)} {who} will have {self.outcome}, and {rest} will not."
        return f"{sentence[0].upper()}{sentence[1:]} {words.who_will_not(self.study)}".strip()

    def cutoff_words(self, ratio: float, agreed: bool) -> str:
        assert self.assessment
        low, high = self.span(self.assessment)
        cut = 1 / (1 + ratio)
        name = f"the {'saved' if agreed else 'provisional'} cut-off of {words.cutoff(ratio)}"
        if self.now:
            name += ", going by the risk that remains"
        if low < cut <= high:
            return f"Could be on either side of {name}"
        near = "Just " if words.per_100(low) == words.per_100(cut) else ""
        return f"{near}{'over' if low >= cut else 'under'} {name}".capitalize()

    def certainty_words(self) -> str | None:
        """None until the refits have been made."""
        found = self.patient_risk.interval(self.plan)
        if found is None:
            return None
        assert self.assessment
        risk = self.assessment.risks[self.index]
        ends = words.span_in_100(*found[:, self.index])
        another = "A model built on another sample of patients would likely"
        if self.assessment.is_vague(self.index):
            return f"The best single estimate is {words.in_100(risk)}. {another} put that estimate at {ends}."
        return f"{another} say {ends}."

    def unknown_words(self) -> str | None:
        assert self.assessment
        if not self.assessment.is_vague(self.index):
            return None
        columns = self.study.model.columns
        wanted = (root for name in self.assessment.worth_finding for root in roots(name, columns))
        labels = [f"“{columns[name].label}”" for name in dict.fromkeys(wanted) if name not in self.plan]
        names = listed(labels[:5])
        worth = f" Most worth finding out: {names}." if names else ""
        return f"The unknown inputs could move this risk a lot, so a span is shown.{worth}"

    def difference(self, other: Assessment) -> str:
        """Of the whole numbers that are shown, so that the page adds up."""
        assert self.assessment
        change = round(other.risks[self.index] * 100) - round(self.assessment.risks[self.index] * 100)
        if change == 0:
            return "About the same"
        vague = other.is_vague(self.index) or self.assessment.is_vague(self.index)
        return f"{'About ' if vague else ''}{abs(change)} {'more' if change > 0 else 'fewer'} in 100"


def entry_inputs(study: StudyData) -> tuple[str, ...]:
    """The inputs that give the age at entry, where the model takes it."""
    entry = study.spec.entry
    return roots(entry, study.model.columns) if entry in study.model.columns else ()


def entry_age(study: StudyData, plan: Plan) -> float | None:
    entry = study.spec.entry
    age = study.model.completed([plan])[0].get(entry) if entry else None
    return None if age is None else float(age)


def cohort_row(study: StudyData, position: int) -> tuple[dict[str, Value], np.ndarray]:
    """An analysed patient's inputs, and her held-out risk at each horizon."""
    patients = study.needs_patients()
    held_out = np.array([patients.score("risk", horizon)[position] for horizon in study.horizons])
    return plan_of(patients.table.iloc[position], study), held_out


def plan_of(row: pd.Series, study: StudyData) -> dict[str, Value]:
    return row[[column.name for column in study.model.inputs]].dropna().to_dict()


def short_form_words(study: StudyData, horizon: float | None) -> str:
    """What giving only the short form costs, from held-out patients."""
    short, full = (study.figures(model).iloc[study.horizons.index(horizon)] for model in ("short", "risk"))
    return (
        f"With only these {len(study.model.metadata.short_form)} of {len(study.model.predictors)}"
        f" predictors, held-out patients were told apart with an AUC of {short['auc']:.2f}, against"
        f" {full['auc']:.2f} with all. Observed over expected events (O/E) was {short['oe']:.2f}, against"
        f" {full['oe']:.2f}."
    )
