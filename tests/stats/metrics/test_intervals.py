import numpy as np
import pytest

from riskcore.stats import metrics
from riskcore.stats.metrics.bootstrap import draws


def test_the_fast_bootstrap_equals_resampling_rows_and_starting_again(patients, follow_up):
    time, status, sampling = follow_up(500)
    label, weight = metrics.censoring_weights(time, status, 8, sampling)
    risk = (patients(500)[1] + 0.1 * label).clip(0, 0.99)
    reweigh = metrics.censoring_reweigher(time, status, 8)
    fast = metrics.performance_intervals(
        label, risk, weight, sampling, reweigh=reweigh, seed=3, replicates=60
    )
    slow = []
    for times in np.vstack(list(draws(np.arange(500), 60, seed=3))):
        rows = np.arange(500).repeat(times.astype(int))
        y, w = metrics.censoring_weights(time[rows], status[rows], 8, sampling[rows])
        figures = metrics.performance(y, risk[rows], w, sampling[rows])
        slow.append(figures | {"intercept": metrics.calibration_intercept(y, risk[rows], w)})
    for name, estimate in fast.items():
        ends = np.quantile([figures[name] for figures in slow], [0.025, 0.975])
        assert estimate[1:3] == pytest.approx(ends, abs=2e-3 if name in ("slope", "intercept") else 1e-12), (
            name
        )
        assert estimate.low < estimate.value < estimate.high
        assert "re-estimated" in estimate.method
    alone = metrics.auc_interval(label, risk, weight, sampling, reweigh=reweigh, seed=3, replicates=60)
    assert alone == fast["auc"]


def test_plain_patients_get_the_formulas_and_the_seed_decides_the_rest(patients):
    first, again, other = (
        metrics.performance_intervals(*patients(300), seed=s, replicates=50) for s in (1, 1, 2)
    )
    assert (first["auc"].method, first["observed_risk"].method) == ("DeLong", "Wilson")
    assert first == again
    assert first["slope"] != other["slope"]


def test_repeating_a_patients_row_adds_no_certainty(patients):
    label, risk = patients(300)
    once = metrics.performance_intervals(label, risk, replicates=100)
    ids = [f"P{number}" for number in np.arange(300).repeat(4)]
    repeated = metrics.performance_intervals(label.repeat(4), risk.repeat(4), groups=ids, replicates=100)
    assert repeated["brier"][:3] == pytest.approx(once["brier"][:3])
    assert "whole patients" in repeated["auc"].method


def test_rows_without_an_id_are_separate_patients(patients):
    label, risk = patients(200)
    assert metrics.auc_interval(label, risk, groups=[None] * 199 + ["a"]).method == "DeLong"


def test_the_paired_bootstrap_agrees_with_delong(patients):
    label, risk = patients(1500)
    worse = risk + np.random.default_rng(1).normal(0, 0.08, 1500)
    formula = metrics.auc_difference(label, risk, worse)
    drawn = metrics.auc_difference(label, risk, worse, np.full(1500, 2.0))
    assert formula.low > 0
    assert "bootstrap" in drawn.method
    assert drawn[:3] == pytest.approx(formula[:3], abs=0.004)


def test_a_handful_of_patients_is_never_certain():
    for weight in (None, [1, 2, 1, 2, 1, 2]):
        assert np.isnan(metrics.auc_interval([0, 0, 0, 1, 1, 1], range(6), weight).low)
        without_events = metrics.performance_intervals([0] * 6, [0.1] * 6, weight, replicates=20)
        assert without_events["observed_risk"].high > 0.3
        assert np.isnan(without_events["oe"].high)


def test_delongs_interval_covers_the_truth():
    rng, label = np.random.default_rng(0), np.arange(600) < 80
    found = [metrics.delong_interval(label, rng.normal(label, 1)) for _ in range(600)]
    assert 0.92 < np.mean([estimate.low < 0.76025 < estimate.high for estimate in found]) < 0.98
