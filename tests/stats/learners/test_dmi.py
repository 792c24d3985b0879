import numpy as np
import pytest

from benchmarks.imputation import errors
from riskcore.models.risk.encoder import Encoder
from riskcore.stats.learners.dmi import DMI
from riskcore.stats.learners.normal import expect, fit_normal

KINDS = np.array([True, False, False, True])


def patients(n=600, seed=0):
    """A group; a number; a second whose slope on the first reverses by group; and a category of the first."""
    random = np.random.default_rng(seed)
    group, first = random.integers(2, size=n), random.normal(size=n)
    second = 8 * group + (2 * group - 1) * first + 0.1 * random.normal(size=n)
    truth = np.column_stack([group, first, second, np.where(first > 0, 7, 3)])
    return truth, np.where((random.random(truth.shape) < 0.1) & [False, False, True, True], np.nan, truth)


def test_gaps_are_filled_from_similar_patients_and_known_cells_are_kept():
    imputer = DMI(KINDS).fit(patients()[1])
    truth, values = patients(seed=1)
    filled, gaps = imputer.transform(values), np.isnan(values)
    np.testing.assert_array_equal(filled[~gaps], truth[~gaps])
    assert np.abs(filled - truth)[gaps[:, 2], 2].mean() < 0.25  # one regression for all would miss by 0.8
    assert set(filled[:, 3]) == {3, 7}
    assert (filled == truth)[gaps[:, 3], 3].mean() > 0.9


def test_a_row_is_filled_alike_alone_or_among_others_and_whichever_columns_are_modelled():
    _, values = patients()
    together = DMI(KINDS).fit_transform(values)
    some = DMI(KINDS, np.isnan(values).any(axis=0)).fit(values)
    np.testing.assert_array_equal(np.vstack([some.transform([row]) for row in values[:60]]), together[:60])


def test_a_weight_is_so_many_copies():
    _, values = patients()
    copies = np.random.default_rng(0).integers(4, size=len(values))
    weighted = DMI(KINDS).fit(values, sample_weight=copies).transform(values)
    np.testing.assert_allclose(weighted, DMI(KINDS).fit(values.repeat(copies, axis=0)).transform(values))


def test_empty_constant_repeated_and_many_levelled_columns_and_empty_rows():
    number = np.linspace(1, 2, 400)
    values = np.column_stack(
        [np.full(400, np.nan), np.full(400, 0.1), number, number, np.arange(400) // 2 + 5]
    )
    values[0], values[9, 2] = np.nan, np.nan
    imputer = DMI(np.arange(5) == 4).fit(values)
    filled = imputer.transform(values)
    assert filled[0, :2].tolist() == [0, 0.1]
    assert filled[0, 2] == pytest.approx(1.5, abs=0.01)
    assert filled[0, 4] in values[:, 4]
    assert filled[9, 2] == pytest.approx(number[9], abs=0.02)
    assert imputer.transform([[1, 1, np.nan, 1e6, 999]])[0, 2] == 2


def test_em_recovers_a_normal_from_gaps_that_depend_on_what_is_known():
    covariance = np.array([[1, 0.8], [0.8, 1]])
    cells = np.random.default_rng(0).multivariate_normal([0, 0], covariance, 5000)
    cells[cells[:, 0] > 0.7, 1] = np.nan  # the known cells' mean is -0.33
    mean, found = fit_normal(cells, np.ones(5000), np.zeros(2), np.eye(2), 1.0)
    np.testing.assert_allclose(mean, 0, atol=0.06)
    np.testing.assert_allclose(found, covariance, atol=0.1)
    filled, doubt = expect(np.array([[2.0, np.nan]]), np.ones(1), np.zeros(2), np.linalg.inv(covariance))
    np.testing.assert_allclose([filled[0, 1], doubt[1, 1]], [1.6, 0.36])


def test_the_compiled_e_step_fills_as_the_risk_models_does():
    values = patients()[1]
    encoder = Encoder.fit(values, np.zeros(4, int))
    cut = np.clip(values, encoder.low, encoder.high)
    z, _ = expect((cut - encoder.mean) / encoder.scale, np.ones(600), np.zeros(4), encoder.precision)
    filled = np.clip(z * encoder.scale + encoder.mean, encoder.low, encoder.high)
    np.testing.assert_allclose(encoder.fill(values), filled, atol=1e-9)


@pytest.mark.parametrize(
    "cohort", ["radiotherapy_osteoradionecrosis", "mi_pulmonary_oedema", "preterm_birth"]
)
def test_hidden_cells_are_recovered_better_than_by_median_and_mode(shared, cohort):
    found = errors(cohort, seed=10)
    for measure in ("numbers: RMSE", "categories: wrong"):
        assert found[measure, "DMI"] < found[measure, "simple"]
