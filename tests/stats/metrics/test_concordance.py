import numpy as np
import pytest

from riskcore.stats.metrics.concordance import concordance


@pytest.mark.parametrize("seed", range(5))
def test_it_equals_a_count_of_all_pairs(seed):
    random = np.random.default_rng(seed)
    time, status, score = random.integers([[8], [3], [6]], size=(3, 70))
    weight = random.uniform(0.5, 2, 70)
    outlasts = (time > time[:, None]) | ((time == time[:, None]) & (status == 0)) | (status == 2)
    pairs = (status == 1)[:, None] * outlasts * np.outer(weight, weight)
    right = (np.sign(score[:, None] - score) + 1) / 2
    assert concordance(time, status, score, weight).value == pytest.approx(
        (pairs * right).sum() / pairs.sum()
    )


def test_its_interval_is_as_wide_as_its_spread_over_samples():
    random, found = np.random.default_rng(0), []
    for _ in range(200):
        score = random.normal(size=200)
        times = np.array([random.uniform(0, 3, 200), random.exponential(np.exp(-score))])
        found.append(concordance(times.min(axis=0), times.argmin(axis=0), score)[:3])
    value, low, high = np.transpose(found)
    assert (high - low).mean() / 3.92 == pytest.approx(value.std(), rel=0.15)


def test_without_an_event_there_is_none():
    assert np.isnan(concordance([1, 2], [0, 2], [0.1, 0.2]).value)
