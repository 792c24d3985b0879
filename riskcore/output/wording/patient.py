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
from riskcore.base.sentences import Sentence
from riskcore.models.risk.cautions import cautions
from riskcore.models.risk.consultation import Assessment
from riskcore.models.risk.model import Plan, Value, roots
from riskcore.output.wording import words
from riskcore.output.wording.decision import agreed_action

PRESENT = Sentence.PRESENT_PLAN()
#: What the columns and curves beside a plan are called, so that no plan can be.
RESERVED_NAMES = (PRESENT, Sentence.THIS_PATIENT(), "Cohort average", "Cohort, all ages", "Input")
#: So many unknown inputs are asked for at once, and an estimate of one is given to so many digits.
MOST_ASKED, ESTIMATE_DIGITS = 5, 2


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
    """The cut-off in force. None if the team is against the model, or nothing suggests one."""
    if decision is None:
        return Cutoff(natural_ratio(study, horizon), saved=False) if study.model.knows_average else None
    if decision.standing == "do_not_use":
        return None
    return Cutoff(decision.ratio, decision.standing == "use", agreed_action(decision))


def risk_sentence(patient: PatientView) -> str:
    """The risk in both framings: how many will have the outcome, and how many will not."""
    assert patient.assessment
    sentence = Sentence.RISK_TO_COME if patient.now else Sentence.RISK
    said = sentence(**framed(*patient.span(patient.assessment)), outcome=outcome(patient))
    return f"{capitalised(said)} {who_will_not(patient.study)}".strip()


def framed(low: float, high: float) -> dict[str, str]:
    """How many of 100 `will`, and how many `will_not`."""
    return {"will": words.how_many(low, high), "will_not": words.how_many(1 - high, 1 - low)}


def who_will_not(study: StudyData) -> str:
    """Where those who have a competing event are counted. Empty if there is none."""
    others = " or ".join(f"“{value}”" for value in words.competing(study))
    return f"Anyone who first has {others} counts among those who will not." if others else ""


def comparison(patient: PatientView, scenarios: Sequence[Scenario]) -> str:
    """The risk under each plan that differs from the present one."""
    assert patient.assessment
    others = [
        Sentence.UNDER_PLAN(**framed(*patient.span(each.assessment)), plan=f"“{each.name}”")
        for each in scenarios
        if each.plan != patient.plan
    ]
    if not others:
        return risk_sentence(patient)
    sentence = Sentence.COMPARISON_TO_COME if patient.now else Sentence.COMPARISON
    own = framed(*patient.span(patient.assessment))
    return sentence(**own, outcome=outcome(patient), others=listed(others))


def outcome(patient: PatientView) -> str:
    study, follow_up = patient.study, patient.study.spec.follow_up
    aged = patient.entry_age is not None and patient.assumed.isdisjoint(entry_inputs(study))
    if patient.horizon is not None and patient.entry_age is not None and aged:
        return Sentence.BY_AGE(event=words.event(study), age=shown(patient.entry_age + patient.horizon))
    since = " of the start" if patient.now and follow_up and not follow_up.is_age else ""
    return words.outcome(study, patient.horizon) + since


def own_name(scenarios: Sequence[Scenario]) -> str:
    return PRESENT if scenarios else Sentence.THIS_PATIENT()


def average_name(study: StudyData) -> str:
    """What the cohort's risk is called. It is drawn at this patient's ages, but is of all ages."""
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
        return Sentence.ENTER_MORE() if patient.plan else Sentence.ENTER_ANY()
    if lacking := [f"“{column.label}”" for column in model.needed(patient.plan)]:
        return Sentence.ENTER_ALL(inputs=listed(lacking))
    values = model.values([patient.plan])
    return " ".join(notice.message for notice in cautions(model, [patient.plan], values, np.zeros(0))[0])


def input_value(study: StudyData, name: str, value: Value | None) -> str:
    column = study.model.columns[name]
    text = Sentence.UNKNOWN_VALUE() if value is None else f"{shown(value)} {column.unit}".strip()
    return f"{column.label}: {text}"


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
        before = (
            "" if guess is None else f" (from an estimated {shown(float(f'{guess:.{ESTIMATE_DIGITS}g}'))})"
        )
        parts.append(input_value(patient.study, name, scenario.plan.get(name)) + before)
    rest = f"; and {count(len(changed) - len(parts), 'more input')}" if len(changed) > len(parts) else ""
    return "; ".join(parts) + rest or "Nothing changed yet"


def is_estimate_changed(patient: PatientView, scenario: Scenario) -> bool:
    """Whether the scenario sets a number that the present plan has only as an estimate."""
    return any(patient.estimate(name) is not None for name in scenario.chosen)


def difference(patient: PatientView, other: Assessment) -> str:
    """Another plan against the present one, in the whole numbers that are shown, so that the page adds up."""
    if not (change := patient.shown_change(other)):
        return Sentence.SAME()
    vague = other.is_vague(patient.index) or patient.is_vague
    sentence = Sentence.ROUGH_DIFFERENCE if vague else Sentence.DIFFERENCE
    return sentence(change=more_or_fewer(change, abs(change)))


def more_or_fewer(change: float, number: object) -> str:
    return (Sentence.MORE if change > 0 else Sentence.FEWER)(number=number)


