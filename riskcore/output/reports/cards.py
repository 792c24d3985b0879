"""A risk as one number, its range and 100 icons, in HTML, for the Patient page and both papers alike."""

from collections.abc import Sequence
from html import escape

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.paths import ASSETS
from riskcore.base.sentences import Sentence
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words

KEY = {"will": Sentence.WILL, "not": Sentence.WILL_NOT}


def card(title: str, risk: float, likely: str = "", bold: str = "", *quiet: str) -> str:
    will, framed = words.per_100(risk), wording.framed(risk)
    icons = "<i class=will></i>" * will + "<i></i>" * (100 - will)
    lines = [("line bold", bold), *(("line quiet", line) for line in quiet)]
    return (
        f'<div class="card"><div class="title">{escape(title)}</div>'
        f'<div class="number">{escape(words.in_100(risk))}</div><div class="range">{escape(likely)}</div>'
        f'<div class="icons" role="img" aria-label="{escape(Sentence.ICONS(**framed))}">{icons}</div>'
        + "".join(f'<div class="{kind}">{escape(line)}</div>' for kind, line in lines if line)
        + "</div>"
    )


def empty_card(title: str, why: str) -> str:
    lines = f'<div class="title">{escape(title)}</div><div class="range">{escape(why)}</div>'
    return f'<div class="card">{lines}</div>'


def plan_card(patient: PatientView, scenario: Scenario | None, title: str, *lines: str) -> str:
    """Another plan's figure and range or, for None, the present one's. Every view of a risk draws this."""
    assessment = (scenario or patient).assessment
    assert assessment
    return card(title, assessment.risks[patient.index], wording.likely_range(patient, assessment), *lines)


def styled(*parts: str) -> str:
    """Cards in a row, with their style sheet and what the icons stand for."""
    key = "".join(f"<span><i class={kind}></i>{escape(text())}</span>" for kind, text in KEY.items())
    return (
        f'<style>{(ASSETS / "icons.css").read_text()}</style><div class="cards">{"".join(parts)}</div>'
        f'<div class="icon-key">{key}</div>'
    )


def cards(patient: PatientView, scenarios: Sequence[Scenario] = (), decision: Decision | None = None) -> str:
    """For staff: each plan against the present one and the cut-off, or the patient beside the cohort."""
    side = wording.side_of_cutoff(patient, decision) if scenarios else ""
    found = [plan_card(patient, None, wording.own_name(scenarios), side)]
    for each in scenarios:
        change = wording.difference(patient, each.assessment), wording.side_of_cutoff(patient, decision, each)
        details = wording.difference_range(patient, each), f"{wording.changes(patient, each)}."
        found.append(plan_card(patient, each, each.name, " ".join(change).strip(), *details))
    return styled(*found, *([] if scenarios else [cohort_card(patient)]))


def cohort_card(patient: PatientView) -> str:
    """Empty where there is no cohort."""
    average = patient.average
    return "" if average is None else card(wording.average_name(patient.study), average[patient.index])
