"""Fits to several imputations pooled as one, and the test of whether a group of terms has any effect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from riskcore.models.regression.likelihoods import Likelihood
from riskcore.models.regression.solver import Solution, unpenalised


@dataclass(frozen=True)
class Pooled:
    """Rubin's (1987) rules: the mean of the fits, whose variance is theirs plus that among them."""

    coefficients: np.ndarray
    within: np.ndarray
    #: With the allowance for a finite number of imputations.
    between: np.ndarray
    imputations: int

    @classmethod
    def of(cls, fits: Sequence[Solution]) -> "Pooled":
        coefficients, number = np.array([fit.coefficients for fit in fits]), len(fits)
        within = np.mean([fit.root @ fit.root.T for fit in fits], axis=0)
        between = (1 + 1 / number) * np.cov(coefficients, rowvar=False)
        return cls(coefficients.mean(axis=0), within, between, number)

    @property
    def solution(self) -> Solution:
        """Its root is that of the total alone: the part `between` spans the few patients who have gaps."""
        sizes, axes = np.linalg.eigh(self.within + self.between)
        return Solution(self.coefficients, axes * np.sqrt(sizes.clip(0)) @ axes.T)

    def freedom(self, weights: np.ndarray, complete: float) -> np.ndarray:
        """Barnard and Rubin's (1999) degrees of freedom for each row of `weights` on the coefficients.

        `complete` is what they would be with no gaps.
        """
        within, between = (np.vecdot(weights @ each, weights) for each in (self.within, self.between))
        lost = between / np.maximum(within + between, 1e-300)
        observed = (complete + 1) / (complete + 3) * complete * np.maximum(1 - lost, 1e-9)
        return 1 / (lost**2 / (self.imputations - 1) + 1 / observed)

    def test(self, terms: Sequence[int]) -> float:
        """The p-value of the pooled Wald test D1 (Li, Raghunathan and Rubin 1991)."""
        block, own, size = np.ix_(terms, terms), self.coefficients[terms], len(terms)
        precision, total = np.linalg.pinv(self.within[block]), size * (self.imputations - 1)
        increase = max(np.trace(self.between[block] @ precision) / size, 1e-9)
        freedom = 4 + (total - 4) * (1 + (1 - 2 / total) / increase) ** 2
        return float(fdtrc(size, min(freedom, 1e9), own @ precision @ own / (size * (1 + increase))))


def wald_test(coefficients: np.ndarray, root: np.ndarray) -> float:
    """The p-value for all these coefficients being 0. Their covariance is `root @ root.T`."""
    return float(chdtrc(len(coefficients), coefficients @ np.linalg.pinv(root @ root.T) @ coefficients))


def likelihood_ratio_test(
    likelihood: Likelihood, z: np.ndarray, linear: np.ndarray, terms: Sequence[int]
) -> float:
    """The p-value for leaving these columns out of the fit whose linear predictor is `linear`."""
    fewer = np.delete(z, terms, axis=1)
    without = fewer @ unpenalised(likelihood, fewer, np.zeros((0, fewer.shape[1])))[0]
    gain = max(likelihood.value(linear) - likelihood.value(without), 0)
    return float(chdtrc(max(z[:, terms].any(axis=0).sum(), 1), 2 * gain))
