import numpy as np
import pytest

from riskcore.stats import metrics


def test_weights_worked_by_hand():
    # At time 2 the event comes first, so one of the five still followed is lost: G falls to 4/5.
    time, status = [1, 2, 2, 3, 4, 4, 9], [1, 1, 0, 2, 0, 1, 1]
    label, weight = metrics.censoring_weights(time, status, 4)
    assert label.tolist() == [1, 1, 0, 0, 0, 1, 0]
    assert weight == pytest.approx([1, 1, 0, 1.25, 1.25, 1.25, 1.25])
    assert metrics.horizon_labels(time, status, 4)[1].tolist() == [True, True, False, True, True, True, True]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("sampled", [False, True])
def test_the_weighted_mean_label_is_the_aalen_johansen_estimate(follow_up, seed, sampled):
    time, status, sampling = follow_up(200, seed)
    sampling = sampling * (sampling > 0.5) if sampled else None
    horizons = [0, 0.5, 3, 7.5, 11]
    curve = metrics.cumulative_incidence(time, status, horizons, sampling)
    for horizon, event, competing in zip(horizons, curve["event"], curve["competing"], strict=True):
        label, weight = metrics.censoring_weights(time, status, horizon, sampling)
        assert metrics.observed_risk(label, weight) == pytest.approx(event, abs=1e-13)
        assert metrics.observed_risk((status == 2) & (time <= horizon), weight) == pytest.approx(competing)
        assert weight.sum() == pytest.approx(sampling.sum() if sampled else 200)


def test_a_sampling_weight_is_a_repeated_patient(follow_up):
    time, status, _ = follow_up(100)
    times = np.random.default_rng(1).integers(1, 4, 100)
    _, weight = metrics.censoring_weights(time, status, 8, times)
    _, repeated = metrics.censoring_weights(time.repeat(times), status.repeat(times), 8)
    assert (weight / times).repeat(times) == pytest.approx(repeated)


def test_follow_up_cut_at_the_horizon_needs_no_weights():
    label, weight = metrics.censoring_weights([2, 5, 5, 5], [1, 0, 0, 0], 5)
    assert (label.tolist(), weight.tolist()) == ([1, 0, 0, 0], [1, 1, 1, 1])


def test_incidence_is_unknown_beyond_the_follow_up():
    curve = metrics.cumulative_incidence([1, 2, 3, 4], [1, 2, 0, 0], [0, 2, 4, 5])
    assert curve["event"].tolist() == pytest.approx([0, 0.25, 0.25, np.nan], nan_ok=True)
    assert curve["at_risk"].tolist() == [4, 3, 1, 0]
    assert metrics.cumulative_incidence([1, 2], [1, 2], [5])["event"][0] == 0.5


@pytest.mark.parametrize("seed", range(3))
def test_the_influence_is_the_derivative_of_the_risk_by_each_weight(follow_up, seed):
    time, status, sampling = follow_up(40, seed)

    def risk(weight):
        return metrics.cumulative_incidence(time, status, 7.5, weight)["event"][0]

    found, influence = metrics.incidence_influence(time, status, 7.5, sampling)
    assert found == pytest.approx(risk(sampling))
    nudged = [(risk(sampling * (1 + 1e-6 * one)) - found) / 1e-6 for one in np.eye(40)]
    assert influence == pytest.approx(nudged, abs=1e-6)


def test_the_variance_is_greenwoods_in_freireichs_trial():
    # The 6-MP arm, whose survival and standard error at 13 weeks are 0.690 and 0.107.
    relapses, losses = [6, 6, 6, 7, 10, 13, 16, 22, 23], [6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35]
    risk, influence = metrics.incidence_influence(relapses + losses, [1] * 9 + [0] * 12, 13)
    free = 18 / 21 * 16 / 17 * 14 / 15 * 11 / 12
    greenwood = free**2 * (3 / (21 * 18) + 1 / (17 * 16) + 1 / (15 * 14) + 1 / (12 * 11))
    assert (1 - risk, influence @ influence) == pytest.approx((free, greenwood))
    assert (1 - risk, np.linalg.norm(influence)) == pytest.approx((0.690, 0.107), abs=5e-4)
