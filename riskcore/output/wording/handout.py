"""Which of the catalogue's short, everyday sentences a patient's handout says.

It names an outcome, an input or an action only in the words that were given for patients, in the language
that is spoken. What has none is left out, or has a neutral sentence.
"""

from collections.abc import Sequence

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.formats import capitalised
from riskcore.base.languages import spoken
from riskcore.base.sentences import Sentence
from riskcore.data.wordings import Wording, wording_in
from riskcore.models.risk.model import RiskModel, roots
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words
from riskcore.output.wording.checks import caveats

#: So many changes describe a plan.
MOST_CHANGES = 2


def outcome(patient: PatientView, number: int | None = None) -> str:
    """What may happen, and by when. `number` tells one that has no words from the others on its sheet."""
    own = wording_in(patient.wordings)
    neutral = Sentence.PROBLEM_NUMBER(number=number) if number else Sentence.THE_PROBLEM()
    is_timed = patient.horizon is not None or (spoken().is_english and not (own.outcome or own.when))
    when = wording.by_when(patient) if is_timed else own.when
    return words.timed(own.outcome or neutral, when)


def subject(model: RiskModel, name: str) -> str:
    """What a column's words are kept under. Patients hear of an organ's dose, not of each measure."""
    column = model.columns[name]
    organs = (curve.organ for curve in model.dose_volumes if name in curve.points)
    return (column.from_plan.structure if column.from_plan else next(organs, "")) or name


def input_words(model: RiskModel, own: Wording, name: str) -> str:
    return own.inputs.get(name) or own.inputs.get(subject(model, name), "")


def reasons(patient: PatientView) -> list[tuple[str, str]]:
    """Each fact about her that is ticked and has words, with the risk that went with it."""
    own, values = wording_in(patient.wordings), patient.study.model.completed([patient.plan])[0]
    found = []
    for reason in (each for each in patient.reasons if each.predictor not in patient.unticked):
        name = reason.predictor
        if patient.study.model.columns[name].kind == "categorical":
            fact = own.levels.get(name, {}).get(str(values.get(name)), "").rstrip(".")
            fact = fact and f"{fact}."
        else:
            label = input_words(patient.study.model, own, name)
            fact = label and (Sentence.HIGHER if reason.is_higher else Sentence.LOWER)(label=label)
        if fact:
            found.append((capitalised(fact), wording.went_with(reason)))
    return [*dict.fromkeys(found)]


def plan_changes(patient: PatientView, scenario: Scenario) -> list[str]:
    """How another plan differs in what the clinician chose, or in what is computed from that."""
    own, model = wording_in(patient.wordings), patient.study.model
    before, after = model.completed([patient.plan, scenario.plan])
    computed = [name for name in model.columns if {*roots(name, model.columns)} & {*scenario.chosen}]
    said: dict[str, set[str]] = {}
    for name in dict.fromkeys([*scenario.chosen, *computed]):
        old, new = before.get(name, patient.estimate(name)), after.get(name)
        label = input_words(model, own, name)
        if old == new:
            continue
        if level := own.levels.get(name, {}).get(str(new), ""):
            said[level] = {level.rstrip(".")}
        elif label and isinstance(old, float | int) and isinstance(new, float | int):
            sentence = Sentence.IS_LOWER if new < old else Sentence.IS_HIGHER
            said.setdefault(label, set()).add(sentence(label=label))
    # One organ's values share their words, and some may rise while others fall.
    return [ways.pop() for ways in said.values() if len(ways) == 1][:MOST_CHANGES]


def action_for(patient: PatientView, decision: Decision | None) -> str:
    """The agreed action in the staff's words, if the present plan is surely over the cut-off."""
    assert patient.assessment
    cutoff = wording.agreed(decision)
    return cutoff.action if cutoff and patient.is_flagged(patient.assessment, cutoff.risk) else ""


def usual_steps(patient: PatientView, decision: Decision | None) -> str:
    """What happens next, until that is edited."""
    return wording_in(patient.wordings).actions.get(action_for(patient, decision)) or Sentence.NEXT_STEPS()


def opening(patient: PatientView, scenarios: Sequence[Scenario]) -> str:
    said = [
        Sentence.AN_EXAMPLE() if patient.made_up else "",
        Sentence.THINK_OF_STILL_WELL() if patient.now else Sentence.THINK_OF(),
        (Sentence.PICTURES if scenarios else Sentence.PICTURE)(outcome=outcome(patient)),
    ]
    return " ".join(said).strip()


def compared(patient: PatientView, scenario: Scenario) -> str:
    if not (change := patient.shown_change(scenario.assessment)):
        return Sentence.SAME_RISK()
    ends = patient.difference_range(scenario)
    if ends is not None and ends[0] <= 0 <= ends[1]:
        return Sentence.MAY_BE_LOWER() if change < 0 else Sentence.MAY_BE_HIGHER()
    return Sentence.LOWER_RISK() if change < 0 else Sentence.HIGHER_RISK()


def limits(patient: PatientView, scenarios: Sequence[Scenario], decision: Decision | None) -> list[str]:
    """What the patient should know before she relies on a number. The clinician's copy has the details."""
    assert patient.assessment
    assessments = [patient.assessment, *(each.assessment for each in scenarios)]
    codes = {notice.code for each in assessments for notice in each.notices}
    origin, standing = patient.study.origin, decision and decision.standing
    deciding = wording.deciding(patient, decision)
    said = {
        Sentence.TEAM_AGAINST: standing == "do_not_use",
        Sentence.TEAM_NOT_YET: standing == "not_yet",
        Sentence.NOT_FOR_YOU: "excluded" in codes,
        Sentence.SYNTHETIC: origin.synthetic or origin.built_on_synthetic,
        Sentence.BEST_GUESS: True,
        Sentence.FIND_OUT_FIRST: deciding,
        Sentence.NOT_KNOWN_YET: not deciding and any(each.is_vague(patient.index) for each in assessments),
        Sentence.UNUSUAL_FACTS: codes - {"excluded"},
        Sentence.NOT_SHOWN_RIGHT: caveats(patient.study, patient.horizon),
        Sentence.NOT_AN_EFFECT: scenarios,
        Sentence.FOR_RESEARCH: True,
    }
    return [sentence() for sentence, applies in said.items() if applies]
