"""How the standardised predictors hang together: a full covariance matrix, or factors for a wide table.

Both answer the same questions about a multivariate normal with mean 0, in whose rows NaN is unknown.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from riskcore.models.risk.conditional import conditioned

#: A table is wide from so many columns, if it has fewer rows. It then keeps so many factors.
WIDE, FACTORS = 400, 50
#: Keeps the matrix invertible where columns add up, as the levels of a category do.
_LEAST_SHRINKAGE = 1e-3


def _shrinkage(z: np.ndarray, gram: np.ndarray) -> float:
    """Ledoit and Wolf's (2004) share for the identity. The Gram matrix of the rows or the columns will do."""
    lengths, size = (z * z).sum(axis=1), (gram * gram).sum() / len(z) ** 2
    distance = size - lengths.mean() ** 2 / z.shape[1]
    noise = ((lengths**2).mean() - size) / len(z)
    return float(np.clip(noise / distance if distance > 1e-12 else 0, _LEAST_SHRINKAGE, 1))


@dataclass(frozen=True)
class Full:
    matrix: np.ndarray

    @classmethod
    def fit(cls, z: np.ndarray, doubt: np.ndarray | float) -> "Full":
        """From rows with their gaps filled, and the summed conditional covariance of those gaps."""
        shrinkage = _shrinkage(z, gram := z.T @ z)
        return cls((1 - shrinkage) * (gram + doubt) / len(z) + shrinkage * np.eye(len(gram)))

    def expect(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The E-step of EM: what `fit` takes."""
        from riskcore.stats.learners.normal import expect

        alike, filled = np.lexsort(np.packbits(np.isnan(z), axis=1).T), np.empty(z.shape)
        filled[alike], doubt = expect(z[alike], np.ones(len(z)), np.zeros(z.shape[1]), self.precision)
        return filled, doubt

    @property
    def variances(self) -> np.ndarray:
        return np.diag(self.matrix)

    @cached_property
    def precision(self) -> np.ndarray:
        return np.linalg.inv(self.matrix)

    def columns(self, which: np.ndarray) -> np.ndarray:
        return self.matrix[:, which]

    def filled(self, z: np.ndarray) -> np.ndarray:
        """With conditional means in the gaps."""
        return conditioned(z, self.precision)

    def filled_with_certainty(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Also the precision of each known cell, given the other known ones."""
        certainty = np.tile(np.diag(self.precision), (len(z), 1))
        return conditioned(z, self.precision, certainty), certainty

    def pull(self, z: np.ndarray) -> np.ndarray:
        """Complete rows times the precision."""
        return z @ self.precision

    def regression(self, unknown: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Given all other columns: the slopes of the `unknown` on the `known`, and their covariance."""
        across = self.precision[np.ix_(unknown, known)]
        slopes = -np.linalg.solve(self.precision[np.ix_(unknown, unknown)], across)
        return slopes, np.linalg.inv(self.precision[np.ix_(known, known)] + across.T @ slopes)

    def noise(self, unknown: np.ndarray, draws: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Given all other columns: draws of the `unknown` about their means, and their variances.

        Each column has its own random numbers, so that two plans with other gaps can be set side by side.
        """
        spread = np.linalg.inv(self.precision[unknown[:, None], unknown])
        normal = np.random.default_rng(seed).standard_normal((draws, len(self.matrix)))[:, unknown]
        return normal @ np.linalg.cholesky(spread).T, np.diag(spread)


@dataclass(frozen=True)
class Factored:
    """`Full`'s methods for `loadings.T @ loadings + diag(own)`, each at a cost linear in the columns."""

    #: Factors by columns: the leading principal components.
    loadings: np.ndarray
    #: Each column's variance beyond the factors.
    own: np.ndarray

    @classmethod
    def fit(cls, z: np.ndarray, doubt: np.ndarray | float) -> "Factored":
        shrinkage = _shrinkage(z, gram := z @ z.T)
        # The later components of few rows describe single patients.
        leading = eigh(gram, subset_by_index=(len(z) - min(FACTORS, len(z) // 2), len(z) - 1))[1]
        loadings = np.sqrt((1 - shrinkage) / len(z)) * leading.T @ z
        variances = (1 - shrinkage) * ((z * z).sum(axis=0) + doubt) / len(z) + shrinkage
        return cls(loadings, variances - (loadings * loadings).sum(axis=0))

    def expect(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the gaps' covariance it keeps each column's own variance, which is nearly all of it."""
        return self.filled(z), np.isnan(z).sum(axis=0) * self.own

    @cached_property
    def variances(self) -> np.ndarray:
        return (self.loadings * self.loadings).sum(axis=0) + self.own

    @cached_property
    def precision(self) -> np.ndarray:
        return self.pull(np.eye(len(self.own)))

    def columns(self, which: np.ndarray) -> np.ndarray:
        found = self.loadings.T @ self.loadings[:, which]
        found[which, np.arange(len(which))] += self.own[which]
        return found

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.loadings / self.own

    @cached_property
    def _information(self) -> np.ndarray:
        return np.eye(len(self.loadings)) + self._weights @ self.loadings.T

    def _doubt(self, unknown: np.ndarray) -> np.ndarray:
        """The factors' covariance, given all but the `unknown` columns."""
        return np.linalg.inv(self._information - self._weights[:, unknown] @ self.loadings[:, unknown].T)

    def filled(self, z: np.ndarray) -> np.ndarray:
        return self._filled(z, None)

    def filled_with_certainty(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        certainty = np.empty(z.shape)
        return self._filled(z, certainty), certainty

    def _filled(self, z: np.ndarray, certainty: np.ndarray | None) -> np.ndarray:
        gaps, alike = np.isnan(z), dict[bytes, list[int]]()
        z = np.where(gaps, 0.0, z)
        for i, pattern in enumerate(gaps):
            alike.setdefault(pattern.tobytes(), []).append(i)
        told = z @ self._weights.T
        for rows in alike.values():
            doubt = self._doubt(unknown := np.flatnonzero(gaps[rows[0]]))
            z[np.ix_(np.array(rows), unknown)] = told[rows] @ doubt @ self.loadings[:, unknown]
            if certainty is not None:
                certainty[rows] = 1 / self.own - np.einsum("ij,ij->j", self._weights, doubt @ self._weights)
        return z

    def pull(self, z: np.ndarray) -> np.ndarray:
        return z / self.own - np.linalg.solve(self._information, self._weights @ z.T).T @ self._weights

    def regression(self, unknown: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shared = self._doubt(np.concatenate([unknown, known])) @ self.loadings[:, known]
        spread = self.loadings[:, known].T @ shared + np.diag(self.own[known])
        return np.linalg.solve(spread, shared.T @ self.loadings[:, unknown]).T, spread

    def noise(self, unknown: np.ndarray, draws: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        shared, own = (
            np.linalg.cholesky(self._doubt(unknown)).T @ self.loadings[:, unknown],
            self.own[unknown],
        )
        normal = np.random.default_rng(seed).standard_normal((draws, len(shared) + len(self.own)))
        drawn = normal[:, : len(shared)] @ shared + normal[:, len(shared) + unknown] * np.sqrt(own)
        return drawn, (shared * shared).sum(axis=0) + own


Covariance = Full | Factored
