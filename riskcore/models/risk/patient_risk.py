"""A patient's risks as they are told to her: from today, and without the model's memory of her."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from riskcore.models.risk.model import RiskModel
from riskcore.stats.metrics import logit
from riskcore.stats.metrics.intervals import Z

#: The least share of the cohort's rise in log-odds that a patient's own risk is taken to make.
LEAST_RISE = 0.5


@dataclass(frozen=True, eq=False)
class PatientRisk:
    model: RiskModel
    #: On the horizons' scale: the time to which the patient is known to be event-free.
    now: float | None = None
    #: For a patient of the cohort: her held-out log-odds less the kept model's, at each horizon.
    shift: np.ndarray | None = None

    def risks(self, filled: np.ndarray, whole: np.ndarray | None = None) -> np.ndarray:
        """Rows by horizons, with NaN at horizons passed. `whole` stands in for the kept model's risks."""
        whole = self.model.function.risks(filled) if whole is None else whole
        if self.shift is not None:
            whole = np.maximum.accumulate(expit(logit(whole) + self.shift), axis=1)
        return self._remaining(whole, filled, self.now)[0] if self.now else whole

    def still_well(self, filled: np.ndarray) -> np.ndarray:
        """The chance, seen from the start, of being free of both events now."""
        if not self.now:
            return np.ones(len(filled))
        return self._remaining(self.model.function.risks(filled), filled, self.now)[1]

    def errors(self, filled: np.ndarray) -> np.ndarray | None:
        """The model's independent `deviations`, as they move the log-odds that each row is told."""
        deviations = self.model.function.deviations(filled)
        if deviations is None or not self.now:
            return deviations
        whole, moved = logit(self.model.function.risks(filled)), []
        for i, row in enumerate(filled[:, None]):
            moved.append(logit(self.risks(row, expit(whole[i] + deviations[:, i]))) - logit(self.risks(row)))
        return np.stack(moved, axis=1)

    def intervals(self, filled: np.ndarray) -> np.ndarray | None:
        """(Low, high) by rows by horizons: the log-odds plus or minus 1.96 standard errors.

        That is the model's error alone. `Unknowns.widened` makes it the range that is shown.
        """
        if (errors := self.errors(filled)) is None:
            return None
        return expit(logit(self.risks(filled)) + np.multiply.outer([-Z, Z], np.linalg.norm(errors, axis=0)))

    def difference_intervals(self, first: np.ndarray, second: np.ndarray) -> np.ndarray | None:
        """(Low, high) by rows by horizons, of the risk of the `second` rows less that of the `first`.

        Two plans share most of their error, so their own intervals say little about their difference. This
        is its least and most over the pairs of log-odds within 1.96 standard errors of the estimate: the
        profile-likelihood interval, for normal errors. It holds 0 just where that of the odds ratio holds 1.
        """
        both = np.vstack([first, second])
        if (errors := self.errors(both)) is None:
            return None
        (own, other), (odds, other_odds) = np.split(errors, 2, axis=1), np.split(logit(self.risks(both)), 2)
        # Along the gap between the plans' errors, and across it.
        gap = np.linalg.norm(other - own, axis=0)
        along = (own * (other - own)).sum(axis=0) / np.maximum(gap, 1e-12)
        across = np.sqrt(np.maximum((own**2).sum(axis=0) - along**2, 0))
        angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)[:, None, None]
        shared = Z * (along * np.cos(angles) + across * np.sin(angles))
        found = expit(other_odds + shared + Z * gap * np.cos(angles)) - expit(odds + shared)
        centre = expit(other_odds) - expit(odds)
        return np.array([np.minimum(found.min(axis=0), centre), np.maximum(found.max(axis=0), centre)])

    def shapes(self, filled: np.ndarray, times: np.ndarray) -> np.ndarray:
        """How both risks grow between horizons: as the model's own curves do, or else as the cohort's."""
        if (own := self.model.function.curves(filled, times)) is not None:
            return own
        time, *curves = self.model.arrays["incidence"]
        entry = self.model.function.entries(filled)
        at = times[None] if entry is None else np.maximum(times, entry[:, None])
        return np.array([np.interp(at, time, curve) for curve in curves])

    def _remaining(self, risks: np.ndarray, filled: np.ndarray, now: float) -> tuple[np.ndarray, np.ndarray]:
        """(F(t) - F(now)) / (1 - F(now) - C(now)), and its denominator. C is the competing event's risk."""
        model, horizons = self.model, np.array(self.model.metadata.horizons, dtype=float)
        competing = (1 - risks) * model.function.competing(filled)
        times = np.array([0, *horizons, now])
        shapes, own = self.shapes(filled, times), model.function.curves(filled[:1], times) is not None
        event, other = (
            _at_now(values, shape, horizons, now)
            for values, shape in zip((risks, competing), shapes, strict=True)
        )
        well = np.maximum(1 - event - other, 1e-6)
        # Horizons are fitted apart, so a running maximum can lie flat for years. That is noise, not safety.
        if not own and shapes[0, 0, -1] > 0 and model.function.entries(filled) is None:
            rise = np.maximum(logit(shapes[0, :, 1:-1]) - logit(shapes[0, :, -1:]), 0)
            risks = np.maximum(risks, expit(logit(event) + LEAST_RISE * rise))
        to_come = np.maximum(risks - event, 0)
        spared = np.maximum(1 - risks - competing, 1e-6) + np.maximum(competing - other, 0)
        remaining = np.where(horizons >= now, to_come / np.maximum(well, to_come + spared), np.nan)
        return np.fmax.accumulate(remaining, axis=1), well[:, 0]


def _at_now(risks: np.ndarray, shape: np.ndarray, horizons: np.ndarray, now: float) -> np.ndarray:
    """One column: the `risks` at the horizons, read off at `now`. `shape` is at 0, the horizons and `now`."""
    after = min(int(np.searchsorted(horizons, now)), len(horizons) - 1) + 1
    rise = shape[:, after] - shape[:, after - 1]
    share = np.where(
        rise > 0, np.clip((shape[:, -1] - shape[:, after - 1]) / np.maximum(rise, 1e-300), 0, 1), 1
    )
    knots = np.pad(risks, ((0, 0), (1, 0)))
    return ((1 - share) * knots[:, after - 1] + share * knots[:, after])[:, None]
