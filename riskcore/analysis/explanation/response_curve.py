"""A dose-response curve, for any number: the mean risk of the patients who have each value of it.

The other inputs go with the number as they do in the cohort, so the curve can be set against observed rates.
It is not the effect of the number with all else held still.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator, make_interp_spline
from scipy.special import expit

from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.terms import Scale
from riskcore.stats.metrics import logit
from riskcore.stats.metrics.intervals import Z

#: Made-up patients are drawn at `_ANCHORS` values and scored at `_SCORED`. A curve has `POINTS`.
_ANCHORS, _SCORED, POINTS = 7, 25, 97
_DRAWS, _DRAWS_FOR_ERROR = 200, 80
#: The most cells that are scored at once, since scoring copies them several times.
_BATCH = 5_000_000
#: A slope is taken over this share of the range on each side, since trees rise in steps.
_REACH = 0.08


class Crossing(NamedTuple):
    value: float
    #: The value's standard error. NaN where the model has no range.
    error: float
    rising: bool

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - Z * self.error, self.value + Z * self.error


@dataclass(frozen=True)
class Curve:
    """The mean risk along one input's values, at one horizon."""

    values: np.ndarray
    log_odds: np.ndarray
    #: Values by independent errors of the log-odds, or None where the model has no range.
    deviations: np.ndarray | None

    @property
    def risks(self) -> np.ndarray:
        return expit(self.log_odds)

    @property
    def band(self) -> np.ndarray:
        """The low and the high end of the pointwise 95% interval, or NaN."""
        error = np.nan if self.deviations is None else np.linalg.norm(self.deviations, axis=1)
        return expit(self.log_odds + np.array([[-Z], [Z]]) * error)

    def setback(self, direction: int) -> float:
        """The furthest that the log-odds go against a direction of 1 or -1."""
        along = direction * self.log_odds
        return float((np.maximum.accumulate(along) - along).max())

    def crossings(self, risk: float) -> list[Crossing]:
        """Each value at which the curve passes this risk (an effective dose), with its delta-method error."""
        values, over = self.values, self.log_odds - logit(risk)
        found = []
        for i in np.flatnonzero(np.diff(over >= 0)):
            share, rising = over[i] / (over[i] - over[i + 1]), bool(over[i] < 0)
            value, error = values[i] + share * (values[i + 1] - values[i]), np.nan
            if self.deviations is not None:
                ends = np.clip(value + np.array([-_REACH, _REACH]) * np.ptp(values), values[0], values[-1])
                slope = np.diff(np.interp(ends, values, over))[0] / np.ptp(ends) * (1 if rising else -1)
                spread = np.linalg.norm((1 - share) * self.deviations[i] + share * self.deviations[i + 1])
                error = float(spread / slope) if slope > 0 else np.inf
            found.append(Crossing(float(value), error, rising))
        return found

    def halfway(self) -> tuple[Crossing, float] | None:
        """TD50 and gamma50: the one dose at which the risk rises through a half, and it times the slope.

        Beyond the curve's end there are none, unless its log-odds are a straight line, which is followed on.
        """
        values, (slope, intercept) = self.values, np.polyfit(self.values, self.log_odds, 1)
        if found := self.crossings(0.5):
            if len(found) > 1 or not found[0].rising:
                return None
            ends = np.clip(
                found[0].value + np.array([-_REACH, _REACH]) * np.ptp(values), values[0], values[-1]
            )
            return found[0], found[0].value * np.diff(np.interp(ends, values, self.log_odds))[0] / np.ptp(
                ends
            ) / 4
        if intercept < 0 < slope and np.allclose(self.log_odds, intercept + slope * values, atol=1e-3):
            return Crossing(float(-intercept / slope), np.nan, True), float(-intercept / 4)
        return None


