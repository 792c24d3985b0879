"""A patient's risks as they are told to her: from today, and without the model's memory of her."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from riskcore.metrics import logit
from riskcore.metrics.intervals import Z
from riskcore.risk.model import Plan, RiskModel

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
        whole = self.model.function.risks(filled)
        return self._remaining(whole, filled, self.now)[1] if self.now else np.ones(len(filled))

    def interval(self, plan: Plan) -> np.ndarray | None:
        """(Low, high) by horizons for one patient: its log-odds plus or minus 1.96 standard errors.

        It shows how much another sample of patients would move the risk, and not the model's bias.
        """
        filled = self.model.encoder.fill(self.model.values([plan]))
        if (deviations := self.model.function.deviations(filled)) is None:
            return None
        told = logit(self.risks(filled))
        moved = logit(self.risks(filled, expit(logit(self.model.function.risks(filled)) + deviations[:, 0])))
        return expit(told + np.array([[-Z], [Z]]) * np.linalg.norm(moved - told, axis=0))

    def _remaining(self, risks: np.ndarray, filled: np.ndarray, now: float) -> tuple[np.ndarray, np.ndarray]:
        """(F(t) - F(now)) / (1 - F(now) - C(now)), and its denominator. C is the risk of a competing event.

        Between horizons, F and C are taken to grow as the cohort's do.
        """
        model, horizons = self.model, np.array(self.model.metadata.horizons, dtype=float)
        competing = (1 - risks) * model.function.competing(filled)
        time, *shapes = model.arrays["incidence"]
        knots, reached = (
            np.array([np.interp(at, time, each) for each in shapes]) for at in ([0, *horizons], now)
        )
        event = (risks @ _blend(knots[0], reached[0], horizons, now))[:, None]
        other = (competing @ _blend(knots[1], reached[1], horizons, now))[:, None]
        well = np.maximum(1 - event - other, 1e-6)
        # Horizons are fitted apart, so a running maximum can lie flat for years. That is noise, not safety.
        if reached[0] > 0:
            rise = np.maximum(logit(knots[0, 1:]) - logit(reached[:1]), 0)
            risks = np.maximum(risks, expit(logit(event) + LEAST_RISE * rise))
        to_come = np.maximum(risks - event, 0)
        spared = np.maximum(1 - risks - competing, 1e-6) + np.maximum(competing - other, 0)
        remaining = np.where(horizons >= now, to_come / np.maximum(well, to_come + spared), np.nan)
        return np.fmax.accumulate(remaining, axis=1), well[:, 0]


def _blend(knots: np.ndarray, reached: float, horizons: np.ndarray, now: float) -> np.ndarray:
    """The weights on a patient's risks at the horizons that give her risk at `now`."""
    after = min(int(np.searchsorted(horizons, now)), len(horizons) - 1) + 1
    rise = knots[after] - knots[after - 1]
    share = float(np.clip((reached - knots[after - 1]) / rise, 0, 1)) if rise > 0 else 1.0
    weights = np.zeros(len(knots))
    weights[after - 1 : after + 1] = 1 - share, share
    return weights[1:]
