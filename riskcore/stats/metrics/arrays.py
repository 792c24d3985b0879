"""The one shape that every metric takes, and arithmetic that gives NaN where a figure is undefined."""

import numpy as np
from numpy.typing import ArrayLike


def weights_or_ones(weight: ArrayLike | None, patients: int) -> np.ndarray:
    return np.ones(patients) if weight is None else np.asarray(weight, dtype=float)


def counted(
    label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Label (as booleans), score and weight of the patients whose weight is not zero."""
    score = np.asarray(score, dtype=float)
    weight = weights_or_ones(weight, len(score))
    kept = weight != 0
    return np.asarray(label)[kept] == 1, score[kept], weight[kept]


def ratio(above: ArrayLike, below: ArrayLike) -> np.ndarray:
    """`above / below`, and NaN where `below` is zero."""
    return np.asarray(above, dtype=float) / np.where(np.asarray(below) == 0, np.nan, below)


def running_total(values: np.ndarray) -> np.ndarray:
    """The sum of the first 0, 1 ... n values along the last axis."""
    total = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=total[..., 1:])
    return total
