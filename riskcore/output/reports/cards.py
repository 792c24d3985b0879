"""A risk as a number and 100 icons, in HTML, for the Patient page and the handout alike."""

from html import escape

from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.paths import ASSETS
from riskcore.base.sentences import Sentence
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words

KEY = {"will": "Will have it", "may": "May, depending on the unknown inputs", "not": "Will not"}


def card(title: str, low: float, high: float, bold: str = "", *quiet: str, both_ways: bool = True) -> str:
    will, may, framed = words.per_100(low), words.per_100(high), wording.framed(low, high)
    icons = "<i class=will></i>" * will + "<i class=may></i>" * (may - will) + "<i></i>" * (100 - may)
    lines = [("line", Sentence.BOTH_WAYS(**framed) if both_ways else ""), ("line bold", bold)]
    lines += [("line quiet", line) for line in quiet]
    return (
        f'<div class="card"><div class="title">{escape(title)}</div>'
        f'<div class="number">{words.in_100(low, high)}</div>'
        f'<div class="icons" role="img" aria-label="{Sentence.ICONS(**framed)}">{icons}</div>'
        + "".join(f'<div class="{kind}">{escape(line)}</div>' for kind, line in lines if line)
        + "</div>"
    )


def key(striped: bool) -> str:
    """What the icons stand for."""
    items = (
        f"<span><i class={kind}></i>{text}</span>" for kind, text in KEY.items() if striped or kind != "may"
    )
    return f'<div class="icon-key">{"".join(items)}</div>'


def styled(*parts: str) -> str:
    """Cards in a row, with their style sheet."""
    return f'<style>{(ASSETS / "icons.css").read_text()}</style><div class="cards">{"".join(parts)}</div>'


def plan_card(
    patient: PatientView, scenario: Scenario | None, cutoff: wording.Cutoff | None, titled: bool = True
) -> str:
    """Another plan against the present one and the cut-off or, for None, the present plan itself."""
    assessment = scenario.assessment if scenario else patient.assessment
    assert assessment
    side = wording.side_of_cutoff(patient, cutoff, assessment) if cutoff else ""
    if scenario is None:
        return card(wording.PRESENT if titled else "", *patient.span(assessment), side)
    change = f"{wording.difference(patient, assessment)} {side}".strip()
    lines = [wording.difference_interval(patient, scenario)]
    if titled or wording.is_estimate_changed(patient, scenario):
        lines.append(f"{wording.changes(patient, scenario)}.")
    return card(scenario.name if titled else "", *patient.span(assessment), change, *lines)


def cards(patient: PatientView) -> str:
    """The patient beside the cohort's average, if there is a cohort."""
    assert patient.assessment
    found = [card(wording.own_name(()), *patient.span(patient.assessment))]
    if patient.average is not None:
        average = patient.average[patient.index]
        found.append(card(wording.average_name(patient.study), average, average))
    return styled(*found) + (key(striped=True) if patient.is_vague else "")
