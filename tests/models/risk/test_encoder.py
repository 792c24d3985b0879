import numpy as np
import pytest

from riskcore.models.risk.encoder import Encoder
from riskcore.models.risk.ensemble import views


@pytest.fixture(scope="module")
def encoder():
    """A number, its double with noise, a rare dose, and a category of three levels."""
    random = np.random.default_rng(0)
    first = random.normal(50, 10, 3000)
    rare = (random.random(3000) < 0.05) * random.uniform(100, 200, 3000)
    values = np.column_stack(
        [first, 2 * first + random.normal(0, 4, 3000), rare, random.integers(3, size=3000)]
    )
    values[random.random(values.shape) < 0.1] = np.nan
    return Encoder.fit(values, np.array([0, 0, 0, 3]), yes_no=[2])


def test_a_gap_takes_its_conditional_mean_not_the_median(encoder):
    filled = encoder.fill(np.array([[70, np.nan, 0, 1]]))[0]
    assert filled[1] == pytest.approx(140, abs=1.5)
    assert filled[[0, 2, 3, 4, 5]].tolist() == [70, 0, 0, 1, 0]


def test_draws_have_the_conditional_spread_and_keep_a_rare_dose_rare(encoder):
    draws = encoder.draw(np.array([50, np.nan, np.nan, 1]), 4000)
    assert draws[:, 1].std() == pytest.approx(4, rel=0.25)
    assert (draws[:, 2] > 50).mean() < 0.1
    assert (draws[:, 0] == 50).all()


def test_surprise_finds_a_pair_that_is_ordinary_apart_but_not_together(encoder):
    usual, odd, alone = encoder.surprise(np.array([[65, 130, 0, 0], [65, 75, 0, 0], [65, np.nan, 0, 0]]))[
        :, 0
    ]
    assert usual < 1 < alone < 2 < 8 < odd


def test_the_linear_member_takes_a_dose_as_yes_no_with_interactions_and_trees_take_neither(encoder):
    x = encoder.fill(np.array([[40.0, 80, 150, 2]]))
    linear, trees = views(encoder, x, np.array([[0, 2]]))
    assert linear.x.tolist() == [[40, 80, 0, 0, 1, 1, 40]]
    assert trees.x.tolist() == [[40, 80, 150, 0, 0, 1]]


def test_sampling_weights_give_the_populations_mean():
    values, sampling = np.array([[0.0]] * 50 + [[1.0]] * 50), np.repeat([9.0, 1.0], 50)
    assert Encoder.fit(values, np.array([0]), sampling=sampling).fill(np.array([[np.nan]])) == pytest.approx(
        0.1
    )


def test_wide_and_narrow_gaps_together_give_the_textbook_conditional_normal():
    random = np.random.default_rng(1)
    values = random.normal(size=(300, 6)) + random.normal(size=(300, 1))
    values[:, 4:] = np.digitize(values[:, 4:], np.linspace(-2, 2, 14))
    encoder = Encoder.fit(values, np.array([0, 0, 0, 0, 15, 15]))
    rows = np.where(random.random((60, 6)) < 0.35, np.nan, values[:60])
    filled, surprise = encoder.fill_with_surprise(rows)
    assert filled == pytest.approx(encoder.fill(rows))
    for x, found, surprised in zip(encoder.encode(rows), filled, surprise, strict=True):
        known = ~np.isnan(x)
        z, inverse = (
            ((x - encoder.mean) / encoder.scale)[known],
            np.linalg.inv(encoder.covariance[known][:, known]),
        )
        expected = encoder.mean + encoder.scale * (encoder.covariance[:, known] @ inverse @ z)
        assert found == pytest.approx(np.clip(expected, encoder.low, encoder.high), abs=1e-8)
        assert surprised[known] == pytest.approx(np.abs(inverse @ z) / np.sqrt(np.diag(inverse)), abs=1e-8)
