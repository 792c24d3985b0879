"""The exhibits of the two published methods, chosen and captioned for a report."""

import pandas as pd

from riskcore.charts import compare, costs, predictors, time
from riskcore.metrics.selection import LOWER, UPPER
from riskcore.reports.exhibit import Exhibit
from riskcore.studies import words
from riskcore.studies.costs import penalty_table
from riskcore.studies.evidence import estimates
from riskcore.studies.study import Study, at_horizon
from riskcore.studies.verdict import with_interval

LEADING_PREDICTORS = 15


def trade_off(study: Study) -> Exhibit:
    table, choice = study.contest()
    figure = compare.trade_off(compare.candidate_points(table), choice, LOWER, UPPER)
    caption = (
        f"Candidates in the shaded corner cross both lines. From {words.half(study, study.spec.chooses_on)}."
    )
    return Exhibit("trade_off", "Cases caught against others cleared", caption, figure, table)


def radars(study: Study) -> list[Exhibit]:
    return [
        Exhibit(f"radar_{i}", title, "", compare.radar(rows), rows.drop(columns="spoke"))
        for i, (title, rows) in enumerate(compare.radar_tables(study.contest()[0]).items(), start=1)
    ]


def penalties(study: Study) -> list[Exhibit]:
    table = penalty_table(study)
    return [
        Exhibit(
            f"penalty_{name}", f"{words.LEARNERS[str(name)]}, by penalty", "", costs.penalty_chart(rows), rows
        )
        for name, rows in table[table["half"] == study.spec.chooses_on].groupby("learner")
    ]


def importance(study: Study) -> list[Exhibit]:
    table = study.tables["importance"].dropna(subset="impurity").head(LEADING_PREDICTORS)
    if table.empty or study.summary.forest is None:
        return []
    figure = predictors.importance_chart(table, {column.name: column.label for column in study.columns})
    caption = f"The leading predictors of the candidate “{words.candidate(study.summary.forest)}”."
    return [Exhibit("importance", "What the forest leans on", caption, figure, table)]


def incidence(study: Study) -> Exhibit:
    table = study.tables["incidence"]
    figure = time.incidence_chart(table, words.time_axis(study))
    caption = "The observed cumulative incidence (Aalen-Johansen), with the numbers still followed."
    return Exhibit("incidence", "Observed risk", caption, figure, table.drop(columns="tick", errors="ignore"))


def accuracy(study: Study) -> list[Exhibit]:
    table, intervals = pd.concat(study.figures(model) for model in time.MODELS), study.tables["intervals"]
    titles = {"auc": "AUC", "ap": "Average precision", "scaled_brier": "Scaled Brier score"}
    exhibits = []
    for metric, title in titles.items():
        band = intervals[(intervals["model"] == "risk") & (intervals["figure"] == metric)]
        figure = time.metric_chart(table, metric, words.time_axis(study), band)
        exhibits.append(
            Exhibit(f"{metric}_by_horizon", title, "", figure, table[["model", "horizon", metric]])
        )
    return exhibits


def risk_groups(study: Study, horizon: float | None) -> Exhibit:
    table = at_horizon(study.tables["risk_groups"], horizon)
    table = table[table["half"] == study.summary.held_out]
    caption = f"The risk of {words.outcome(study, horizon)}. 95% intervals: {table['method'].iloc[0]}."
    return Exhibit(
        "risk_groups", "Predicted against observed, by group", caption, time.groups_chart(table), table
    )


def by_horizon(study: Study) -> pd.DataFrame:
    shown = {
        "Observed risk": ("observed_risk", ".1%"),
        "AUC": ("auc", ".2f"),
        "Scaled Brier": ("scaled_brier", ".2f"),
        "O/E": ("oe", ".2f"),
        "Slope": ("slope", ".2f"),
    }
    found = {horizon: estimates(study.tables, horizon) for horizon in study.horizons}
    return pd.DataFrame(
        {words.time_axis(study): f"{horizon:g}"}
        | {title: with_interval(figures[name], style) for title, (name, style) in shown.items()}
        for horizon, figures in found.items()
    )
