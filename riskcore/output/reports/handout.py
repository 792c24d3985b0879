"""What leaves the room on paper: one plain page for the patient, and the details for her notes.

Neither is stored.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.analysis.prepare.outcomes import round_times
from riskcore.output.charts.theme import COLOURS, GREY
from riskcore.output.reports.cards import card, key, plan_card, styled
from riskcore.output.reports.tables import html_table
from riskcore.output.wording import handout as plain
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words
from riskcore.output.wording.checks import caveats
from riskcore.output.wording.decision import decision_sentence, review_sentence

_DASHES = ("none", "6 3", "8 3 2 3", "12 4", "12 3 2 3")
_TEMPLATES = Environment(loader=PackageLoader("riskcore.output.reports"), autoescape=True)


def handout(
    patient: PatientView, scenarios: Sequence[Scenario], next_steps: str, decision: Decision | None = None
) -> str:
    """The patient's A4 page, as HTML. It has one number a plan, and no value that nobody entered."""
    cards = [card(plain.own_name(patient, scenarios), patient.risk, patient.risk, both_ways=False)]
    for each in scenarios:
        risk = float(each.assessment.risks[patient.index])
        cards.append(card(each.name, risk, risk, plain.compared(patient, each), both_ways=False))
    return _TEMPLATES.get_template("handout.html").render(
        today=date.today(),
        opening=plain.opening(patient, scenarios),
        cards=styled(*cards) + key(striped=False),
        reasons=plain.reasons(patient),
        next_steps=next_steps,
        limits=plain.limits(patient, scenarios, decision),
    )


def clinicians_copy(
    patient: PatientView,
    scenarios: Sequence[Scenario],
    cutoff: wording.Cutoff | None,
    next_steps: str = "",
    decision: Decision | None = None,
) -> str:
    """HTML with the ranges, the cut-off, every warning and every value, of which the assumed are marked."""
    assert patient.assessment
    study, model = patient.study, patient.study.model
    typical, reasons = wording.reasons(patient, most=4) if patient.has_typical else (0.0, pd.DataFrame())
    average = None
    if patient.average is not None:
        average = f"{wording.average_name(study)}: {words.in_100(patient.average[patient.index])}."
    since = [f"Event-free so far, at {words.horizon(study, round(patient.now, 2))}"] if patient.now else []
    assessments = (patient.assessment, *(each.assessment for each in scenarios))
    differing = wording.differing(patient, scenarios)
    values = model.completed([patient.plan])[0]
    return _TEMPLATES.get_template("clinicians_copy.html").render(
        today=date.today(),
        decided=decision and f"{decision_sentence(study, decision)} {review_sentence(decision)}",
        sentence=wording.risk_sentence(patient),
        cards=styled(*(plan_card(patient, each, cutoff) for each in (None, *scenarios)))
        + key(any(each.is_vague(patient.index) for each in assessments)),
        facts=filter(
            None,
            [average, wording.certainty(patient), wording.unknowns(patient), wording.from_cohort(patient)],
        ),
        curves=_drawn(wording.curves(patient, scenarios), 1 + len(scenarios))
        if study.spec.follow_up
        else None,
        typical=words.in_100(typical),
        reasons=[
            (row.reason, f"{abs(row.change) * 100:.0f} {'more' if row.change > 0 else 'fewer'} in 100")
            for row in reasons.itertuples()
            if abs(row.change) > 0.005
        ],
        warnings=[
            *filter(None, [caveats(study, patient.horizon)]),
            *wording.warnings(patient, scenarios),
        ],
        next_steps=next_steps,
        differing=html_table(differing) if len(differing) else "",
        inputs=[(line, False) for line in since]
        + [
            (wording.input_value(study, name, values[name]), patient.is_assumed(name))
            for name in model.columns
            if name in values
        ],
        unknown=[column.label for column in model.inputs if column.name not in values],
        associations=words.ASSOCIATIONS,
        built_on=words.applies_to(study),
        research_only=words.RESEARCH_ONLY,
    )


def _drawn(curves: pd.DataFrame, plans: int) -> dict[str, object] | None:
    """The curves in the coordinates of the template's picture."""
    if len(curves) < 2:
        return None
    top = min(np.ceil(curves.max().max() * 25 + 1e-9) / 25, 1)
    times = curves.index.to_numpy(float)
    x = 32 + 288 * (times - times[0]) / np.ptp(times)
    styles = [*zip(COLOURS[:plans], _DASHES, strict=False), (GREY, "2 3")]
    heights = 138 - 130 * curves.to_numpy().T / top
    points = [" ".join(map("{:.1f},{:.1f}".format, x, y)) for y in heights]
    lines = [(name, path, *style) for name, path, style in zip(curves, points, styles, strict=False)]
    across = [(f"{time:g}", round(np.interp(time, times, x), 1)) for time in round_times(times[0], times[-1])]
    up = [(f"{top * k / 4:.0%}", 138 - 32.5 * k) for k in range(5)]
    return {"axis": curves.index.name, "lines": lines, "x": across, "y": up}
