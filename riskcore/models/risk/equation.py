"""A fitted equation as plain data: logistic, or one cause-specific Cox model for each kind of event."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np
from scipy.special import expit

from riskcore.base.tasks import Result
from riskcore.models.risk.function import RiskFunction
from riskcore.models.risk.terms import Terms
from riskcore.stats.metrics import logit

#: Cumulative incidences are worked out in blocks of about so many rows times steps.
_BLOCK = 500_000
#: A competing hazard that nobody in a group met has no finite error, so its SD in logs is held to this.
WIDEST_COMPETING = 2.0


@dataclass(frozen=True)
class Cause:
    """The regression for the event, or for the competing events."""

    #: The intercept, then one for each term. A Cox model's intercept only centres its linear predictor.
    coefficients: np.ndarray
    #: The coefficients' covariance is `root @ root.T`.
    root: np.ndarray
    #: For a Cox model: the cumulative baseline hazard at each of the equation's `times`.
    baseline: np.ndarray
    #: At each horizon, the terms of the patient whose hazard is best known, and the error of its logarithm.
    centre: np.ndarray
    baseline_error: np.ndarray
    #: Where entry is delayed: the variance of `baseline` at each time, for the error of any stretch of it.
    variance: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def errors(self) -> np.ndarray:
        return np.linalg.norm(self.root, axis=1)

    def deviations(self, terms: np.ndarray, baseline_error: np.ndarray) -> np.ndarray:
        """Of the log-odds, or of the log cumulative hazard at each horizon (Tsiatis 1981)."""
        own = (terms @ self.root).T[:, :, None] - (self.centre @ self.root).T[:, None, :]
        return np.concatenate([own, np.broadcast_to(baseline_error, (1, *own.shape[1:]))])


@dataclass(frozen=True)
class Equation(RiskFunction):
    terms: Terms
    #: The event's, then that of the competing events if there are any.
    causes: tuple[Cause, ...]
    #: Empty for a logistic equation. `times` start at 0, and hold every horizon.
    times: np.ndarray
    horizons: np.ndarray
    #: Whether it is the plain regression, with no shrinkage.
    plain: bool
    #: At each horizon, how far a calibration line of its own would shift and stretch the log-odds. Where
    #: hazards are not proportional, that is an error which the coefficients' covariance knows nothing of.
    misfit: np.ndarray
    #: Whether the coefficients' covariance is known. If not, a `root` is a column of their errors, or NaN.
    covaries: bool = True
    #: Where entry is delayed: the encoded column that says when each patient's risks begin.
    entry: int | None = None

    @property
    def is_cox(self) -> bool:
        return bool(self.horizons.size)

    def linear(self, x: np.ndarray) -> np.ndarray:
        """Rows by causes: the linear predictors."""
        return self.terms(x) @ np.column_stack([cause.coefficients for cause in self.causes])

    def separate_risks(self, x: np.ndarray) -> np.ndarray:
        return self._risks(self.linear(x), self.entries(x))

    def entries(self, x: np.ndarray) -> np.ndarray | None:
        """When each row's risks begin, where entry is delayed."""
        return None if self.entry is None else x[:, self.entry]

    def _risks(self, linear: np.ndarray, entry: np.ndarray | None = None) -> np.ndarray:
        return self.incidence(linear, self.horizons, entry)[0] if self.is_cox else expit(linear)

    def _accrued(self, total: np.ndarray, at: np.ndarray, entry: np.ndarray | None) -> np.ndarray:
        """Rows by `at`: what a running `total` over the `times` gains from each entry, or one row from 0."""
        before = 0 if entry is None else (np.interp(entry, self.times, total) * (entry > 0))[:, None]
        return np.maximum(np.interp(at, self.times, total)[None] - before, 0)

    def curves(self, x: np.ndarray, times: np.ndarray) -> np.ndarray | None:
        return self.incidence(self.linear(x), times, self.entries(x)) if self.is_cox else None

    def competing(self, x: np.ndarray) -> np.ndarray:
        if not self.is_cox:
            return np.zeros((len(x), 1))
        event, other = self.incidence(self.linear(x), self.horizons, self.entries(x))
        return other / np.maximum(1 - event, 1e-12)

    def incidence(self, linear: np.ndarray, at: np.ndarray, entry: np.ndarray | None = None) -> np.ndarray:
        """(Event, competing) by rows by `at`: the Aalen-Johansen combination of the causes' hazards.

        Each hazard is taken to be steady within a step, so the risks never add up to more than 1. They run
        from each row's `entry`, if given.
        """
        ratios = np.exp(np.clip(linear, -200, 200)).T[:, :, None]
        found = np.zeros((2, len(linear), len(at)))
        if len(self.causes) == 1:
            found[0] = -np.expm1(-ratios[0] * self._accrued(self.causes[0].baseline, at, entry))
            return found
        # What happens at time 0 is the first step.
        grid = np.union1d(self.times[self.times <= at.max()], at)
        size = _BLOCK // len(grid) + 1
        for rows in (slice(start, start + size) for start in range(0, len(linear), size)):
            own = None if entry is None else entry[rows]
            steps = np.diff([self._accrued(cause.baseline, grid, own) for cause in self.causes], prepend=0)
            hazards = ratios[:, rows] * steps
            total = hazards.sum(axis=0)
            leaving = -np.diff(np.exp(-total.cumsum(axis=1)), prepend=1) / np.maximum(total, 1e-300)
            found[:, rows] = (leaving * hazards).cumsum(axis=2)[..., np.searchsorted(grid, at)]
        return found

    def deviations(self, x: np.ndarray) -> np.ndarray | None:
        """By the delta method, from the coefficients' covariance."""
        if not self.covaries:
            return None
        terms, linear, entry = self.terms(x), self.linear(x), self.entries(x)
        found = [cause.deviations(terms, self._baseline_error(cause, entry)) for cause in self.causes]
        for other in found[1:]:
            other /= np.maximum(np.linalg.norm(other, axis=0) / WIDEST_COMPETING, 1)
        if self.is_cox:
            for own, nudge in zip(found, 1e-4 * np.eye(len(found)), strict=True):
                above, below = (logit(self._risks(linear + each, entry)) for each in (nudge, -nudge))
                own *= (above - below) / 2e-4
        odds = logit(self._risks(linear, entry))
        return np.concatenate([*found, [self.misfit[:, 0] + self.misfit[:, 1] * odds]])

    def _baseline_error(self, cause: Cause, entry: np.ndarray | None) -> np.ndarray:
        """The error of the logarithm of the baseline hazard, from 0 or from each entry to each horizon."""
        if entry is None:
            return cause.baseline_error
        hazard, variance = (
            self._accrued(each, self.horizons, entry) for each in (cause.baseline, cause.variance)
        )
        return np.sqrt(variance) / np.maximum(hazard, 1e-300)

    def to_arrays(self) -> Result:
        arrays = {"terms": np.array(self.terms.model_dump_json()), "plain": np.array(self.plain)}
        arrays |= {"times": self.times, "horizons": self.horizons, "misfit": self.misfit}
        arrays["covaries"] = np.array(self.covaries)
        arrays |= {} if self.entry is None else {"entry": np.array(self.entry)}
        for i, cause in enumerate(self.causes):
            arrays |= {f"cause{i}.{name}": array for name, array in vars(cause).items()}
        return {f"equation.{name}": array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        arrays = {name.removeprefix("equation."): array for name, array in arrays.items()}
        causes = tuple(
            Cause(*(arrays.get(f"cause{i}.{each.name}", np.empty(0)) for each in fields(Cause)))
            for i in range(2)
            if f"cause{i}.coefficients" in arrays
        )
        terms = Terms.model_validate_json(str(arrays["terms"]))
        plain, covaries = bool(arrays["plain"]), bool(arrays.get("covaries", True))
        entry = int(arrays["entry"]) if "entry" in arrays else None
        return cls(
            terms, causes, arrays["times"], arrays["horizons"], plain, arrays["misfit"], covaries, entry
        )
