import subprocess
import sys

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from riskcore.base.errors import RiskcoreError
from riskcore.stats import metrics


@pytest.mark.parametrize("seed", range(5))
def test_weighted_figures_with_ties_agree_with_scikit_learn(patients, seed):
    label, risk = patients(400, seed)
    risk = risk.round(1).clip(0.05, 0.95)
    weight = np.random.default_rng(seed).choice([0, 0.5, 1, 3.7], 400)
    fit = LogisticRegression(C=np.inf, tol=1e-10).fit(metrics.logit(risk)[:, None], label, weight)
    for ours, theirs in [
        (metrics.auc, sk.roc_auc_score),
        (metrics.average_precision, sk.average_precision_score),
        (metrics.brier, sk.brier_score_loss),
        (metrics.scaled_brier, sk.d2_brier_score),
    ]:
        assert ours(label, risk, weight) == pytest.approx(theirs(label, risk, sample_weight=weight))
    line = metrics.calibration_line(label, risk, weight)
    assert line == pytest.approx((fit.intercept_[0], fit.coef_[0, 0]), abs=1e-5)


def test_whole_weights_are_repeated_patients(patients):
    label, risk = patients(300)
    times = np.random.default_rng(1).integers(0, 4, 300)
    repeated = metrics.performance(label.repeat(times), risk.repeat(times))
    assert metrics.performance(label, risk, times, sampling=times) == pytest.approx(repeated)


def test_the_expected_risk_counts_censored_patients():
    assert metrics.observed_expected([1, 0, 0], [0.5, 0.5, 0.2], [1.5, 1.5, 0]) == pytest.approx(0.5 / 0.4)


def test_a_known_miscalibration_is_recovered(patients):
    label, risk = patients(50_000)
    odds = metrics.logit(risk)
    assert metrics.calibration_slope(label, expit(2 * odds)) == pytest.approx(0.5, abs=0.02)
    assert metrics.calibration_intercept(label, expit(odds + 6)) == pytest.approx(-6, abs=0.05)


def test_risks_of_zero_and_one_can_be_calibrated():
    label, risk = [0, 0, 0, 1, 0, 1, 1, 1], [0, 0, 0, 0, 1, 1, 1, 1]
    intercept, slope = metrics.calibration_line(label, risk)
    assert expit(intercept + slope * metrics.logit([0, 1])) == pytest.approx([0.25, 0.75])
    assert metrics.calibration_intercept([0, 1], [0, 0]) == pytest.approx(-metrics.logit(0))


@pytest.mark.parametrize(
    ("label", "risk", "undefined"),
    [
        ([], [], "observed_risk auc ap brier scaled_brier oe slope"),
        ([0, 0, 0], [0.1, 0.2, 0.3], "auc ap scaled_brier slope"),
        ([1, 1, 1], [0.1, 0.2, 0.3], "auc scaled_brier slope"),
        ([0, 1, 0], [0.2, 0.2, 0.2], "slope"),
        ([0, 0, 1], [0.1, 0.2, 0.3], "slope"),
        ([0, 1, 0], [0, 0, 0], "oe slope"),
        ([0, 1, 0, 1], [0.1, 0.2, 0.3, np.nan], "auc ap brier scaled_brier oe slope"),
    ],
)
def test_an_undefined_figure_is_nan_and_nothing_warns(label, risk, undefined):
    found = metrics.performance(label, risk)
    assert [name for name, value in found.items() if np.isnan(value)] == undefined.split()
    intervals = metrics.performance_intervals(label, risk, replicates=20)
    assert all(np.isnan(intervals[name][:3]).all() for name in undefined.split())
    assert metrics.calibration_curve(label, risk).empty
    for table in (metrics.roc_curve, metrics.precision_recall_curve, metrics.risk_groups):
        assert not table(label, risk).isna().any(axis=None)
    assert len(metrics.risk_histogram(label, risk)) == 40


def test_a_score_at_the_cutoff_is_flagged():
    table = metrics.confusion([1, 0, 1, 0], [0.5, 0.5, 0.2, 0.1], [0.5, 0, 0.9], [1, 2, 3, 4])
    assert table.to_numpy().tolist() == [[0.5, 1, 2, 3, 4], [0, 4, 6, 0, 0], [0.9, 0, 0, 4, 6]]


def test_a_failed_candidate_has_no_counts():
    assert metrics.confusion([1, 0], [np.nan, 0.2], [0.5]).drop(columns="cutoff").isna().all(axis=None)


def test_flagging_everybody_breaks_even_at_the_event_rate():
    curve = metrics.decision_curve([1, 0, 0, 0], [0.9, 0.3, 0.1, 0.1], [0.25, 0.5, 1])
    assert curve["everybody"][:2].tolist() == pytest.approx([0, -0.5])
    assert curve["model"].tolist() == pytest.approx([1 / 6, 0.25, np.nan], nan_ok=True)


def test_sample_size_assumes_a_modest_model_and_refuses_an_impossible_one():
    assert metrics.riley_sample_size(10, 0.5).r2 == pytest.approx(0.15 * 0.75)
    assert metrics.riley_sample_size(1, 0.5).patients == 385
    with pytest.raises(RiskcoreError, match=r"below 0\.750"):
        metrics.riley_sample_size(10, 0.5, r2=0.8)
    with pytest.raises(RiskcoreError, match="with and without"):
        metrics.riley_sample_size(10, 0)


def test_the_package_loads_no_heavy_library():
    code = "import sys, riskcore.stats.metrics; print([*{'sklearn', 'scipy.stats'} & sys.modules.keys()])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