@dataclass(frozen=True)
class Crowd:
    """Made-up patients who all have the same value of one number, and move along with it."""

    model: RiskModel
    #: Coded predictors, which are unknown but for a level that all have.
    given: np.ndarray
    #: The number's position among the predictors.
    number: int
    low: float
    high: float

    @property
    def values(self) -> np.ndarray:
        return np.linspace(self.low, self.high, POINTS)

    def _rows(self, points: int, draws: int) -> np.ndarray:
        """Points by draws by encoded columns. Common random numbers make each patient's path smooth."""
        # A direction is a promise about one patient, and no part of how the cohort's inputs go together.
        encoder = replace(self.model.encoder, direction=np.zeros(1, int))
        anchors, values = (np.linspace(self.low, self.high, size) for size in (_ANCHORS, points))
        own = np.arange(len(self.given)) == self.number
        drawn = [encoder.draw(np.where(own, value, self.given), draws) for value in anchors]
        exact = np.where(own, values[:, None], self.given)
        known = ~np.isnan(exact[0])[encoder.owner]
        rows = make_interp_spline(anchors, drawn, 1)(values)
        rows[..., known] = encoder.fill(exact)[:, None, known]
        return rows

    def log_odds(self) -> np.ndarray:
        """The log-odds of the mean risk: `values` by horizons."""
        rows = self._rows(_SCORED, _DRAWS)
        batches = np.array_split(rows.reshape(_SCORED * _DRAWS, -1), rows.size // _BATCH + 1)
        risks = np.vstack([self.model.function.risks(each) for each in batches]).reshape(_SCORED, _DRAWS, -1)
        return PchipInterpolator(np.linspace(self.low, self.high, _SCORED), logit(risks.mean(1)))(self.values)

    def deviations(self) -> np.ndarray | None:
        """The errors of those log-odds, by the delta method: `values` by errors by horizons."""
        points, function = 2 * _ANCHORS - 1, self.model.function
        rows = np.concatenate(self._rows(points, _DRAWS_FOR_ERROR))
        if (each := function.deviations(rows)) is None:
            return None
        risks = expit(logit(function.risks(rows))).reshape(points, _DRAWS_FOR_ERROR, -1)
        mean = risks.mean(axis=1, keepdims=True)
        weights = risks * (1 - risks) / (mean * (1 - mean)) / _DRAWS_FOR_ERROR
        found = np.einsum("epdh,pdh->peh", each.reshape(-1, *risks.shape), weights)
        return make_interp_spline(np.linspace(self.low, self.high, points), found, 1)(self.values)


def bent_to_patients(
    grid: np.ndarray, log_odds: np.ndarray, values: np.ndarray, risks: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """A crowd's log-odds, bent to the model's `risks` for real patients with these `values`.

    Made-up patients' inputs go together in straight lines, and real ones' need not. So the real risks are
    regressed on a restricted cubic spline, with the crowd's log-odds as offset (fractional logistic
    regression). No outcome enters, and a curve that was right stays as it is.
    """
    from scipy.optimize import minimize

    inside = (values >= grid[0]) & (values <= grid[-1])
    values, risks, weight = values[inside], risks[inside], weight[inside] / weight[inside].sum()
    shares = [0.05, 0.35, 0.65, 0.95] if len(values) >= 200 else [0.1, 0.5, 0.9]
    # Knots are placed among those above the lowest value, which may be a dose that most were not given.
    knots = np.unique(np.quantile(values[values > values.min()], shares, method="lower"))
    scale = Scale(knots=tuple(knots) if len(knots) > 2 and len(values) >= 60 else ())
    own, along = (np.column_stack([np.ones(len(at)), scale.basis(at)]) for at in (values, grid))
    whiten = np.linalg.pinv(np.linalg.qr(own * np.sqrt(weight)[:, None], mode="r"))
    own, along = own @ whiten, along @ whiten

    def loss(bend: np.ndarray, offset: np.ndarray, risk: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + own @ bend
        return weight @ (np.logaddexp(0, odds) - risk * odds), weight * (expit(odds) - risk) @ own

    bends = [
        minimize(loss, np.zeros(len(whiten)), (np.interp(values, grid, odds), risk), jac=True, tol=1e-7).x
        for odds, risk in zip(log_odds.T, risks.T, strict=True)
    ]
    return np.maximum.accumulate(log_odds + along @ np.transpose(bends), axis=1)
