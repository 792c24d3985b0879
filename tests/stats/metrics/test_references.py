"""Figures from published validations and from R."""

import re

import pandas as pd
import pytest
from scipy.stats import binomtest

from riskcore.stats import metrics


def figures(table, risk_column, horizon):
    risk = table[risk_column]
    if pd.isna(horizon):
        label, weight = table["malignant"], None
    else:
        label, weight = metrics.censoring_weights(table["time_years"], table["event_code"], horizon)
    found = metrics.performance(label, risk, weight)
    _, tp, fp, fn, tn = metrics.confusion(label, risk, [0.1], weight).iloc[0]
    benefit = metrics.net_benefit(label, risk, [0.1, 0.2], weight)
    return found | {
        "calibration_slope": found["slope"],
        "calibration_intercept": metrics.calibration_intercept(label, risk, weight),
        "sensitivity_0.10": tp / (tp + fn),
        "specificity_0.10": tn / (tn + fp),
        "ppv_0.10": tp / (tp + fp),
        "npv_0.10": tn / (tn + fn) if tn + fn else None,
        "net_benefit_0.10": benefit[0],
        "net_benefit_0.20": benefit[1],
    }


def test_every_published_value(shared):
    published = pd.read_csv(shared / "reference/published_values.csv")
    assert len(published) >= 25
    for row in published.itertuples():
        found = figures(pd.read_csv(shared / "reference" / row.file), row.risk_column, row.horizon)
        assert found[row.metric] == pytest.approx(row.expected, abs=1e-4), row


def test_cumulative_incidence_agrees_with_survfit(shared):
    values = pd.read_csv(shared / "reference/r_values.csv")
    values = values[values["what"].str.startswith("cumulative incidence")]
    assert len(values) == 9
    for row in values.itertuples():
        event, horizon = re.match(r"cumulative incidence of (.+) at (\d+)", row.what).groups()
        table = pd.read_csv(shared / "cohorts" / row.file)
        if "time_years" in table:
            time = table["time_years"]
        else:
            time = (table["age_at_exit"] - table["age_at_entry"]).round(9)
        status = table["event"].map({"censored": 0, event: 1}).fillna(2)
        curve = metrics.cumulative_incidence(time, status, [float(horizon)])
        weighted = metrics.observed_risk(*metrics.censoring_weights(time, status, float(horizon)))
        assert [curve["event"][0], weighted] == pytest.approx([row.value] * 2, abs=1e-6), row


def test_delong_interval_agrees_with_proc(shared):
    values = pd.read_csv(shared / "reference/r_values.csv").set_index("what")["value"]
    table = pd.read_csv(shared / "reference/adnex_predictions.csv")
    found = metrics.delong_interval(table["malignant"], table["risk"])
    assert [found.low, found.high] == pytest.approx(
        list(values[["AUC lower 95%", "AUC upper 95%"]]), abs=1e-6
    )


@pytest.mark.parametrize(
    ("parameters", "rate", "patients"), [(24, 0.174, 662), (36, 0.174, 992), (24, 0.25, 623)]
)
def test_rileys_worked_examples(parameters, rate, patients):
    assert metrics.riley_sample_size(parameters, rate, r2=0.288).patients == patients


def test_wilson_interval_agrees_with_scipy():
    for count, total in [(0, 10), (1, 29), (81, 263), (7, 7)]:
        expected = binomtest(count, total).proportion_ci(method="wilson")
        assert metrics.wilson_interval(count, total) == pytest.approx(tuple(expected))
        assert metrics.risk_interval([1] * count + [0] * (total - count))[1:3] == pytest.approx(
            tuple(expected)
        )
