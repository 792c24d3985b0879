"""Estimates of unknown inputs that cannot turn a direction round.

An unknown input is estimated from the known ones. Left alone, a higher dose could lower the estimate of
another dose, or of age, and the risk would fall although the model obeys its direction.
"""

import numpy as np

from riskcore.models.risk.covariance import Covariance
from riskcore.stats.learners.constrained import constrained_solve


def obeying(
    z: np.ndarray, gaps: np.ndarray, normal: Covariance, direction: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """Standardised rows `z`, whose `gaps` hold conditional means, with those regressions constrained.

    A column with a direction follows the known ones with a direction only so that their effects agree. Any
    other column ignores them, unless it is `free`: taking a linked dose for an average one would reassure
    falsely.
    """
    z, pull = z.copy(), normal.pull(z)
    patterns, pattern_of = np.unique(gaps, axis=0, return_inverse=True)
    for i, pattern in enumerate(patterns):
        unknown, known = np.flatnonzero(pattern), np.flatnonzero(~pattern & (direction != 0))
        if not (unknown.size and known.size):
            continue
        slopes, spread = normal.regression(unknown, known)
        lower, allowed = np.linalg.cholesky(spread), slopes * free[unknown, None]
        for k in np.flatnonzero(direction[unknown]):
            signs = np.diag(direction[unknown[k]] * direction[known])
            allowed[k] = constrained_solve(lower, spread @ slopes[k], signs)
        rows = np.flatnonzero(pattern_of == i)
        z[np.ix_(rows, unknown)] += pull[np.ix_(rows, known)] @ spread @ (allowed - slopes).T
    return z
