import numpy as np
import pytest
from scipy.special import expit

from riskcore.stats import metrics


@pytest.mark.parametrize("floor", [0, 0.2])
def test_a_thinned_roc_curve_keeps_its_ends_and_its_area(patients, floor):
    label, risk = patients(20_000)
    risk = np.maximum(risk, floor)
    curve = metrics.roc_curve(label, risk)
    assert 50 < len(curve) <= 200
    assert curve[["fpr", "tpr"]].iloc[[0, -1]].to_numpy().tolist() == [[0, 0], [1, 1]]
    assert np.trapezoid(curve["tpr"], curve["fpr"]) == pytest.approx(metrics.auc(label, risk), abs=5e-4)


def test_the_precision_recall_curve_ends_at_the_event_rate(patients):
    label, risk = patients(20_000)
    curve = metrics.precision_recall_curve(label, risk)
    assert 100 < len(curve) <= 200
    assert curve[["recall", "precision"]].iloc[-1].tolist() == pytest.approx([1, label.mean()])
    area = np.trapezoid(curve["precision"], curve["recall"])
    assert area == pytest.approx(metrics.average_precision(label, risk), abs=5e-3)


def test_the_histogram_holds_everybody():
    table = metrics.risk_histogram([0, 0, 1, 1], [0, 0.3, 0.3, 0.7], [1, 2, 3, 4])
    assert table[["cases", "controls", "case_share"]].sum().tolist() == pytest.approx([7, 3, 1])


def test_the_calibration_curve_follows_a_bend_that_a_line_would_miss():
    rng = np.random.default_rng(0)
    odds = rng.normal(-1, 1, 40_000)

    def truth(odds):
        return expit(-1 + np.logaddexp(0, 2 * (odds + 1)) / 2)

    curve = metrics.calibration_curve(rng.random(40_000) < truth(odds), expit(odds))
    assert curve["observed"].to_numpy() == pytest.approx(truth(metrics.logit(curve["predicted"])), abs=0.025)


def test_the_band_and_the_groups_cover_the_truth_under_weights(patients):
    band, groups = [], []
    for seed in range(100):
        label, risk = patients(1500, seed)
        followed = np.where(label, 0.8, 0.4)
        weight = (np.random.default_rng(seed + 1000).random(1500) < followed) / followed
        for covered, table in ((band, metrics.calibration_curve), (groups, metrics.risk_groups)):
            found = table(label, risk, weight)
            covered.append(found["predicted"].between(found["low"], found["high"]).mean())
    assert 0.91 < np.mean(band) < 0.98
    assert 0.92 < np.mean(groups) < 0.98


def test_two_distinct_risks_give_two_groups_and_a_curve_through_both():
    label, risk = np.r_[np.arange(800) < 80, np.arange(200) < 100], np.repeat([0.2, 0.6], [800, 200])
    groups = metrics.risk_groups(label, risk)
    assert groups[["patients", "events", "observed"]].to_numpy().tolist() == [[800, 80, 0.1], [200, 100, 0.5]]
    assert metrics.calibration_curve(label, risk)["observed"].iloc[[0, -1]].tolist() == pytest.approx(
        [0.1, 0.5]
    )
