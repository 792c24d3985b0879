"""The closed test for updating a model (Vergouwe et al. 2017): leave it, shift it, stretch it or refit it.

The largest model is compared with each simpler one in turn, and the first that is not rejected is taken. So
a correct model is changed in at most 5% of cohorts. The simpler models all lie within the largest.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import eigh, null_space, orth
from scipy.special import chdtrc, expit

from riskcore.analysis.evidence.answers import METHODS
from riskcore.models.regression.likelihoods import Binomial
from riskcore.models.regression.solver import unpenalised


class RefittedOdds(NamedTuple):
    """A Cox refit's log-odds at one horizon, and their independent errors by rows."""

    odds: np.ndarray
    deviations: np.ndarray


def closed_test(
    label: np.ndarray,
    weight: np.ndarray,
    patient: np.ndarray,
    odds: np.ndarray,
    terms: np.ndarray | None,
    refit: RefittedOdds | None = None,
) -> pd.DataFrame:
    """A row for each `simpler` model: the `largest`, and the `chi_square`, `df` and `p` against it.

    `odds` are the model's log-odds, and `terms` the columns whose coefficients a refit would free, if any.
    Independent patients of equal weight get the likelihood ratio. That does not hold under censoring weights,
    sampling weights or repeated rows, so there the test is Wald's, with a `robust` (sandwich) variance.

    A Cox model is refitted to the whole follow-up, and not to one horizon. Where hazards are not
    proportional, a horizon calls for effects that no such `refit` would give. So a simpler model is rejected
    only as far as the refit departs from it too.
    """
    known, every = weight > 0, odds
    label, weight, patient, odds = label[known], weight[known], patient[known], odds[known]
    z = _axes(odds, None if terms is None else terms[known])
    likelihood, size = Binomial(label, weight / weight.min(), odds), z.shape[1]
    robust = bool(np.ptp(weight)) or len(np.unique(patient)) < len(patient)

    def best(k: int) -> np.ndarray:
        return unpenalised(likelihood, z[:, :k], np.empty((0, k)))[0] if k else np.zeros(0)

    fitted, freed = best(size), range(min(size, 3))
    if robust:
        found = _wald(fitted, _sandwich(likelihood, z, z @ fitted, patient), freed)
    else:
        simpler = [z[:, :k] @ best(k) for k in freed]
        found = [2 * max(likelihood.value(z @ fitted) - likelihood.value(each), 0) for each in simpler]
    if refit:
        spread = np.sqrt(expit(odds) * expit(-odds))[:, None]
        moves = np.column_stack([refit.odds - every, refit.deviations.T])[known]
        change, *errors = np.linalg.lstsq(z * spread, moves * spread)[0].T
        found = np.fmin(found, _wald(change, np.transpose(errors) @ errors, freed)).tolist()
    df = size - np.array(freed)
    columns = {"simpler": METHODS[: len(df)], "largest": METHODS[len(df)], "chi_square": found, "df": df}
    return pd.DataFrame(columns | {"p": chdtrc(df, found), "robust": robust})


def _wald(change: np.ndarray, covariance: np.ndarray, freed: range) -> list[float]:
    """For each simpler model, the chi-square of that part of the `change` which it cannot make."""
    ridged = covariance + 1e-12 * np.eye(len(change))
    return [change[k:] @ np.linalg.solve(ridged[k:, k:], change[k:]) for k in freed]


def _axes(odds: np.ndarray, terms: np.ndarray | None) -> np.ndarray:
    """A column for the intercept, one for the slope, and then the other ways in which the terms can move.

    A logistic equation's log-odds are a sum of its terms, so these span just what its terms do. A Cox
    equation's are a curve in that sum, and take its place. Risks that are all equal have no slope.
    """
    level = np.ones((len(odds), 1))
    if np.ptp(odds) < 1e-9:
        return level
    line = _standardised(odds[:, None])
    if terms is None or not (span := spanning(terms)).size:
        return np.hstack([level, line])
    return np.hstack([level, line, span @ null_space(line.T @ span) * np.sqrt(len(odds))])


def spanning(terms: np.ndarray) -> np.ndarray:
    """Orthonormal columns for all the ways in which these patients' terms differ."""
    varied = terms[:, np.ptp(terms, axis=0) > 0]
    return orth(_standardised(varied), 1e-7) if varied.size else varied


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
