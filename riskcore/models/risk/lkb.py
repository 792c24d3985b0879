"""The Lyman-Kutcher-Burman (LKB) model: risk = Phi((gEUD - TD50) / (m TD50)), with gEUD at a = 1/n."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from riskcore.base.notices import Frozen
from riskcore.base.tasks import Result
from riskcore.models.risk.function import RiskFunction

#: Beyond so many standard deviations a risk is 0 or 1, to any precision that matters.
FARTHEST = 6.0
#: A probit times this is a log-odds of the same risk, to within 0.01.
LOGIT_PER_PROBIT = 1.702


class LkbParameters(Frozen):
    structure: str
    #: The volume effect, from near 0 (the hottest part decides) to 1 (the mean dose does).
    n: float
    #: The spread of the doses that patients tolerate, as a share of TD50.
    m: float
    #: The uniform dose in Gy at which the risk is a half.
    td50: float
    #: In Gy, where doses are EQD2.
    alpha_beta: float | None = None
    #: The 95% interval of each that was fitted, by name.
    intervals: dict[str, tuple[float, float]] = {}  # noqa: RUF012

    @property
    def gamma50(self) -> float:
        """The slope at TD50: the points of risk that 1% more dose adds."""
        return float(1 / (self.m * np.sqrt(2 * np.pi)))


@dataclass(frozen=True)
class Lkb(RiskFunction):
    """Its one predictor is the gEUD."""

    parameters: LkbParameters
    #: Independent errors of the probit's intercept and slope, a row each. None are known of a paper's.
    errors: np.ndarray

    def _probits(self, x: np.ndarray) -> np.ndarray:
        return (x[:, :1] / self.parameters.td50 - 1) / self.parameters.m

    def separate_risks(self, x: np.ndarray) -> np.ndarray:
        return ndtr(self._probits(x))

    def competing(self, x: np.ndarray) -> np.ndarray:
        return np.zeros((len(x), 1))

    def deviations(self, x: np.ndarray) -> np.ndarray | None:
        """By the delta method."""
        if not self.errors.size:
            return None
        z = np.clip(self._probits(x), -FARTHEST, FARTHEST)
        steepness = np.exp(-z * z / 2) / np.sqrt(2 * np.pi) / (ndtr(z) * ndtr(-z))
        return (self.errors[:, :1] + self.errors[:, 1:] * x[:, 0])[..., None] * steepness

    def to_arrays(self) -> Result:
        return {"lkb.parameters": np.array(self.parameters.model_dump_json()), "lkb.errors": self.errors}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(LkbParameters.model_validate_json(str(arrays["lkb.parameters"])), arrays["lkb.errors"])
