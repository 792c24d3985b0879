"""One A4 page that carries a patient's risk and scenarios out of the room. It is never stored."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader

from riskcore.charts.theme import COLOURS, GREY
from riskcore.patient.view import PatientView, Scenario
from riskcore.prepare.outcomes import round_times
from riskcore.reports.cards import cards
from riskcore.wording import patient as wording
from riskcore.wording import words
from riskcore.wording.verdict import caveat

_DASHES = ("none", "6 3", "8 3 2 3", "12 4", "12 3 2 3")


def handout(patient: PatientView, scenarios: Sequence[Scenario], cutoff: str) -> str:
    """The page's HTML. `cutoff` is the phrase from `side_of_cutoff`."""
    assert patient.assessment
    study, model = patient.study, patient.study.model
    typical, reasons = wording.reasons(patient, most=4)
    doubt = caveat(study.tables, patient.horizon)
    warnings = ([doubt] if doubt else []) + [notice.message for notice in patient.assessment.notices]
    warnings += [
        f"{each.name}: {n.message}"
        for each in scenarios
        for n in each.assessment.notices
        if n.message not in warnings
    ]
    average = f"{wording.average_name(study)}: {words.in_100(patient.average[patient.index])}."
    flagged = f"{wording.own_name(scenarios)}: {cutoff}."
    since = [f"Event-free so far, at {words.horizon(study, round(patient.now, 2))}"] if patient.now else []
    names = dict.fromkeys([*(name for name in model.short_inputs if name in patient.plan), *patient.plan])
    templates = Environment(loader=PackageLoader("riskcore.reports"), autoescape=True)
    return templates.get_template("handout.html").render(
        today=date.today(),
        sentence=wording.risk_sentence(patient),
        cards=cards(patient, scenarios),
        facts=filter(None, [flagged, average, wording.certainty(patient), wording.unknowns(patient)]),
        curves=_drawn(wording.curves(patient, scenarios)) if study.spec.follow_up else None,
        typical=words.in_100(typical),
        reasons=[
            (row.reason, f"{abs(row.change) * 100:.0f} {'more' if row.change > 0 else 'fewer'} in 100")
            for row in reasons.itertuples()
            if abs(row.change) > 0.005
        ],
        warnings=warnings,
        inputs=since + [wording.input_value(study, name, patient.plan[name]) for name in names],
        associations=words.ASSOCIATIONS,
        built_on=words.applies_to(study),
        research_only=words.RESEARCH_ONLY,
    )


def _drawn(curves: pd.DataFrame) -> dict[str, object] | None:
    """The curves in the coordinates of the template's picture."""
    if len(curves) < 2:
        return None
    top = min(np.ceil(curves.max().max() * 25 + 1e-9) / 25, 1)
    times = curves.index.to_numpy(float)
    x = 32 + 288 * (times - times[0]) / np.ptp(times)
    styles = [*zip(COLOURS[: curves.shape[1] - 1], _DASHES, strict=False), (GREY, "2 3")]
    heights = 138 - 130 * curves.to_numpy().T / top
    points = [" ".join(map("{:.1f},{:.1f}".format, x, y)) for y in heights]
    lines = [(name, path, *style) for name, path, style in zip(curves, points, styles, strict=True)]
    across = [(f"{time:g}", round(np.interp(time, times, x), 1)) for time in round_times(times[0], times[-1])]
    up = [(f"{top * k / 4:.0%}", 138 - 32.5 * k) for k in range(5)]
    return {"axis": curves.index.name, "lines": lines, "x": across, "y": up}
