"""One patient's numbers in words, for the Patient page and the handout alike."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.analysis.evidence.costs import natural_ratio
from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.view import PatientView, Scenario, entry_inputs
from riskcore.analysis.study import StudyData
from riskcore.base.formats import capitalised, count, listed, shown
from riskcore.models.risk.cautions import cautions
from riskcore.models.risk.consultation import Assessment
from riskcore.models.risk.model import Plan, Value, roots
from riskcore.output.wording import words
from riskcore.output.wording.decision import agreed_action

PRESENT = "Present plan"
#: What the columns and curves beside a plan are called, so that no plan can be.
RESERVED_NAMES = (PRESENT, "This patient", "Cohort average", "Cohort, all ages", "Input")


class Cutoff(NamedTuple):
    """One missed case is as bad as `ratio` false alarms. Until a team has `saved` one, it is provisional."""

    ratio: float
    saved: bool
    #: What the team has agreed to do for a flagged patient.
    action: str = ""

    @property
    def risk(self) -> float:
        return 1 / (1 + self.ratio)

    @property
    def name(self) -> str:
        return f"the {'saved' if self.saved else 'provisional'} cut-off of {words.cutoff(self.ratio)}"


def cutoff_of(study: StudyData, horizon: float | None, decision: Decision | None) -> Cutoff | None:
    """Under the decision in force. None if that is against the model, or nothing suggests a cut-off."""
    if decision is None:
        return Cutoff(natural_ratio(study, horizon), saved=False) if study.model.knows_average else None
    if decision.standing == "do_not_use":
        return None
    return Cutoff(decision.ratio, decision.standing == "use", agreed_action(decision))


def risk_sentence(patient: PatientView) -> str:
    """The risk in both framings: how many will have the outcome, and how many will not."""
    assert patient.assessment
    low, high = patient.span(patient.assessment)
    who = "patients like this one, event-free so far," if patient.now else "patients like this one"
    return (
        f"{capitalised(words.in_100(low, high))} {who} will have {outcome(patient)}, and"
        f" {words.how_many(1 - high, 1 - low)} will not. {who_will_not(patient.study)}"
    ).strip()


def who_will_not(study: StudyData) -> str:
    """Empty without competing events."""
    others = " or ".join(f"“{value}”" for value in words.competing(study))
    return f"Anyone who first has {others} counts among those who will not." if others else ""


def comparison(patient: PatientView, scenarios: Sequence[Scenario]) -> str:
    """The risk under each plan that differs from the present one."""
    assert patient.assessment
    others = [
        f"{words.how_many(*patient.span(each.assessment))} under “{each.name}”"
        for each in scenarios
        if each.plan != patient.plan
    ]
    if not others:
        return risk_sentence(patient)
    return (
        f"Of 100 patients like this one{', event-free so far' if patient.now else ''},"
        f" {words.how_many(*patient.span(patient.assessment))} will have {outcome(patient)} under the present"
        f" plan, against {listed(others)}."
    )


def outcome(patient: PatientView) -> str:
    study, follow_up = patient.study, patient.study.spec.follow_up
    aged = patient.entry_age is not None and patient.assumed.isdisjoint(entry_inputs(study))
    if patient.horizon is not None and patient.entry_age is not None and aged:
        return f"{words.event(study)} by age {patient.entry_age + patient.horizon:.4g}"
    since = " of the start" if patient.now and follow_up and not follow_up.is_age else ""
    return words.outcome(study, patient.horizon) + since


def own_name(scenarios: Sequence[Scenario]) -> str:
    return PRESENT if scenarios else "This patient"


def average_name(study: StudyData) -> str:
    """The average is drawn at this patient's ages, but is not of patients of her age."""
    return "Cohort, all ages" if entry_inputs(study) else "Cohort average"


def curves(patient: PatientView, scenarios: Sequence[Scenario] = ()) -> pd.DataFrame:
    """A column for this patient, each scenario and the cohort, by age or time, which names the index."""
    study, follow_up = patient.study, patient.study.spec.follow_up
    assert follow_up
    assert patient.assessment
    risks = [patient.assessment.risks, *(each.assessment.risks for each in scenarios)]
    names = [own_name(scenarios), *(each.name for each in scenarios)]
    if patient.average is not None:
        risks, names = [*risks, patient.average], [*names, average_name(study)]
    axis = words.time_axis(study) if patient.entry_age is None else f"Age ({follow_up.unit})"
    plans = [patient.plan, *(each.plan for each in scenarios)]
    return patient.over_time(risks, plans).set_axis(names, axis=1).rename_axis(axis)


