"""Logistic recalibration (Cox 1958) of any risk model: its log-odds, shifted and stretched."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from riskcore.models.risk.function import RiskFunction
from riskcore.stats.metrics import logit


@dataclass(frozen=True)
class Recalibrated(RiskFunction):
    base: RiskFunction
    #: The positions of the horizons that are kept, and for each an intercept and a slope.
    at: np.ndarray
    lines: np.ndarray
    #: The same lines from bootstrap samples of the patients.
    resampled: np.ndarray
    #: Of the log-odds of a competing event.
    competing_shift: np.ndarray

    def _odds(self, x: np.ndarray) -> np.ndarray:
        return logit(self.base.separate_risks(x)[:, self.at])

    def separate_risks(self, x: np.ndarray) -> np.ndarray:
        """A horizon before a patient's entry keeps its risk of 0, which is the floor of her later ones."""
        before = self.base.separate_risks(x)[:, self.at]
        return expit(self.lines[:, 0] + self.lines[:, 1] * logit(before)) * (before != 0)

    def competing(self, x: np.ndarray) -> np.ndarray:
        return expit(logit(self.base.competing(x)[:, self.at]) + self.competing_shift)

    def deviations(self, x: np.ndarray) -> np.ndarray | None:
        if (inherited := self.base.deviations(x)) is None:
            return None
        lines = (self.resampled - self.resampled.mean(axis=0))[:, None] / np.sqrt(len(self.resampled) - 1)
        own = lines[..., 0] + lines[..., 1] * self._odds(x)
        return np.concatenate([inherited[..., self.at] * self.lines[:, 1], own])

    def entries(self, x: np.ndarray) -> np.ndarray | None:
        return self.base.entries(x)

    def members(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {name: risks[:, self.at] for name, risks in self.base.members(x).items()}
