"""A risk as a number and 100 icons, in HTML, for the Patient page and the handout alike."""

from collections.abc import Sequence
from html import escape

from riskcore.paths import ASSETS
from riskcore.patient.view import PatientView, Scenario
from riskcore.wording import patient as wording
from riskcore.wording import words


def _card(title: str, low: float, high: float, bold: str = "", quiet: str = "") -> str:
    will, may, number = words.per_100(low), words.per_100(high), words.how_many(low, high)
    rest = words.how_many(1 - high, 1 - low)
    icons = "<i class=will></i>" * will + "<i class=may></i>" * (may - will) + "<i></i>" * (100 - may)
    return (
        f'<div class="card"><div class="title">{escape(title)}</div><div class="number">{number} in 100</div>'
        f'<div class="icons" role="img" aria-label="{number} in 100 will, {rest} will not">{icons}</div>'
        f'<div class="line">{number} will, {rest} will not</div>'
        f'<div class="line"><b>{escape(bold)}</b></div><div class="line quiet">{escape(quiet)}</div></div>'
    )


def cards(patient: PatientView, scenarios: Sequence[Scenario] = ()) -> str:
    """The patient beside her scenarios or, if there are none, beside the cohort's average."""
    assert patient.assessment
    average = patient.average[patient.index]
    found = [_card(wording.own_name(scenarios), *patient.span(patient.assessment))]
    for each in scenarios:
        said = wording.difference(patient, each.assessment), wording.changes(patient, each)
        found.append(_card(each.name, *patient.span(each.assessment), *said))
    if not scenarios:
        found.append(_card(wording.average_name(patient.study), average, average))
    return f'<style>{(ASSETS / "icons.css").read_text()}</style><div class="cards">{"".join(found)}</div>'