def needed(patient: PatientView) -> str:
    """What to enter, where there is no risk yet."""
    model = patient.study.model
    if model.estimates_unknowns:
        return "Enter what you know about the patient to see the risk. Anything can be left unknown."
    if lacking := [f"“{column.label}”" for column in model.needed(patient.plan)]:
        return f"Enter {listed(lacking)} to see the risk. This equation needs every input."
    values = model.values([patient.plan])
    return " ".join(notice.message for notice in cautions(model, [patient.plan], values, np.zeros(0))[0])


def input_value(study: StudyData, name: str, value: Value | None) -> str:
    column = study.model.columns[name]
    return f"{column.label}: " + ("unknown" if value is None else f"{shown(value)} {column.unit}".strip())


def reasons(patient: PatientView, most: int = 7) -> tuple[float, pd.DataFrame]:
    """The typical patient's risk, and each `reason` with its `change`, which add up to this patient's."""
    typical, table = patient.reasons()
    values = patient.study.model.completed([patient.plan])[0]
    known = table.loc[table["predictors"].map(bool).astype(bool)]
    rows = []
    for (first, *linked), change in zip(known["predictors"][:most], known["change"], strict=False):
        others = f", with {count(len(linked), 'linked input')}" if linked else ""
        assumed = " (assumed)" if patient.is_assumed(first) else ""
        rows.append((input_value(patient.study, first, values[first]) + assumed + others, change))
    rows += [
        ("All other inputs", known["change"][most:].sum()),
        ("Unknown inputs, as estimated from the known", table["change"].sum() - known["change"].sum()),
        ("Leaving this patient out of the fit", patient.risk - typical - table["change"].sum()),
    ]
    return typical, pd.DataFrame([row for row in rows if abs(row[1]) > 1e-7], columns=["reason", "change"])


def changes(patient: PatientView, scenario: Scenario, most: int = 3) -> str:
    """How a scenario differs from the present plan, naming the first inputs that the user chose."""
    names = {*scenario.chosen, *(column.name for column in patient.study.model.inputs)}
    changed = {name for name in names if scenario.plan.get(name) != patient.plan.get(name)}
    parts = []
    for name in [name for name in scenario.chosen if name in changed][:most]:
        guess = patient.estimate(name)
        before = "" if guess is None else f" (from an estimated {shown(float(f'{guess:.2g}'))})"
        parts.append(input_value(patient.study, name, scenario.plan.get(name)) + before)
    rest = f"; and {count(len(changed) - len(parts), 'more input')}" if len(changed) > len(parts) else ""
    return "; ".join(parts) + rest or "Nothing changed yet"


def is_estimate_changed(patient: PatientView, scenario: Scenario) -> bool:
    """Whether the scenario sets a number that the present plan has only as an estimate."""
    return any(patient.estimate(name) is not None for name in scenario.chosen)


def difference(patient: PatientView, other: Assessment) -> str:
    """Of the whole numbers that are shown, so that the page adds up."""
    change = round(other.risks[patient.index] * 100) - round(patient.risk * 100)
    if change == 0:
        return "About the same"
    vague = other.is_vague(patient.index) or patient.is_vague
    return f"{'About ' if vague else ''}{abs(change)} {'more' if change > 0 else 'fewer'} in 100"


def exact_difference(change: float, low: float, high: float) -> str:
    """Per 100 patients: "4.6 fewer (2.1 to 7.8 fewer)". Without an interval, `low` is NaN."""

    def said(value: float) -> str:
        return f"{abs(value) * 100:.1f} {'more' if value > 0 else 'fewer'}"

    if change == 0 and not high > low:
        return "no difference"
    if pd.isna(low):
        return said(change)
    if low * high <= 0:
        return f"{said(change)} (95% interval {said(low)} to {said(high)})"
    near, far = sorted((low, high), key=abs)
    return f"{said(change)} (95% interval {abs(near) * 100:.1f} to {said(far)})"


def difference_interval(patient: PatientView, scenario: Scenario) -> str:
    """Empty where the model gives no interval, or the plans do not differ."""
    found = patient.difference_interval(scenario.plan)
    if found is None or found[0] == found[1]:
        return ""
    change = scenario.assessment.risks[patient.index] - patient.risk
    return f"More exactly, {exact_difference(change, *found)}."


def differing(
    patient: PatientView, scenarios: Sequence[Scenario], leaving_out: Collection[str] = ()
) -> pd.DataFrame:
    """A row for each input, or computed column, in which the plans differ. Assumed values are marked."""
    model = patient.study.model
    plans = model.completed([patient.plan, *(each.plan for each in scenarios)])
    chosen = [(), *(each.chosen for each in scenarios)]

    def cell(name: str, plan: Plan, entered: Collection[str]) -> str:
        mark = " (assumed)" if name in plan and name not in entered and patient.is_assumed(name) else ""
        return shown(plan.get(name, "unknown")) + mark

    rows = [
        [column.title + (" (computed)" if column.sources else "")]
        + [cell(column.name, *each) for each in zip(plans, chosen, strict=True)]
        for column in model.metadata.columns
        if column.name not in leaving_out and len({plan.get(column.name) for plan in plans}) > 1
    ]
    return pd.DataFrame(rows, columns=["Input", PRESENT, *(each.name for each in scenarios)])


