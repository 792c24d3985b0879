"""A risk as a number and 100 icons, in HTML, for the Patient page and the handout alike."""

from collections.abc import Sequence
from html import escape

from riskcore.formats import count
from riskcore.paths import ASSETS
from riskcore.patient.view import PATIENT, PRESENT, PatientView, Scenario
from riskcore.risk.model import Plan
from riskcore.wording import words


def _card(title: str, low: float, high: float, bold: str = "", quiet: str = "") -> str:
    will, may, number = words.per_100(low), words.per_100(high), words.span_in_100(low, high)
    rest = words.span_in_100(1 - high, 1 - low).removesuffix(" in 100")
    icons = "<i class=will></i>" * will + "<i class=may></i>" * (may - will) + "<i></i>" * (100 - may)
    return (
        f'<div class="card"><div class="title">{escape(title)}</div><div class="number">{number}</div>'
        f'<div class="icons" role="img" aria-label="{number} will, {rest} will not">{icons}</div>'
        f'<div class="line">{number.removesuffix(" in 100")} will, {rest} will not</div>'
        f'<div class="line"><b>{escape(bold)}</b></div><div class="line quiet">{escape(quiet)}</div></div>'
    )


def changes_words(patient: PatientView, plan: Plan, first: Sequence[str], most: int = 3) -> str:
    """How a plan differs from the present one, the inputs in `first` leading."""
    names = dict.fromkeys([*first, *(column.name for column in patient.study.model.inputs)])
    changed = [name for name in names if plan.get(name) != patient.plan.get(name)]
    named = [name for name in changed if name in first][:most]
    rest = f"; and {count(len(changed) - len(named), 'more input')}" * (len(changed) > len(named))
    return (
        "; ".join(patient.change_words(name, plan.get(name)) for name in named) + rest
        or "Nothing changed yet"
    )


def cards(patient: PatientView, scenarios: Sequence[Scenario] = ()) -> str:
    """The patient beside her scenarios or, if there are none, beside the cohort's average."""
    assert patient.assessment
    average = patient.average[patient.index]
    found = [_card(PRESENT if scenarios else PATIENT, *patient.span(patient.assessment))]
    for each in scenarios:
        changes = changes_words(patient, each.plan, each.chosen)
        found.append(
            _card(each.name, *patient.span(each.assessment), patient.difference(each.assessment), changes)
        )
    if not scenarios:
        found.append(_card(patient.average_name, average, average))
    return f'<style>{(ASSETS / "icons.css").read_text()}</style><div class="cards">{"".join(found)}</div>'
