"""The one interface of every kind of risk model: encoded predictors in, risks out."""

from abc import ABC, abstractmethod

import numpy as np


class RiskFunction(ABC):
    """Rows `x` are encoded, with their gaps filled. Unless said otherwise, a result is rows by horizons.

    What a kind of model cannot give is None or empty, so callers ask what it can do and never what it is.
    """

    @abstractmethod
    def separate_risks(self, x: np.ndarray) -> np.ndarray:
        """The risk by each horizon. Where horizons are fitted apart, it may fall from one to the next."""

    @abstractmethod
    def competing(self, x: np.ndarray) -> np.ndarray:
        """The risk of a competing event by each horizon, given that the event has not happened by then."""

    @abstractmethod
    def deviations(self, x: np.ndarray) -> np.ndarray | None:
        """Independent errors of the log-odds, by rows by horizons. Their squares add up to its variance."""

    def risks(self, x: np.ndarray) -> np.ndarray:
        return np.maximum.accumulate(self.separate_risks(x), axis=1)

    def curves(self, x: np.ndarray, times: np.ndarray) -> np.ndarray | None:
        """The cumulative incidences at any times: (event, competing event) by rows by times."""
        return None

    def entries(self, x: np.ndarray) -> np.ndarray | None:
        """Where entry is delayed: when each row's risks begin. By any horizon until then, they are 0."""
        return None

    def members(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """The risks of those of its parts that are shown beside it, by name."""
        return {}
