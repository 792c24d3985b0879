"""Random-effects meta-analysis: one figure from several hospitals, whose true figures may differ.

The variance between them is by restricted maximum likelihood (REML), and the interval is Hartung and Knapp's
(2001), never narrower than with known variances. The true figures are taken to be normal on their scale.

With few hospitals that variance is barely known, and the usual prediction interval, which takes its estimate
as right, is too narrow. So this one is the posterior predictive interval of the normal hierarchical model
with flat priors on the mean and the standard deviation (Gelman et al., Bayesian Data Analysis, chapter 5).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, softmax, stdtrit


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
    """The random-effects mean of two or more independent estimates, and the range for a new one."""
    values, variances = np.asarray(values, dtype=float), np.asarray(variances, dtype=float)
    between, number = _between(values, variances), len(values)
    weight = 1 / (variances + between)
    mean = float(np.average(values, weights=weight))
    variance = max(weight @ (values - mean) ** 2 / (number - 1), 1) / weight.sum()
    reach = float(stdtrit(number - 1, 0.975) * np.sqrt(variance))
    further = _prediction(values, variances) if number > 2 else (np.nan, np.nan)
    return Pooled(mean, mean - reach, mean + reach, *further, between)


def _given(spreads: np.ndarray, values: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each standard deviation between hospitals: the mean, its variance, and REML's log-likelihood."""
    weight = 1 / (variances + spreads[:, None] ** 2)
    total = weight.sum(axis=1)
    mean = weight @ values / total
    fit = (np.log(weight) - weight * (values - mean[:, None]) ** 2).sum(axis=1) - np.log(total)
    return mean, 1 / total, fit / 2


def _between(values: np.ndarray, variances: np.ndarray) -> float:
    """The likelihood may have two peaks, so it is searched on grids that close in on the best."""
    low, high = 0.0, float(np.ptp(values))
    for _ in range(4):
        spreads = np.linspace(low, high, 201)
        best = int(np.argmax(_given(spreads, values, variances)[2]))
        low, high = spreads[max(best - 1, 0)], spreads[min(best + 1, 200)]
    return float(spreads[best] ** 2)


def _prediction(values: np.ndarray, variances: np.ndarray) -> tuple[float, float]:
    """A mixture of normals, over a grid of tangents that reaches far into the tails."""
    angles = (np.arange(400) + 0.5) / 400 * np.pi / 2
    spreads = np.sqrt(values.var() + variances.min()) * np.tan(angles)
    mean, variance, fit = _given(spreads, values, variances)
    share = softmax(fit - 2 * np.log(np.cos(angles)))
    grid = share @ mean + np.concatenate([-spreads[::-1], spreads])
    below = ndtr((grid[:, None] - mean) / np.sqrt(variance + spreads**2)) @ share
    low, high = np.interp([0.025, 0.975], below, grid)
    return float(low), float(high)
