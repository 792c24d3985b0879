"""What a study knows of a column's values, against which a later file's are checked."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Usual:
    """Aggregates, so that a study is as strict without its patients as with them. NaN is "not known"."""

    low: float = np.nan
    high: float = np.nan
    median: float = np.nan
    mean: float = np.nan
    sd: float = np.nan
    whole: bool = False
    #: Of a category, each level's share of the known values.
    shares: dict[str, float] = field(default_factory=dict)
    #: Some of its own values were beyond a detection limit.
    has_limits: bool = False
    #: Of a follow-up time, what it counts.
    time_unit: str = ""

    def outside(self, values: np.ndarray) -> np.ndarray:
        return (values < self.low) | (values > self.high)

    def bands(self, limits: np.ndarray, sides: np.ndarray) -> np.ndarray:
        """Which of the values such as "<75" (side -1) and ">50" (side 1) are no detection limits.

        A detection limit lies at one end of the values, and half of it is a fair guess only where they
        reach down towards zero, or all lie above it. Any other bound leaves the value open.
        """
        if self.has_limits:
            return np.where(sides < 0, limits > 2 * self.median, limits < self.median) & (sides != 0)
        middle = (self.low + self.high) / 2 if np.isnan(self.median) else self.median
        clear_of_zero = (self.sd < self.mean / 2 or self.low > middle / 4) & (limits > self.low)
        upper = middle if np.isnan(self.sd) else self.mean + self.sd
        return np.where(sides < 0, (limits > middle) | clear_of_zero, limits < upper) & (sides != 0)
