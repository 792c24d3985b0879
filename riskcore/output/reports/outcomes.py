"""The table of outcomes by plans, in HTML, for the Patient page and the clinician's copy."""

from collections.abc import Sequence
from html import escape

from riskcore.analysis.patient.outcomes import Outcome, is_in_use, plan_names
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.paths import ASSETS
from riskcore.base.sentences import Sentence
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words
from riskcore.output.wording.checks import caution


def outcomes_table(outcomes: Sequence[Outcome]) -> str:
    """Each risk with its range, its difference and its action. No risk is ever added to another."""
    plans = plan_names(outcomes)
    titles = [Sentence.OUTCOME(), Sentence.PRESENT_PLAN() if plans else Sentence.THIS_PATIENT(), *plans]
    head = "".join(f'<th scope="col">{escape(title)}</th>' for title in titles)
    return (
        f'<style>{(ASSETS / "outcomes.css").read_text()}</style><div class="outcomes">'
        f'<table style="--columns: {len(titles)}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(_row(each, plans) for each in outcomes)}</tbody></table></div>"
    )


def _lines(*lines: tuple[str, str]) -> str:
    return "".join(f'<div class="{kind}">{escape(text)}</div>' for kind, text in lines if text)


def _row(outcome: Outcome, plans: Sequence[str]) -> str:
    patient, decision = outcome.patient, outcome.decision
    if patient is None or outcome.obstacle:
        about, cells = "", f'<td colspan="{1 + len(plans)}">{_lines(("quiet", outcome.obstacle))}</td>'
    else:
        against = decision and decision.standing == "do_not_use"
        standing = Sentence.DECIDED_AGAINST() if against else Sentence.DECIDED_NOT_YET()
        about = _lines(
            ("quiet", "The risk that remains from now." if patient.now else ""),
            ("care", "" if is_in_use(decision) else standing),
            ("care", said() if (said := caution(patient.study, patient.horizon)) else ""),
        )
        found = [None, *(outcome.plans[name] for name in plans)]
        cells = "".join(
            f"<td>{_lines(('quiet', each)) if isinstance(each, str) else _cell(outcome, patient, each)}</td>"
            for each in found
        )
    return f'<tr><th scope="row">{escape(outcome.name)}{about}</th>{cells}</tr>'


def _cell(outcome: Outcome, patient: PatientView, scenario: Scenario | None) -> str:
    assessment, own, cutoff = (
        (scenario or patient).assessment,
        patient.assessment,
        wording.agreed(outcome.decision),
    )
    assert assessment
    assert own
    side = wording.side_of_cutoff(patient, cutoff, scenario)
    if cutoff and cutoff.action and patient.is_flagged(assessment, cutoff.risk):
        side += f" {Sentence.ACTION(action=cutoff.action)}"
    warnings = [each.message for each in assessment.notices if not scenario or each not in own.notices]
    warnings += [] if scenario else [*outcome.remarks, wording.unknowns(patient, cutoff)]
    return _lines(
        ("figure", words.in_100(assessment.risks[patient.index])),
        ("quiet", wording.likely_range(patient, assessment)),
        ("bold", wording.difference(patient, assessment) if scenario else ""),
        ("quiet", wording.difference_range(patient, scenario) if scenario else ""),
        ("bold", side),
        ("care", " ".join(warnings).strip()),
    )
