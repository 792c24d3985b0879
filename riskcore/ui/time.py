"""The views of the Risk over time page."""

import pandas as pd
import streamlit as st

from riskcore.charts import time as charts
from riskcore.charts.compare import trade_off
from riskcore.metrics import choose
from riskcore.studies import words
from riskcore.studies.costs import cutoff_table
from riskcore.studies.study import Study, at_horizon
from riskcore.ui import compare, show


def verdict(study: Study) -> str:
    figures = study.figures()
    ends = figures.iloc[sorted({0, len(figures) - 1})]
    risks = " and ".join(
        f"{words.in_100(study.model.blueprint.average[study.horizons.index(time)])}"
        f" {words.by_when(study, time)}"
        for time in ends["horizon"]
    )
    low, high = (f"{each:.2f}" for each in figures["auc"].agg(["min", "max"]))
    auc = low if low == high else f"{low} to {high}"
    return (
        f"The risk of {words.event(study)} in this cohort is {risks}. On patients that it had not seen, the"
        f" model's AUC is {auc}."
    )


def observed(study: Study) -> None:
    table = study.tables["incidence"]
    show.chart(charts.incidence_chart(table, words.time_axis(study)), table.drop(columns="tick"), "incidence")
    others = words.competing(study)
    competing = f" Competing, so that the event can no longer happen: {', '.join(others)}." * bool(others)
    show.note(
        f"The event is {words.event(study)}.{competing} Patients who left early count through censoring"
        " weights (Aalen-Johansen)."
    )
    show.notices(notice for notice in study.notices if notice.code in ("out_of_reach", "dependent_censoring"))


def accuracy(study: Study) -> None:
    table = pd.concat(study.figures(model) for model in charts.MODELS)
    intervals = study.tables["intervals"]
    for column, metric in zip(st.columns(3), charts.METRICS, strict=True):
        with column:
            interval = intervals[(intervals["model"] == "risk") & (intervals["figure"] == metric)]
            figure = charts.metric_chart(table, metric, words.time_axis(study), interval)
            show.chart(figure, table[["model", "horizon", metric]], metric)
    show.note(
        "The band is the ensemble's 95% bootstrap interval. "
        f"Higher is better in all three. Measured on {study.summary.held_out_words}. AUC is how often a case"
        " outranks another patient. AP is how many of the highest risks are cases. Scaled Brier is 0 for"
        " giving everyone the average, and 1 for perfect risks. EN-ALR is an elastic-net logistic regression"
        " at each horizon, and the ensemble averages it with XGBoost."
    )


def groups(study: Study) -> None:
    horizon = show.horizon_picker(study)
    table = at_horizon(study.tables["risk_groups"], horizon)
    table = table[table["half"] == study.summary.held_out]
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.chart(charts.groups_chart(table), table, "risk-groups")
    with right:
        cells = {
            "Group": range(1, len(table) + 1),
            "Patients": table["patients"].map("{:,}".format),
            "Predicted": table["predicted"].map("{:.1%}".format),
            "Observed": [
                f"{row.observed:.1%} ({row.low:.1%} to {row.high:.1%})" for row in table.itertuples()
            ],
        }
        show.table(pd.DataFrame(cells))
        show.note(
            f"The risk of {words.outcome(study, horizon)}, in groups of equal size by held-out risk. 95%"
            f" intervals: {table['method'].iloc[0]}."
        )


def threshold_lines(study: Study) -> None:
    """The paper's rule, with the risk model's cut-offs in place of candidates."""
    horizon, half = show.horizon_picker(study), study.spec.chooses_on
    table = cutoff_table(study, horizon, half)
    table = table[
        ((table["cutoff"] * 100).round(6) % 1 == 0) & table["cutoff"].between(0.005, 0.995)
    ].reset_index(drop=True)
    table = table.assign(name=table["cutoff"].map("{:.0%}".format), group="A cut-off, in steps of 1%")
    lower, upper = compare.lines()
    choice = choose(table["tpr"], table["tnr"], table["tnr"], lower, upper)
    compare.line_sliders()
    best = table.iloc[choice.winner]
    opening = (
        "No cut-off crosses both lines. The nearest"
        if choice.hero is None
        else "Of the cut-offs that cross both lines, the one that catches most"
    )
    st.markdown(f"{opening} is **{best['name']}**: it {words.rates(best)}.")
    figure = trade_off(table.assign(label="Flag at " + table["name"]), choice, lower, upper)
    show.chart(figure, table[["cutoff", "tpr", "tnr"]], "trade-off")
    show.note(f"A case is {words.outcome(study, horizon)}. Rates are from {words.half(study, half)}.")


def search(study: Study) -> None:
    horizon, table = show.horizon_picker(study), study.tables["search"]
    assert horizon is not None
    tuned = min(table["horizon"].unique(), key=lambda each: abs(each - horizon))
    table = at_horizon(table, tuned)
    borrowed = f" They were tuned at {words.horizon(study, tuned)}." * bool(tuned != horizon)
    st.markdown(
        f"The ensemble is **{table['linear_share'].iloc[0]:.0%} EN-ALR** and the rest XGBoost, each with its"
        f" starred settings.{borrowed}"
    )
    families = {
        "enalr": ("EN-ALR", {"alpha": "Alpha", "penalty": "Lambda"}),
        "xgboost": ("XGBoost", {"depth": "Depth", "eta": "Eta", "rounds": "Rounds"}),
    }
    for column, (model, (title, settings)) in zip(st.columns(2, gap="large"), families.items(), strict=True):
        rows = table[table["model"] == model].sort_values(["winner", "rank"], ascending=False)
        with column:
            st.subheader(title, anchor=False)
            show.chart(charts.search_chart(rows), rows.dropna(axis=1, how="all"), f"search-{model}")
            figures = rows[["auc", "ap", "scaled_brier", "rank"]].map("{:.3f}".format)
            cells = rows[list(settings)].map("{:.3g}".format).join(figures)
            show.table(
                cells.set_axis([*settings.values(), "AUC", "AP", "Scaled Brier", "Score"], axis=1),
                words=0,
                marked=[0],
            )
    show.note(
        "The score is the mean of AUC, AP and scaled Brier in the inner folds, each scaled from the worst"
        " setting to the best. This is the search for the model that is kept. Each outer fold made its own,"
        " so the figures elsewhere are not flattered by it."
    )
