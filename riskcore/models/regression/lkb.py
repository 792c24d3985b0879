"""Maximum likelihood for the LKB model. At a fixed n it is a probit regression on gEUD, so n is searched.

`doses` are gEUDs, as patients by `VOLUME_EFFECTS`, or one column where n is fixed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq, minimize_scalar
from scipy.special import log_ndtr, ndtr, ndtri

from riskcore.stats.metrics.intervals import Z

#: The values of n at which gEUD is worked out. Between them it is smooth enough to interpolate.
VOLUME_EFFECTS = np.geomspace(0.01, 1, 33)
#: Half of chi-squared at 95%, with one and with two degrees of freedom.
_DROP = {1: Z**2 / 2, 2: -np.log(0.05)}


class Probit(NamedTuple):
    """The intercept and the slope, their information matrix, and the log-likelihood."""

    line: np.ndarray
    information: np.ndarray
    likelihood: float

    def risks(self, dose: np.ndarray) -> np.ndarray:
        return ndtr(self.line[0] + self.line[1] * dose)


def _probit(terms: np.ndarray, event: np.ndarray, weight: np.ndarray) -> Probit:
    """By Newton's method. The likelihood is concave, and a slight ridge keeps a separated fit finite."""
    sign, line = 2.0 * event - 1, np.zeros(terms.shape[1])
    line[0] = ndtri(np.average(event, weights=weight))
    for _ in range(30):
        z = sign * (terms @ line)
        mills = np.exp(-z * z / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
        information = (terms.T * (weight * mills * (mills + z))) @ terms + 1e-9 * np.eye(len(line))
        line = line + (step := np.linalg.solve(information, (weight * sign * mills) @ terms))
        if np.abs(step).max() < 1e-9:
            break
    return Probit(line, information, float(weight @ log_ndtr(sign * (terms @ line))))


@dataclass(frozen=True, eq=False)
class LkbFit:
    doses: np.ndarray
    event: np.ndarray
    weight: np.ndarray

    @property
    def searches(self) -> bool:
        return self.doses.shape[1] > 1

    @cached_property
    def _own(self) -> Callable[[float], np.ndarray]:
        return _by_n(self.doses)

    @cached_property
    def flat(self) -> Probit:
        """The fit in which dose has no effect."""
        alone = _probit(np.ones((len(self.event), 1)), self.event, self.weight)
        return alone._replace(line=np.append(alone.line, 0))

    def at(self, n: float) -> Probit:
        """The best fit for this n in which risk does not fall with dose."""
        fit = _probit(np.column_stack([np.ones(len(self.event)), self._own(n)]), self.event, self.weight)
        return fit if fit.line[1] > 0 else self.flat

    @cached_property
    def _profile(self) -> np.ndarray:
        return np.array([self.at(n).likelihood for n in VOLUME_EFFECTS])

    @cached_property
    def n(self) -> float:
        """The best, with 1/n to four digits, as it stands in the gEUD's name. Any, where n is fixed."""
        if not self.searches:
            return 1.0
        best = int(self._profile.argmax())
        ends = VOLUME_EFFECTS[[max(best - 1, 0), min(best + 1, len(VOLUME_EFFECTS) - 1)]]
        found = minimize_scalar(lambda n: -self.at(n).likelihood, bounds=ends, options={"xatol": 1e-6})
        return 1 / float(f"{1 / found.x:.4g}")

    @cached_property
    def best(self) -> Probit:
        return self.at(self.n)

    def risks(self, doses: np.ndarray) -> np.ndarray:
        """Of other patients."""
        return self.best.risks(_by_n(doses)(self.n))

    @property
    def rises(self) -> bool:
        """Whether risk clearly rises with dose, by a likelihood-ratio test that counts the search for n."""
        return self.best.likelihood - self.flat.likelihood > _DROP[1 + self.searches]

    @cached_property
    def n_interval(self) -> tuple[float, float]:
        """By profile likelihood. It ends at a bound of n where the data do not."""
        if not self.searches:
            return self.n, self.n
        floor = self.best.likelihood - _DROP[1]
        inside = np.append(VOLUME_EFFECTS[self._profile > floor], self.n)

        def end(last: float, beyond: np.ndarray) -> float:
            return brentq(lambda n: self.at(n).likelihood - floor, last, beyond[0]) if beyond.size else last

        low, high = float(inside.min()), float(inside.max())
        return end(low, VOLUME_EFFECTS[low > VOLUME_EFFECTS][::-1]), end(
            high, VOLUME_EFFECTS[high < VOLUME_EFFECTS]
        )

    def intervals(self) -> dict[str, tuple[float, float]]:
        """Of m and TD50: their extremes over all the fits, at any n, that the likelihood does not rule out.

        At each n those fits are taken to fill an ellipse. An end is infinite where it holds no TD50.
        """
        turn, lines = np.linspace(0, 2 * np.pi, 720), []
        for n in {self.n, *np.geomspace(*self.n_interval, 25)}:
            fit = self.at(n)
            reach = np.sqrt(2 * max(fit.likelihood - self.best.likelihood + _DROP[1], 0))
            lines.append(fit.line + reach * np.column_stack([np.cos(turn), np.sin(turn)]) @ _errors(fit))
        intercept, slope = np.vstack(lines).T
        with np.errstate(divide="ignore"):
            found = {
                "m": 1 / np.maximum(-intercept, 0),
                "td50": np.maximum(-intercept, 0) / np.maximum(slope, 0),
            }
        return {name: (float(np.nanmin(own)), float(np.nanmax(own))) for name, own in found.items()}

    def errors(self) -> np.ndarray:
        """Of the intercept and the slope, and one more for how far another n would move a usual patient."""
        low, high = (self.at(n).line @ [np.ones(len(self.event)), self._own(n)] for n in self.n_interval)
        return np.vstack([_errors(self.best), [np.sqrt(np.mean((high - low) ** 2)) / (2 * Z), 0]])


def _errors(fit: Probit) -> np.ndarray:
    return np.linalg.cholesky(np.linalg.inv(fit.information)).T


def _by_n(doses: np.ndarray) -> Callable[[float], np.ndarray]:
    if doses.shape[1] == 1:
        return lambda n: doses[:, 0]
    spline = CubicSpline(np.log(VOLUME_EFFECTS), doses, axis=1)
    return lambda n: spline(np.log(n))
