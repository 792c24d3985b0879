"""The exhibits of the candidate classifiers."""

import pandas as pd

from riskcore.analysis.evidence.costs import cutoff_table, penalty_table
from riskcore.analysis.evidence.ranking import with_standing
from riskcore.analysis.study import Table
from riskcore.output.charts import compare, costs, predictors, radar
from riskcore.output.reports.downloads import named
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibit import Declaration, Exhibit
from riskcore.output.wording import words
from riskcore.stats.learners.registry import LEARNERS

LEADING_PREDICTORS = 15
_CANDIDATE = ["name", "standing", "tpr", "tnr", "auc", "tp", "fn", "fp", "tn"]


@Declaration("trade_off", "Cases caught against others cleared", Table.CANDIDATES, "trade-off", "trade-off")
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


@Declaration("radars", "Radar charts", Table.CANDIDATES, "radars")
def printed_radars(evidence: Evidence) -> list[Exhibit]:
    """With the margins and the points that suit a report's smaller charts."""
    exhibits = radars(with_standing(evidence.study.contest()[0], *evidence.lines), *evidence.lines)
    for exhibit in exhibits:
        exhibit.figure.update_layout(height=390, margin={"l": 58, "r": 68, "t": 38, "b": 44})
        exhibit.figure.update_traces(
            {"marker_size": 7, "marker_line_width": 1, "line_width": 1.8}, {"mode": "lines+markers"}
        )
    return exhibits


@Declaration("penalties", "Each swept classifier, by penalty", Table.CANDIDATES, "penalties")
def penalties(evidence: Evidence) -> list[Exhibit]:
    table, exhibits = penalty_table(evidence.study), []
    for name, rows in table[table["half"] == evidence.study.spec.chooses_on].groupby("learner"):
        title = f"{LEARNERS[name].title}, by penalty"
        exhibits.append(Exhibit(costs.penalty_chart(rows), named(rows), title=title, name=f"penalty_{name}"))
    return exhibits


@Declaration("importance", "What the forest leans on", Table.IMPORTANCE, "predictors")
def importance(evidence: Evidence) -> list[Exhibit]:
    study = evidence.study
    table = study.tables[Table.IMPORTANCE].dropna(subset="impurity").head(LEADING_PREDICTORS)
    if table.empty or study.summary.forest is None:
        return []
    caption = f"The leading predictors of the candidate “{words.candidate(study.summary.forest)}”."
    return [Exhibit(predictors.importance_chart(table, study.label), named(table, study), caption)]
