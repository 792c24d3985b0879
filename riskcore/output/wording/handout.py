"""The patient's handout, in short sentences and everyday words. No assumed value is ever told as hers."""

from collections.abc import Sequence

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.formats import capitalised, shown
from riskcore.output.wording import patient as wording
from riskcore.output.wording.checks import caveats

NEXT_STEPS = "Talk with your care team about what this means for you. Bring any questions to your next visit."
#: What fits on the page.
LONGEST_STEPS = 400
MOST_REASONS = 3


def usual_steps(patient: PatientView, cutoff: wording.Cutoff | None) -> str:
    """What happens next, until that is edited: the agreed action, if the plan is surely over the cut-off."""
    assert patient.assessment
    if cutoff and cutoff.action and patient.span(patient.assessment)[0] >= cutoff.risk:
        return cutoff.action[:LONGEST_STEPS]
    return NEXT_STEPS


def _is_nobody(patient: PatientView) -> bool:
    return patient.assumed >= patient.plan.keys()


def own_name(patient: PatientView, scenarios: Sequence[Scenario]) -> str:
    return wording.PRESENT if scenarios else "A typical patient" if _is_nobody(patient) else "People like you"


def opening(patient: PatientView, scenarios: Sequence[Scenario]) -> str:
    if _is_nobody(patient):
        start = "This sheet is for a typical patient. It uses no facts about you. Think of 100 such people."
    else:
        start = f"Think of 100 people like you{', who have not had this so far' if patient.now else ''}."
    pictures = "Each picture shows" if scenarios else "The picture shows"
    return f"{start} {pictures} how many of them will have {wording.outcome(patient)}."


def compared(patient: PatientView, scenario: Scenario) -> str:
    if not (change := patient.shown_change(scenario.assessment)):
        return "About the same risk"
    word, interval = "lower" if change < 0 else "higher", patient.difference_interval(scenario.plan)
    if interval is not None and interval[0] <= 0 <= interval[1]:
        return f"May be {word}, but we cannot be sure"
    return f"{capitalised(word)} risk"


def reasons(patient: PatientView) -> list[tuple[str, str]]:
    """Each fact that was entered, with what it does. One that moves the risk by under a tenth is left out."""
    if not patient.has_typical:
        return []
    model, (typical, table) = patient.study.model, patient.reasons()
    values, usual = model.completed([patient.plan, model.typical])
    organs = {name: curve.organ for curve in model.dose_volumes for name in curve.points}
    means = {n for curve in model.dose_volumes for n, point in curve.points.items() if point.gives == "mean"}
    found = []
    for predictors, change in zip(table["predictors"], table["change"], strict=True):
        own = [n for n in predictors if not patient.is_assumed(n) and values[n] != usual.get(n, values[n])]
        if not own or abs(change) < min(0.005, typical / 10):
            continue
        name = next((each for each in own if each in means), own[0])  # it speaks for a whole curve
        value, other = values[name], usual[name]
        label = model.columns[name].label
        if isinstance(value, str) or isinstance(other, str):
            fact = f"{label}: {shown(value)}."
        else:
            label = f"The dose to your {organs[name]}" if organs.get(name) else label
            fact = f"{label} is {'higher' if value > other else 'lower'} than usual."
        found.append((fact, f"This {'raises' if change > 0 else 'lowers'} your risk."))
    return found[:MOST_REASONS]


def limits(patient: PatientView, scenarios: Sequence[Scenario], decision: Decision | None) -> list[str]:
    """What the patient should know before she relies on a number. The clinician's copy has the details."""
    assert patient.assessment
    assessments = [patient.assessment, *(each.assessment for each in scenarios)]
    codes = {notice.code for each in assessments for notice in each.notices}
    origin = patient.study.origin
    standing = decision and decision.standing
    said = {
        "Your care team has chosen not to use this tool.": standing == "do_not_use",
        "Your care team does not use this tool yet.": standing == "not_yet",
        "This tool was not made for patients like you, so it may not apply.": "excluded" in codes,
        "This tool was built on made-up patients. Do not use it for your care.": (
            origin.synthetic or origin.built_on_synthetic
        ),
        "This is our best guess, based on past patients. It cannot tell what will happen to you.": True,
        "Some facts about you were not given, so we used those of a typical patient.": (
            patient.assumed and not _is_nobody(patient)
        ),
        "Some facts about you are not known yet, and they could change this a lot.": any(
            each.is_vague(patient.index) for each in assessments
        ),
        "Some of the facts we used are unusual, so the guess is less sure.": codes - {"excluded"},
        "Tests have not shown that this tool gets the risk right.": caveats(patient.study, patient.horizon),
        "A change of plan may not change your risk by as much as shown.": scenarios,
        "This tool is for research only. It is not an approved medical device.": True,
    }
    return [sentence for sentence, applies in said.items() if applies]
