"""Which of the catalogue's short, everyday sentences a patient's handout says."""

from collections.abc import Sequence

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.sentences import Sentence
from riskcore.output.wording import patient as wording
from riskcore.output.wording.checks import caveats

#: What fits on the page.
LONGEST_STEPS = 400


def usual_steps(patient: PatientView, decision: Decision | None) -> str:
    """What happens next, until that is edited: the agreed action, if the plan is surely over the cut-off."""
    assert patient.assessment
    cutoff = wording.agreed(decision)
    if cutoff and cutoff.action and patient.is_flagged(patient.assessment, cutoff.risk):
        return cutoff.action[:LONGEST_STEPS]
    return Sentence.NEXT_STEPS()


def opening(patient: PatientView, scenarios: Sequence[Scenario]) -> str:
    said = [
        Sentence.AN_EXAMPLE() if patient.made_up else "",
        Sentence.THINK_OF_STILL_WELL() if patient.now else Sentence.THINK_OF(),
        (Sentence.PICTURES if scenarios else Sentence.PICTURE)(outcome=wording.outcome(patient)),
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
    return [sentence(inputs=deciding) for sentence, applies in said.items() if applies]
