"""The closed test for updating a model (Vergouwe et al. 2017): leave it, shift it, stretch it or refit it.

The largest model is compared with each simpler one in turn, and the first that is not rejected is taken. So
a correct model is changed in at most `LEVEL` of cohorts. The simpler models all lie within the largest.
"""

from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.linalg import eigh, null_space, orth
from scipy.special import chdtrc

from riskcore.models.regression.likelihoods import Binomial
from riskcore.models.regression.solver import unpenalised

Method = Literal["none", "intercept", "slope", "refit"]
#: From the simplest. Each of the first three frees as many coefficients as its position.
METHODS: tuple[Method, ...] = get_args(Method)
LEVEL = 0.05


def closed_test(
    label: np.ndarray, weight: np.ndarray, patient: np.ndarray, odds: np.ndarray, terms: np.ndarray | None
) -> pd.DataFrame:
    """A row for each `simpler` model: the `largest`, and the `chi_square`, `df` and `p` against it.

    `odds` are the model's log-odds, and `terms` the columns whose coefficients a refit would free, if any.
    Independent patients of equal weight get the likelihood ratio. That does not hold under censoring weights,
    sampling weights or repeated rows, so there the test is Wald's, with a `robust` (sandwich) variance.
    """
    known = weight > 0
    label, weight, patient, odds = label[known], weight[known], patient[known], odds[known]
    z = _axes(odds, None if terms is None else terms[known])
    likelihood, size = Binomial(label, weight / weight.min(), odds), z.shape[1]
    robust = bool(np.ptp(weight)) or len(np.unique(patient)) < len(patient)

    def best(k: int) -> np.ndarray:
        return unpenalised(likelihood, z[:, :k], np.empty((0, k)))[0] if k else np.zeros(0)

    fitted, freed = best(size), range(min(size, 3))
    if robust:
        covariance = _sandwich(likelihood, z, z @ fitted, patient)
        found = [fitted[k:] @ np.linalg.solve(covariance[k:, k:], fitted[k:]) for k in freed]
    else:
        simpler = [z[:, :k] @ best(k) for k in freed]
        found = [2 * max(likelihood.value(z @ fitted) - likelihood.value(each), 0) for each in simpler]
    df = size - np.array(freed)
    columns = {"simpler": METHODS[: len(df)], "largest": METHODS[len(df)], "chi_square": found, "df": df}
    return pd.DataFrame(columns | {"p": chdtrc(df, found), "robust": robust})


def p_values(tests: pd.DataFrame) -> dict[Method, float]:
    """By simpler model. Where it was tested at several horizons, the smallest, with Bonferroni's factor."""
    by_model = tests.groupby("simpler", sort=False)["p"]
    return (by_model.min() * by_model.size()).clip(upper=1).to_dict()


def advised(tests: pd.DataFrame) -> Method:
    found = p_values(tests)
    return next(method for method in METHODS if found.get(method, 1) >= LEVEL)


def _axes(odds: np.ndarray, terms: np.ndarray | None) -> np.ndarray:
    """A column for the intercept, one for the slope, and then the other ways in which the terms can move.

    A logistic equation's log-odds are a sum of its terms, so these span just what its terms do. A Cox
    equation's are a curve in that sum, and take its place. Risks that are all equal have no slope.
    """
    level = np.ones((len(odds), 1))
    if np.ptp(odds) < 1e-9:
        return level
    line = _standardised(odds[:, None])
    if terms is None or not np.ptp(terms, axis=0).any():
        return np.hstack([level, line])
    span = orth(_standardised(terms[:, np.ptp(terms, axis=0) > 0]), 1e-7)
    return np.hstack([level, line, span @ null_space(line.T @ span) * np.sqrt(len(odds))])


def _standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


def _sandwich(likelihood: Binomial, z: np.ndarray, linear: np.ndarray, patient: np.ndarray) -> np.ndarray:
    """Huber's covariance, but in no direction below that of unweighted patients.

    Without that floor a small group with no event would seem to have a risk that is known to be zero.
    """
    information = likelihood.information(z, linear) + 1e-8 * np.eye(z.shape[1])
    scores = pd.DataFrame(likelihood.residuals(z, linear)).groupby(patient).sum().to_numpy()
    design_effects, directions = eigh(scores.T @ scores, information)
    return directions * np.maximum(design_effects, 1) @ directions.T
