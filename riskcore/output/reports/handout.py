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
from riskcore.analysis.study import require_released
from riskcore.base.languages import spoken
from riskcore.base.sentences import Sentence
from riskcore.output.charts.theme import COLOURS, GREY
from riskcore.output.reports.cards import cards, plan_card, styled
from riskcore.output.reports.tables import html_table
from riskcore.output.wording import handout as plain
from riskcore.output.wording import patient as wording
from riskcore.output.wording import words
from riskcore.output.wording.checks import caveats
from riskcore.output.wording.decision import decision_sentence, review_sentence

_DASHES = ("none", "6 3", "8 3 2 3", "12 4", "12 3 2 3")
_TEMPLATES = Environment(loader=PackageLoader("riskcore.output.reports"), autoescape=True)
_TEMPLATES.globals.update(Sentence=Sentence, spoken=spoken)


def handout(
    patient: PatientView, scenarios: Sequence[Scenario], next_steps: str, decision: Decision | None = None
) -> str:
    """The patient's A4 page, as HTML. Each plan has the figure and the range that the screen shows."""
    require_released(patient.study)
    own = plan_card(patient, None, Sentence.PRESENT_PLAN() if scenarios else Sentence.LIKE_YOU())
    others = (plan_card(patient, each, each.name, plain.compared(patient, each)) for each in scenarios)
    return _TEMPLATES.get_template("handout.html").render(
        today=date.today(),
        opening=plain.opening(patient, scenarios),
        cards=styled(own, *others),
        reasons=plain.reasons(patient),
        next_steps=next_steps,
        limits=plain.limits(patient, scenarios, decision),
    )


def clinicians_copy(
    patient: PatientView,
    scenarios: Sequence[Scenario],
    next_steps: str = "",
    decision: Decision | None = None,
) -> str:
    """HTML with the plans against the cut-off, the curve, every warning and every value."""
    require_released(patient.study)
    assert patient.assessment
    study, model = patient.study, patient.study.model
    since = [f"Event-free so far, at {words.horizon(study, round(patient.now, 2))}"] if patient.now else []
    differing = wording.differing(patient, scenarios)
    values = model.completed([patient.plan])[0]
    return _TEMPLATES.get_template("clinicians_copy.html").render(
        today=date.today(),
        decided=decision and f"{decision_sentence(study, decision)} {review_sentence(decision)}",
        sentence=wording.comparison(patient, scenarios),
        cards=cards(patient, scenarios, decision),
        side="" if scenarios else wording.side_of_cutoff(patient, decision),
        facts=[wording.about_range(study), wording.unknowns(patient, decision), wording.from_cohort(patient)],
        curves=_drawn(wording.curves(patient, scenarios), 1 + len(scenarios))
        if study.spec.follow_up
        else None,
        reasons=wording.ticked_reasons(patient),
        warnings=[
            *filter(None, [wording.made_up(patient), caveats(study, patient.horizon)]),
            *wording.warnings(patient, scenarios),
        ],
        next_steps=next_steps,
        differing=html_table(differing) if len(differing) else "",
        inputs=since + [wording.input_value(study, n, values[n]) for n in model.columns if n in values],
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
