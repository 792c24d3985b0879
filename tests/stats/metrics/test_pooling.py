import numpy as np
import pytest
from scipy.special import stdtrit

from riskcore.stats.metrics.pooling import random_effects

#: The 13 trials of the BCG vaccine (Colditz et al. 1994): cases and others if vaccinated, then if not.
BCG = np.array(
    [
        [4, 6, 3, 62, 33, 180, 8, 505, 29, 17, 186, 5, 27],
        [119, 300, 228, 13536, 5036, 1361, 2537, 87886, 7470, 1699, 50448, 2493, 16886],
        [11, 29, 11, 248, 47, 372, 10, 499, 45, 65, 141, 3, 29],
        [128, 274, 209, 12619, 5761, 1079, 619, 87892, 7232, 1600, 27197, 2338, 17825],
    ]
)


def test_the_bcg_trials_pool_as_in_metafor():
    a, b, c, d = BCG
    found = random_effects(np.log(a / (a + b) / (c / (c + d))), 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d))
    # rma(measure="RR", ai=tpos, bi=tneg, ci=cpos, di=cneg, data=dat.bcg, test="knha")
    assert (*found[:3], found.between) == pytest.approx((-0.7145, -1.1084, -0.3206, 0.3132), abs=1e-4)


@pytest.mark.parametrize("number", [3, 5, 40])
def test_the_range_for_exact_figures_is_students(number):
    values = np.random.default_rng(number).normal(size=number)
    reach = stdtrit(number - 2, 0.975) * np.sqrt(values.var() * (number + 1) / (number - 2))
    found = random_effects(values, np.full(number, 1e-8))
    assert found[3:5] == pytest.approx((values.mean() - reach, values.mean() + reach), rel=0.01)


def test_two_that_agree_have_an_interval_and_no_range():
    found = random_effects([0.2, 0.2], [0.01, 0.01])
    assert found.low < 0.1 < 0.3 < found.high
    assert np.isnan(found.new_low)
