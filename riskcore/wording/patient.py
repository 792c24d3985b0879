"""One patient's numbers in words, for the Patient page and the handout alike."""

from collections.abc import Sequence

import pandas as pd

from riskcore.formats import capitalised, count, listed, shown
from riskcore.patient.view import PatientView, Scenario, entry_inputs
from riskcore.risk.consultation import Assessment
from riskcore.risk.model import Value, roots
from riskcore.study import StudyData
from riskcore.wording import words


def risk_sentence(patient: PatientView) -> str:
    """The risk in both framings: how many will have the outcome, and how many will not."""
    assert patient.assessment
    low, high = patient.span(patient.assessment)
    who = "patients like this one, event-free so far," if patient.now else "patients like this one"
    others = " or ".join(f"“{value}”" for value in words.competing(patient.study))
    return (
        f"{capitalised(words.in_100(low, high))} {who} will have {outcome(patient)}, and"
        f" {words.how_many(1 - high, 1 - low)} will not."
        + (f" Anyone who first has {others} counts among those who will not." if others else "")
    )


def outcome(patient: PatientView) -> str:
    study, follow_up = patient.study, patient.study.spec.follow_up
    if patient.horizon is not None and patient.entry_age is not None:
        return f"{words.event(study)} by age {patient.entry_age + patient.horizon:.4g}"
    since = " of the start" if patient.now and follow_up and not follow_up.is_age else ""
    return words.outcome(study, patient.horizon) + since


def own_name(scenarios: Sequence[Scenario]) -> str:
    return "Present plan" if scenarios else "This patient"


def average_name(study: StudyData) -> str:
    """The average is drawn at this patient's ages, but is not of patients of her age."""
    return "Cohort, all ages" if entry_inputs(study) else "Cohort average"


def curves(patient: PatientView, scenarios: Sequence[Scenario] = ()) -> pd.DataFrame:
    """A column for this patient, each scenario and the cohort, by age or time, which names the index."""
    study, follow_up = patient.study, patient.study.spec.follow_up
    assert follow_up
    assert patient.assessment
    risks = [patient.assessment.risks, *(each.assessment.risks for each in scenarios), patient.average]
    names = [own_name(scenarios), *(each.name for each in scenarios), average_name(study)]
    axis = words.time_axis(study) if patient.entry_age is None else f"Age ({follow_up.unit})"
    return patient.over_time(risks).set_axis(names, axis=1).rename_axis(axis)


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
        rows.append((input_value(patient.study, first, values[first]) + others, change))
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


def difference(patient: PatientView, other: Assessment) -> str:
    """Of the whole numbers that are shown, so that the page adds up."""
    change = round(other.risks[patient.index] * 100) - round(patient.risk * 100)
    if change == 0:
        return "About the same"
    vague = other.is_vague(patient.index) or patient.is_vague
    return f"{'About ' if vague else ''}{abs(change)} {'more' if change > 0 else 'fewer'} in 100"


def side_of_cutoff(patient: PatientView, ratio: float, saved: bool) -> str:
    """A phrase such as "just over the saved cut-off of 20%"."""
    assert patient.assessment
    (low, high), cut = patient.span(patient.assessment), 1 / (1 + ratio)
    name = f"the {'saved' if saved else 'provisional'} cut-off of {words.cutoff(ratio)}"
    if patient.now:
        name += ", going by the risk that remains"
    if low < cut <= high:
        return f"could be on either side of {name}"
    near = "just " if words.per_100(low) == words.per_100(cut) else ""
    return f"{near}{'over' if low >= cut else 'under'} {name}"


def certainty(patient: PatientView) -> str | None:
    """The range of the risk over the bootstrap refits. None until they have been made."""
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
        f"With only these {len(study.model.metadata.short_form)} of {len(study.model.predictors)}"
        f" predictors, held-out patients were told apart with an AUC of {short['auc']:.2f}, against"
        f" {full['auc']:.2f} with all. Observed over expected events (O/E) was {short['oe']:.2f}, against"
        f" {full['oe']:.2f}."
    )