def difference_interval(patient: PatientView, scenario: Scenario) -> str:
    """The exact difference, with its interval. Empty where there is no interval, or the plans are alike."""

    def said(value: float, with_side: bool = True) -> str:
        size = f"{abs(value) * 100:.1f}"
        return more_or_fewer(value, size) if with_side else size

    low, high = patient.difference_interval(scenario.plan) or (0, 0)
    if not low < high:
        return ""
    near, far = (high, low) if high < 0 else (low, high)
    change = scenario.assessment.risks[patient.index] - patient.risk
    return Sentence.EXACT_DIFFERENCE(change=said(change), low=said(near, low * high <= 0), high=said(far))


def differing(
    patient: PatientView, scenarios: Sequence[Scenario], leaving_out: Collection[str] = ()
) -> pd.DataFrame:
    """A row for each input, or computed column, in which the plans differ. Assumed values are marked."""
    model = patient.study.model
    plans = model.completed([patient.plan, *(each.plan for each in scenarios)])
    chosen = [(), *(each.chosen for each in scenarios)]

    def cell(name: str, plan: Plan, entered: Collection[str]) -> str:
        mark = " (assumed)" if name in plan and name not in entered and patient.is_assumed(name) else ""
        return shown(plan.get(name, Sentence.UNKNOWN_VALUE())) + mark

    rows = [
        [column.title + (" (computed)" if column.sources else "")]
        + [cell(column.name, *each) for each in zip(plans, chosen, strict=True)]
        for column in model.metadata.columns
        if column.name not in leaving_out and len({plan.get(column.name) for plan in plans}) > 1
    ]
    return pd.DataFrame(rows, columns=["Input", PRESENT, *(each.name for each in scenarios)])


def warnings(patient: PatientView, scenarios: Sequence[Scenario]) -> list[str]:
    """The present plan's warnings, and then those that only another plan has."""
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
    """Whether a plan, by default the present one, is over the cut-off or under it."""
    assessment = assessment or patient.assessment
    assert assessment
    (low, high), cut, name = patient.span(assessment), cutoff.risk, cutoff.name
    if patient.now:
        name += ", going by the risk that remains"
    if low < cut <= high:
        return Sentence.EITHER_SIDE(cutoff=name)
    if words.per_100(low) == words.per_100(cut):
        return (Sentence.JUST_OVER if low >= cut else Sentence.JUST_UNDER)(cutoff=name)
    return (Sentence.OVER if low >= cut else Sentence.UNDER)(cutoff=name)


def action(patient: PatientView, cutoff: Cutoff | None, scenarios: Sequence[Scenario] = ()) -> str:
    """The agreed action, with the plans that are or may be over the cut-off. Empty if none is."""
    assert patient.assessment
    if not (cutoff and cutoff.action):
        return ""
    plans = {
        Sentence.THE_PRESENT_PLAN(): patient.assessment,
        **{f"“{s.name}”": s.assessment for s in scenarios},
    }
    flagged = {name: span[0] for name, own in plans.items() if (span := patient.span(own))[1] >= cutoff.risk}
    if not flagged:
        return ""
    if min(flagged.values()) >= cutoff.risk:
        sentence = Sentence.ACTION_UNDER if scenarios else Sentence.ACTION
    else:
        sentence = Sentence.ACTION_UNDER_IF if scenarios else Sentence.ACTION_IF
    return sentence(plans=listed(flagged), action=cutoff.action)


def no_range(study: StudyData) -> str:
    """Why a model has no `certainty`."""
    return f"{study.model.kind.why_no_range}, so it cannot say how sure the risk is."


def certainty(patient: PatientView) -> str | None:
    """The risk's 95% interval. None for a model that has none, or none yet."""
    found = patient.patient_risk.interval(patient.plan)
    if found is None:
        return None
    sentence = Sentence.INTERVAL_OF_BEST if patient.is_vague else Sentence.INTERVAL
    return sentence(best=words.in_100(patient.risk), ends=words.in_100(*found[:, patient.index]))


def unknowns(patient: PatientView) -> str | None:
    """Why a span is shown, if one is, and what would narrow it."""
    if not (patient.assessment and patient.is_vague):
        return None
    columns = patient.study.model.columns
    wanted = (root for name in patient.assessment.worth_finding for root in roots(name, columns))
    labels = [f"“{columns[name].label}”" for name in dict.fromkeys(wanted) if name not in patient.plan]
    worth = Sentence.WORTH_FINDING(inputs=listed(labels[:MOST_ASKED])) if labels else ""
    return f"{Sentence.VAGUE()} {worth}".strip()


def short_form(study: StudyData, horizon: float | None) -> str:
    """What giving only the short form costs, from held-out patients."""
    short, full = (study.figures(model).iloc[study.horizons.index(horizon)] for model in ("short", "risk"))
    return (
        f"These inputs give {len(study.model.metadata.short_form)} of the {len(study.model.predictors)}"
        f" predictors. With only those, held-out patients had an AUC of {short['auc']:.2f}, against"
        f" {full['auc']:.2f} with all. Observed over expected events (O/E) was {short['oe']:.2f}, against"
        f" {full['oe']:.2f}."
    )
