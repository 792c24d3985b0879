"""The plain regressions that a study keeps beside its model, from which any ratio follows without patients.

`Table.EFFECTS` has a row for each pair of terms of each fit, and `Table.EFFECT_TESTS` one for each predictor
and each product in it. The fits are of each predictor alone and, for a plain study, of all together and of
all in the complete cases.
"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.special import stdtr

from riskcore.analysis.study import StudyData, Table
from riskcore.data.cohort import Column
from riskcore.models.risk.equation import Cause
from riskcore.models.risk.terms import Scale

Fit = Literal["alone", "together", "complete_cases"]
FITS: tuple[Fit, ...] = get_args(Fit)


@dataclass(frozen=True)
class Estimates:
    """One regression's intercept and terms. A term that has no finite estimate is NaN."""

    coefficients: np.ndarray
    covariance: np.ndarray
    #: Each term's degrees of freedom, which are infinite unless gaps were imputed.
    freedom: np.ndarray

    @classmethod
    def of(cls, cause: Cause) -> "Estimates":
        return cls(cause.coefficients, cause.root @ cause.root.T, np.full(len(cause.coefficients), np.inf))

    def as_table(self) -> pd.DataFrame:
        term, other = np.indices(self.covariance.shape).reshape(2, -1)
        own = {"coefficient": self.coefficients[term], "freedom": self.freedom[term]}
        return pd.DataFrame({"term": term, "other": other, "covariance": self.covariance.ravel(), **own})

    def contrasts(self, weights: np.ndarray) -> np.ndarray:
        """For rows of `weights` on the terms: their estimates, standard errors and degrees of freedom.

        A sum of several terms takes the fewest degrees of any.
        """
        used = np.abs(weights) > 1e-12
        variance = np.vecdot(weights @ np.nan_to_num(self.covariance), weights).clip(0)
        freedom = np.where(used, self.freedom, np.inf).min(axis=1)
        found = np.array([weights @ np.nan_to_num(self.coefficients), np.sqrt(variance), freedom])
        return np.where((used & np.isnan(self.coefficients)).any(axis=1), np.nan, found)


def p_values(estimate: np.ndarray, error: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Two-sided, by Wald's test."""
    return 2 * stdtr(freedom, -np.abs(estimate) / np.maximum(error, 1e-300))


def alone_terms(column: Column, scale: Scale, values: np.ndarray) -> np.ndarray:
    """Rows by terms, without the intercept, of one predictor's coded `values` in a regression of its own."""
    if column.levels:
        return (values[:, None] == np.arange(1, len(column.levels))).astype(float)
    return scale.basis(values)


def kept_estimates(study: StudyData, cause: int = 0) -> dict[tuple[str, str], Estimates]:
    """By fit and, for one alone, by predictor. A plain model that kept none still has its own."""
    found, equation = {}, study.model.equation
    if equation and equation.plain and equation.covaries and not study.model.metadata.published:
        found["together", ""] = Estimates.of(equation.causes[cause])
    if (table := study.tables.get(Table.EFFECTS)) is not None:
        for (fit, column), rows in table[table["cause"] == cause].groupby(["fit", "column"]):
            own = rows[rows["other"] == 0]
            found[str(fit), str(column)] = Estimates(
                own["coefficient"].to_numpy(),
                rows["covariance"].to_numpy().reshape(len(own), -1),
                own["freedom"].to_numpy(),
            )
    return found


def kept_tests(study: StudyData, cause: int = 0) -> pd.DataFrame:
    """For each `fit`, `column` and, in a product, `partner`: its `p`, by which `test`, or `withheld`."""
    columns = ["fit", "cause", "column", "partner", "test", "p", "withheld"]
    table = study.tables.get(Table.EFFECT_TESTS, pd.DataFrame(columns=columns))
    return table[table["cause"] == cause]