def warnings(patient: PatientView, scenarios: Sequence[Scenario]) -> list[str]:
    """The present plan's, and then those that only another plan has."""
    assert patient.assessment
    own = patient.assessment.notices
    others = (f"{s.name}: {n.message}" for s in scenarios for n in s.assessment.notices if n not in own)
    return [*(notice.message for notice in own), *others]


def from_cohort(patient: PatientView) -> str | None:
    if patient.held_out is None:
        return None
    if patient.row in (None, patient.plan):
        return "This patient is in the cohort, so the risk is from a fit that had not seen them."
    return (
        "The form began as a patient of the cohort, so the risk still leaves out what the model learned from"
        " them. For somebody else, press “Next patient”."
    )


def side_of_cutoff(patient: PatientView, cutoff: Cutoff, assessment: Assessment | None = None) -> str:
    """A phrase such as "just over the saved cut-off of 20%", by default for the present plan."""
    assessment = assessment or patient.assessment
    assert assessment
    (low, high), cut, name = patient.span(assessment), cutoff.risk, cutoff.name
    if patient.now:
        name += ", going by the risk that remains"
    if low < cut <= high:
        return f"could be on either side of {name}"
    near = "just " if words.per_100(low) == words.per_100(cut) else ""
    return f"{near}{'over' if low >= cut else 'under'} {name}"


def action(patient: PatientView, cutoff: Cutoff | None, scenarios: Sequence[Scenario] = ()) -> str:
    """The agreed action, with the plans that are or may be over the cut-off. Empty if none is."""
    assert patient.assessment
    if not (cutoff and cutoff.action):
        return ""
    plans = {"the present plan": patient.assessment} | {f"“{s.name}”": s.assessment for s in scenarios}
    flagged = {name: span[0] for name, own in plans.items() if (span := patient.span(own))[1] >= cutoff.risk}
    if not flagged:
        return ""
    opening = "Agreed action" if min(flagged.values()) >= cutoff.risk else "If over it, the agreed action"
    return f"{opening}{f' under {listed(flagged)}' if scenarios else ''}: {cutoff.action}"


def no_range(study: StudyData) -> str:
    """Why a model has no `certainty`."""
    if study.model.equation:
        return (
            "The equation came without its coefficients’ covariance, so it cannot say how sure the risk is."
        )
    if study.summary.recalibrated:
        return (
            "This recalibrated copy cannot say how sure the risk is, because its original could not when the"
            " copy was made. For a range, recalibrate from an original that gives one."
        )
    return "This copy of the study was made without its refits, so it cannot say how sure the risk is."


def certainty(patient: PatientView) -> str | None:
    """The risk's 95% interval. None for a model that has none, or none yet."""
    found = patient.patient_risk.interval(patient.plan)
    if found is None:
        return None
    ends = words.in_100(*found[:, patient.index])
    another = "A model built on another sample of patients would likely"
    if patient.is_vague:
        best = words.in_100(patient.risk)
        return f"The best single estimate is {best}. {another} put that estimate at {ends}."
    return f"{another} say {ends}."


def unknowns(patient: PatientView) -> str | None:
    """Why a span is shown, if one is, and what would narrow it."""
    if not (patient.assessment and patient.is_vague):
        return None
    columns = patient.study.model.columns
    wanted = (root for name in patient.assessment.worth_finding for root in roots(name, columns))
    labels = [f"“{columns[name].label}”" for name in dict.fromkeys(wanted) if name not in patient.plan]
    worth = f" Most worth finding out: {listed(labels[:5])}." if labels else ""
    return f"The unknown inputs could move this risk a lot, so a span is shown.{worth}"


def short_form(study: StudyData, horizon: float | None) -> str:
    """What giving only the short form costs, from held-out patients."""
    short, full = (study.figures(model).iloc[study.horizons.index(horizon)] for model in ("short", "risk"))
    return (
        f"These inputs give {len(study.model.metadata.short_form)} of the {len(study.model.predictors)}"
        f" predictors. With only those, held-out patients had an AUC of {short['auc']:.2f}, against"
        f" {full['auc']:.2f} with all. Observed over expected events (O/E) was {short['oe']:.2f}, against"
        f" {full['oe']:.2f}."
    )
