"""An equation's coefficients: by maximum likelihood, or averaged over priors by their Laplace evidence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cho_solve, cholesky
from scipy.special import softmax

from riskcore.learners.constrained import constrained_solve
from riskcore.regression.design import Design
from riskcore.regression.likelihoods import Likelihood

#: Straight terms have a normal prior with SD s / sqrt(their count), and curved terms r times that.
S, R = np.geomspace(0.15, 3, 9), (0.05, 0.25, 0.6)
#: The median of s, and the SD of its logarithm.
S_MEDIAN, S_SPREAD = 0.8, 0.7
#: A fit this far below the best in log evidence has no say, so no larger s is tried.
NEGLIGIBLE = 7
#: Too slight a ridge to move any estimate, which keeps one that does not exist from becoming infinite.
NO_PRIOR = 1e-7


@dataclass(frozen=True)
class Solution:
    """Of the columns of `Design.z`."""

    coefficients: np.ndarray
    #: None unless `errors` were asked for.
    covariance: np.ndarray | None


class _Point(NamedTuple):
    coefficients: np.ndarray
    value: float
    score: np.ndarray
    information: np.ndarray


def _point(likelihood: Likelihood, z: np.ndarray, coefficients: np.ndarray) -> _Point:
    linear = z @ coefficients
    return _Point(coefficients, likelihood.value(linear), *likelihood.derivatives(z, linear))


def _newton(
    likelihood: Likelihood,
    z: np.ndarray,
    precision: np.ndarray,
    constraints: np.ndarray,
    point: _Point,
    tolerance: float,
) -> tuple[np.ndarray, float, np.ndarray, _Point]:
    """The mode, its penalised log-likelihood, the Cholesky factor of its information, and the last point."""

    def penalised(coefficients: np.ndarray) -> float:
        return likelihood.value(z @ coefficients) - precision @ coefficients**2 / 2

    for _ in range(100):
        now = point.coefficients
        lower = cholesky(point.information + np.diag(precision), lower=True, check_finite=False)
        step = constrained_solve(lower, point.score + point.information @ now, constraints) - now
        before = point.value - precision @ now**2 / 2
        while (reached := penalised(now + step)) < before - 1e-9:
            step = step / 2
        if reached - before < tolerance:
            break
        point = _point(likelihood, z, now + step)
    return now + step, reached, lower, point


def _inverse(lower: np.ndarray) -> np.ndarray:
    return cho_solve((lower, True), np.eye(len(lower)), check_finite=False)


def maximum_likelihood(likelihood: Likelihood, design: Design, errors: bool) -> Solution:
    z = design.z
    start = _point(likelihood, z, np.zeros(z.shape[1]))
    mode, _, lower, _ = _newton(
        likelihood, z, np.full(z.shape[1], NO_PRIOR), design.constraints, start, 1e-12
    )
    return Solution(mode, _inverse(lower) if errors else None)


def _rotation(design: Design) -> tuple[np.ndarray | None, np.ndarray]:
    """Where terms outnumber rows, axes that span all that the rows can tell, and which of them are curved.

    The prior of straight terms, and that of curved ones, is the same in every direction, so nothing is lost.
    """
    free = ~design.constraints.any(axis=0) & (np.arange(len(design.curved)) > 0)
    wide = [own for own in (free & design.curved, free & ~design.curved) if own.sum() > len(design.z)]
    if not wide:
        return None, design.curved
    kept = ~np.any(wide, axis=0)
    blocks = [np.eye(kept.sum()), *(np.linalg.qr(design.z[:, own].T)[0] for own in wide)]
    order = np.concatenate([np.flatnonzero(own) for own in (kept, *wide)])
    curved = [design.curved[kept], *(design.curved[own][: len(design.z)] for own in wide)]
    return block_diag(*blocks)[np.argsort(order)], np.concatenate(curved)


def averaged_by_evidence(likelihood: Likelihood, design: Design, errors: bool) -> Solution:
    """Bayesian model averaging over the prior's scales (MacKay 1992), which needs no inner folds.

    The covariance is that of the mixture, so it includes the doubt about how much to shrink.
    """
    axes, curved = _rotation(design)
    z, constraints = (
        (design.z, design.constraints) if axes is None else (design.z @ axes, design.constraints @ axes)
    )
    straight = max(np.count_nonzero(design.z[:, 1:].any(axis=0) & ~design.curved[1:]), 1)
    modes, factors, evidence, variances = [], [], [], []
    start = _point(likelihood, z, np.zeros(z.shape[1]))
    for r in R if curved.any() else R[:1]:
        point, best = start, -np.inf
        for s in S:
            variance = np.array([1, r**2]) * s**2 / straight
            precision = np.append(NO_PRIOR, 1 / variance[curved[1:].astype(int)])
            mode, value, lower, point = _newton(likelihood, z, precision, constraints, point, 0.02)
            start = point if s == S[0] else start
            volume = np.log(precision).sum() / 2 - np.log(np.diag(lower)).sum()
            evidence.append(value + volume - (np.log(s / S_MEDIAN) / S_SPREAD) ** 2 / 2)
            modes.append(mode)
            factors.append(lower)
            variances.append(variance)
            if evidence[-1] < (best := max(best, evidence[-1])) - NEGLIGIBLE:
                break
    share = softmax(evidence)
    mean = share @ np.array(modes)
    coefficients = mean if axes is None else axes @ mean
    if not errors:
        return Solution(coefficients, None)
    covariance = np.zeros((len(mean), len(mean)))
    for i in np.flatnonzero(share > 1e-6):
        covariance += share[i] * (_inverse(factors[i]) + np.outer(modes[i] - mean, modes[i] - mean))
    if axes is not None:
        prior = share @ np.array(variances)  # which is all that is known off the axes
        learnt = covariance - np.diag(prior[curved.astype(int)])
        covariance = axes @ learnt @ axes.T + np.diag(prior[design.curved.astype(int)])
    return Solution(coefficients, covariance)
