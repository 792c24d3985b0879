"""A number's range without its most extreme patients, and the rounding of whatever is taken from a cohort."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskcore.base.privacy import fewest_people


def rounded(
    values: ArrayLike, spread: ArrayLike, how: Callable[..., np.ndarray] = np.round, digits: int = 2
) -> np.ndarray:
    """To so many significant digits or, where their `spread` is smaller than they are, to its digits.

    >>> rounded([0.347, 71.26, 4_518_233], [300, 60, 9e6]).tolist(), rounded(7.413, 0.3).item()
    ([0.35, 71.0, 4500000.0], 7.41)
    """
    values = np.asarray(values, float)
    size = np.fmin(np.abs(values), np.where(np.greater(spread, 0), spread, np.inf))
    places = digits - 1 - np.floor(np.log10(np.where(np.isfinite(size) & (size > 1e-100), size, 1)))
    up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
    return how(np.round(values * up / down, 6)) * down / up


def by_person(values: np.ndarray, people: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Each person's lowest values, and her highest. Without `people`, each row is one."""
    if people is None or np.bincount(people).max() == 1:
        return values, values
    grouped = pd.DataFrame(values).groupby(people)
    return grouped.min().to_numpy(), grouped.max().to_numpy()


def ends(values: np.ndarray, people: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the values of the fifth person from each end, rounded inward unless five share them.

    Where fewer than five differ from the rest, the two ends are the same.

    >>> ages = np.array([[18, 40, 41, 44, 45.2, 50, 61, 70.6, 71, 73, 80, 97]]).T
    >>> np.ravel(ends(ages)).tolist()
    [46.0, 70.0]
    """
    fewest, (lowest, highest) = fewest_people(), by_person(values, people)
    at = min(fewest, len(lowest)) - 1
    low, high = np.partition(lowest, at, axis=0)[at], -np.partition(-highest, at, axis=0)[at]
    apart, middle = low < high, np.nan_to_num((low + high) / 2)
    spread = np.where(apart, high - low, 0)

    def safe(end: np.ndarray, own: np.ndarray, inward: Callable[..., np.ndarray]) -> np.ndarray:
        return np.where((own == end).sum(axis=0) >= fewest, end, rounded(end, spread, inward))

    middle = safe(middle, lowest, np.round)
    return np.where(apart, safe(low, lowest, np.ceil), middle), np.where(
        apart, safe(high, highest, np.floor), middle
    )


def within(values: ArrayLike, low: float, high: float) -> np.ndarray:
    """Values rounded, and kept between two `ends`. One at an end stays there."""
    kept = np.clip(values, low, high)
    return np.where((kept == low) | (kept == high), kept, np.clip(rounded(kept, high - low), low, high))
