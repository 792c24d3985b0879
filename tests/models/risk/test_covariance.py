import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf

from riskcore.models.risk.covariance import FACTORS, Factored, Full
from riskcore.models.risk.encoder import Encoder


def wide_rows(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, 8))[:, np.arange(columns) % 8] + 0.5 * random.normal(
        size=(rows, columns)
    )


@pytest.fixture(scope="module")
def both():
    factored = Factored.fit(wide_rows(30, 45), 0.0)
    return factored, Full(factored.loadings.T @ factored.loadings + np.diag(factored.own))


def test_the_shrinkage_is_scikit_learns():
    z = wide_rows(60, 20)
    z = (z - z.mean(axis=0)) / z.std(axis=0)
    assert Full.fit(z, 0.0).matrix == pytest.approx(ledoit_wolf(z, assume_centered=True)[0])


def test_factors_answer_as_the_matrix_that_they_stand_for(both):
    factored, full = both
    z = wide_rows(12, 45, seed=1)
    gaps = np.random.default_rng(2).random(z.shape) < np.linspace(0, 0.95, 12)[:, None]
    (filled, certainty), (wanted, sure) = (
        each.filled_with_certainty(np.where(gaps, np.nan, z)) for each in both
    )
    assert filled == pytest.approx(wanted)
    assert certainty[~gaps] == pytest.approx(sure[~gaps])
    assert factored.precision == pytest.approx(full.precision)
    unknown, known = np.array([3, 11, 40]), np.array([0, 19])
    assert factored.columns(known) == pytest.approx(full.columns(known))
    for found, expected in zip(*(each.regression(unknown, known) for each in both), strict=True):
        assert found == pytest.approx(expected)
    (drawn, variances), (other, expected) = (each.noise(unknown, 20_000, 0) for each in both)
    assert variances == pytest.approx(expected)
    assert np.cov(drawn.T) == pytest.approx(np.cov(other.T), abs=0.03)


def test_a_wide_table_keeps_a_small_model_that_still_fills_gaps():
    values = wide_rows(160, 600)
    gaps = np.random.default_rng(1).random(values.shape) < 0.1
    seen = np.where(gaps, np.nan, values)
    encoder = Encoder.from_arrays(Encoder.fit(seen[:120], np.zeros(600, int)).to_arrays())
    assert max(array.size for array in encoder.to_arrays().values()) == FACTORS * 600
    assert (encoder.fill(seen) - encoder.encode(values))[120:][
        gaps[120:]
    ].std() < 0.56  # the best that can be is 0.5
