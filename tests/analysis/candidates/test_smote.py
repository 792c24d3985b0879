import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

from riskcore.analysis.candidates.smote import recipe, synthetic_rows


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_categories", [0, 3, 6])
def test_the_rows_are_imbalanced_learns(n_categories, seed):
    random, categorical = np.random.default_rng(seed), np.arange(6) < n_categories
    values = np.where(categorical, random.integers(4, size=(200, 6)), random.normal(size=(200, 6)))
    is_rare = np.arange(200) < 40
    sampler = {0: SMOTE(), 3: SMOTENC([0, 1, 2]), 6: SMOTEN()}[n_categories].set_params(random_state=seed)
    expected = sampler.fit_resample(values, is_rare.astype(int))[0][200:]
    found = synthetic_rows(values, categorical, recipe(values, categorical, is_rare, seed))
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_recipe_does_not_grow_with_the_numbers():
    def size(width):
        values = np.random.default_rng(0).normal(size=(100, width))
        return sum(a.nbytes for a in recipe(values, np.zeros(width, bool), np.arange(100) < 10, 0).values())

    assert size(2000) == size(2)


def test_a_level_with_a_high_code_is_kept():
    values = np.column_stack([np.arange(30.0), np.full(30, 70_000)])
    categorical = np.array([False, True])
    new = synthetic_rows(values, categorical, recipe(values, categorical, np.arange(30) < 8, 0))
    assert new[:, 1].tolist() == [70_000] * 14
