"""The exhibits of the candidate classifiers."""

import pandas as pd

from riskcore.analysis.evidence.costs import cutoff_table
from riskcore.analysis.evidence.ranking import with_standing
from riskcore.analysis.study import Table
from riskcore.output.charts import compare, radar
from riskcore.output.reports.downloads import named
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibit import Declaration, Exhibit
from riskcore.output.wording import words

_CANDIDATE = ["name", "standing", "tpr", "tnr", "auc", "tp", "fn", "fp", "tn"]


@Declaration("trade_off", "Cases caught against others cleared", Table.CANDIDATES, "trade-off")
def trade_off(evidence: Evidence) -> Exhibit:
    study, lines = evidence.study, evidence.lines
    table, choice = study.contest(*lines)
    points = compare.candidate_points(with_standing(table, *lines))
    curve = cutoff_table(study, None, study.spec.chooses_on)
    caption = (
        "Candidates in the shaded corner cross both lines. The curve is the risk model as its cut-off moves."
        f" All are from {words.half(study, study.spec.chooses_on)}."
    )
    data = pd.concat(
        [points[["group", *_CANDIDATE]], curve[["cutoff", "tpr", "tnr"]].assign(group=compare.RISK_MODEL)]
    )
    figure = compare.trade_off(points, choice, *lines, evidence.picked, curve)
    return Exhibit(figure, named(data, group="Series"), caption)


def radars(table: pd.DataFrame, lower: float, upper: float) -> list[Exhibit]:
    """For one half of the candidates, each with its `standing` at these lines."""
    exhibits = []
    for i, (title, rows) in enumerate(radar.radar_tables(table).items(), start=1):
        data = named(rows[["spoke", *_CANDIDATE]].assign(lower_line=lower, upper_line=upper))
        exhibits.append(Exhibit(radar.radar(rows, lower, upper), data, title=title, name=f"radar_{i}"))
    return exhibits
