"""Random-effects meta-analysis: one figure from several hospitals, whose true figures may differ.

The variance between them is by restricted maximum likelihood (REML), the interval is Hartung and Knapp's
(2001), never narrower than with known variances, and the prediction interval is that of Higgins et al.
(2009). The true figures are taken to be normal on the scale that they are given in.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


class Pooled(NamedTuple):
    value: float
    low: float
    high: float
    #: Where the true figure of a further hospital should lie, 95 times in 100. NaN with fewer than three.
    new_low: float
    new_high: float
    #: The variance between hospitals, tau squared.
    between: float


def random_effects(values: ArrayLike, variances: ArrayLike) -> Pooled:
    """Of two or more independent estimates."""
    values, variances = np.asarray(values, dtype=float), np.asarray(variances, dtype=float)
    between, number = _between(values, variances), len(values)
    weight = 1 / (variances + between)
    mean = float(np.average(values, weights=weight))
    variance = max(weight @ (values - mean) ** 2 / (number - 1), 1) / weight.sum()
    reach = float(stdtrit(number - 1, 0.975) * np.sqrt(variance))
    further = float(stdtrit(number - 2, 0.975) * np.sqrt(variance + between)) if number > 2 else np.nan
    return Pooled(mean, mean - reach, mean + reach, mean - further, mean + further, between)


def _between(values: np.ndarray, variances: np.ndarray) -> float:
    """The restricted likelihood may have two peaks, so it is searched on grids that close in on the best."""
    low, high = 0.0, float(np.ptp(values))
    for _ in range(4):
        spreads = np.linspace(low, high, 201)
        weight = 1 / (variances + spreads[:, None] ** 2)
        errors = values - (weight @ values / weight.sum(axis=1))[:, None]
        best = int(np.argmax((np.log(weight) - weight * errors**2).sum(axis=1) - np.log(weight.sum(axis=1))))
        low, high = spreads[max(best - 1, 0)], spreads[min(best + 1, 200)]
    return float(spreads[best] ** 2)
