"""The exhibits of the two published methods, for the pages and the report alike."""

import pandas as pd

from riskcore.charts import compare, costs, predictors, radar, time
from riskcore.evidence.costs import cutoff_table, penalty_table
from riskcore.evidence.figures import estimates
from riskcore.evidence.group_incidence import FEWEST_IN_STEP
from riskcore.evidence.ranking import with_standing
from riskcore.formats import with_interval
from riskcore.metrics.selection import LOWER, UPPER
from riskcore.paths import ASSETS
from riskcore.prepare.outcomes import FEWEST_FOLLOWED
from riskcore.reports.downloads import named
from riskcore.reports.exhibit import Exhibit
from riskcore.study import StudyData, Table, at_horizon
from riskcore.wording import words

LEADING_PREDICTORS = 15
WHO_DOES_WHAT = "Candidates only rank and flag: the risk model scores patients."
_CANDIDATE = ["name", "standing", "tpr", "tnr", "auc", "tp", "fn", "fp", "tn"]


def trade_off(
    study: StudyData, lower: float = LOWER, upper: float = UPPER, picked: str | None = None
) -> Exhibit:
    table, choice = study.contest(lower, upper)
    points = compare.candidate_points(with_standing(table, lower, upper))
    curve = cutoff_table(study, None, study.spec.chooses_on)
    caption = (
        "Candidates in the shaded corner cross both lines. The curve is the risk model as its cut-off moves."
        f" All are from {words.half(study, study.spec.chooses_on)}."
    )
    data = pd.concat(
        [points[["group", *_CANDIDATE]], curve[["cutoff", "tpr", "tnr"]].assign(group=compare.RISK_MODEL)]
    )
    figure = compare.trade_off(points, choice, lower, upper, picked, curve)
    return Exhibit(
        "trade_off", "Cases caught against others cleared", caption, figure, named(data, group="Series")
    )


def radars(table: pd.DataFrame, lower: float, upper: float) -> list[Exhibit]:
    """For one half of the candidates, each with its `standing` at these lines."""
    return [
        Exhibit(
            f"radar_{i}",
            title,
            "",
            radar.radar(rows, lower, upper),
            named(rows[["spoke", *_CANDIDATE]]).assign(**{"Lower line": lower, "Upper line": upper}),
        )
        for i, (title, rows) in enumerate(radar.radar_tables(table).items(), start=1)
    ]


def printed_radars(study: StudyData, lower: float = LOWER, upper: float = UPPER) -> list[Exhibit]:
    """With the margins and the points that suit a report's smaller charts."""
    exhibits = radars(with_standing(study.contest()[0], lower, upper), lower, upper)
    for exhibit in exhibits:
        exhibit.figure.update_layout(height=390, margin={"l": 58, "r": 68, "t": 38, "b": 44})
        exhibit.figure.update_traces(
            {"marker_size": 7, "marker_line_width": 1, "line_width": 1.8}, {"mode": "lines+markers"}
        )
    return exhibits


def radar_key(study: StudyData, lower: float = LOWER, upper: float = UPPER) -> str:
    return radar.key_html(with_standing(study.contest()[0], lower, upper)["standing"], lower, upper)


def radar_style() -> str:
    return (ASSETS / "radars.css").read_text()


def penalties(study: StudyData) -> list[Exhibit]:
    table = penalty_table(study)
    return [
        Exhibit(
            f"penalty_{name}",
            f"{words.LEARNERS[str(name)]}, by penalty",
            "",
            costs.penalty_chart(rows),
            named(rows, study),
        )
        for name, rows in table[table["half"] == study.spec.chooses_on].groupby("learner")
    ]


def importance(study: StudyData) -> list[Exhibit]:
    table = study.tables[Table.IMPORTANCE].dropna(subset="impurity").head(LEADING_PREDICTORS)
    if table.empty or study.summary.forest is None:
        return []
    figure = predictors.importance_chart(table, {column.name: column.label for column in study.columns})
    caption = f"The leading predictors of the candidate “{words.candidate(study.summary.forest)}”."
    return [Exhibit("importance", "What the forest leans on", caption, figure, named(table, study))]


def incidence(study: StudyData) -> Exhibit:
    table, others = study.tables[Table.INCIDENCE], ", ".join(words.competing(study))
    competing = f" Competing, so that the event can no longer happen: {others}." if others else ""
    caption = (
        f"The event is {words.event(study)}.{competing} Patients who left early count through censoring"
        " weights (Aalen-Johansen)."
    )
    data = table.assign(at_risk=table["at_risk"].where(table["tick"])).drop(columns="tick")
    figure = time.incidence_chart(table, words.time_axis(study))
    return Exhibit(
        "incidence", "Observed risk in all patients", caption, figure, named(data, study, **time.CURVES)
    )


def incidence_by_risk(study: StudyData, table: pd.DataFrame) -> Exhibit:
    who = (
        "Each patient stays in one group, set by their predicted risk of"
        f" {words.outcome(study, study.horizons[-1])}. Measured on {study.summary.held_out_words}."
    )
    return _incidence_by(study, table, "risk group", who)


def incidence_by_column(study: StudyData, table: pd.DataFrame, name: str) -> Exhibit:
    title = next(column.title for column in study.columns if column.name == name)
    return _incidence_by(study, table, f"“{title}”", "All patients, with nothing else adjusted for.")


def _incidence_by(study: StudyData, table: pd.DataFrame, title: str, who: str) -> Exhibit:
    caption = (
        f"{who} Aalen-Johansen estimates, with pointwise 95% bands. So that no patient can be picked out, a"
        f" step of fewer than {FEWEST_IN_STEP} patients is passed over or shown as “–”, and a curve ends"
        f" where fewer than {FEWEST_FOLLOWED} are followed."
    )
    shown = table.dropna(subset=["risk", "at_risk"], how="all").drop(columns="tick")
    return Exhibit(
        "incidence_by_group",
        f"Observed risk by {title}",
        caption,
        time.group_incidence_chart(table, words.time_axis(study)),
        named(shown, study, risk="Observed risk"),
    )


def accuracy(study: StudyData) -> list[Exhibit]:
    table, intervals = pd.concat(study.figures(model) for model in time.MODELS), study.tables[Table.INTERVALS]
    exhibits = []
    for metric, title in time.METRICS.items():
        band = intervals[(intervals["model"] == "risk") & (intervals["figure"] == metric)]
        figure = time.metric_chart(table, metric, words.time_axis(study), band)
        data = table[["model", "horizon", metric]].merge(
            band[["model", "horizon", "low", "high"]], how="left"
        )
        exhibits.append(Exhibit(f"{metric}_by_horizon", title, "", figure, named(data, study)))
    return exhibits


def risk_groups(study: StudyData, horizon: float | None) -> Exhibit:
    table = at_horizon(study.tables[Table.RISK_GROUPS], horizon)
    table = table[table["half"] == study.summary.held_out]
    caption = (
        f"The risk of {words.outcome(study, horizon)}, in groups of equal size by held-out risk. 95%"
        f" intervals: {table['method'].iloc[0]}."
    )
    data = table.assign(group=range(1, len(table) + 1))
    data = data[["group", "horizon", "patients", "predicted", "observed", "low", "high"]]
    figure = time.groups_chart(table)
    return Exhibit("risk_groups", "Predicted against observed, by group", caption, figure, named(data, study))


def by_horizon(study: StudyData) -> pd.DataFrame:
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
