"""Small-cell suppression: which counts may be shown, so that no small one is there or can be worked out.

`least` is always the smallest count that may be shown. Zero may be shown too.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

#: Counts that are worked back from shares are not quite whole.
_SLACK = 0.01


def is_small(counts: ArrayLike, least: int) -> Any:
    size = np.abs(np.asarray(counts, dtype=float))
    return (size > _SLACK) & (size < least - _SLACK)


class RunningTotals:
    """The points shown so far of counts that only grow, such as the events by each time.

    A point is one or more counts, and joins the others only if no count is a small step from any of theirs.
    """

    def __init__(self, least: int, *known: ArrayLike) -> None:
        self.least, self.points = least, np.array(known, dtype=float).reshape(len(known), -1)

    def admit(self, point: ArrayLike) -> bool:
        steps = self.points - np.asarray(point, dtype=float)
        if np.isnan(steps).any() or is_small(steps, self.least).any():
            return False
        self.points = np.vstack([self.points, point])
        return True


def in_safe_steps(counts: np.ndarray, least: int, order: ArrayLike) -> np.ndarray:
    """Which of one running total's counts to show. Those at the positions `order` are tried in turn."""
    shown, totals = np.zeros(len(counts), dtype=bool), RunningTotals(least, 0)
    for at in np.asarray(order, dtype=int):
        shown[at] = totals.admit(counts[at])
    return shown


def withheld_rows(cells: ArrayLike, least: int, already: ArrayLike = False) -> np.ndarray:
    """The rows to withhold of a table whose column totals are known, beside those withheld `already`.

    Those with a small cell go, and then the smallest others, until subtraction gives only sums that are of
    two rows or more, and not small. A cell that is NaN was withheld before, and is taken to be small.
    """
    counts = np.nan_to_num(np.column_stack([cells]).astype(float), nan=1.0)
    gone, sizes = is_small(counts, least).any(axis=1) | np.asarray(already, dtype=bool), counts.sum(axis=1)
    while True:
        short = is_small(counts[gone].sum(axis=0), least)
        if not short.any() and gone.sum() != 1:
            return np.asarray(gone)
        helpful = np.flatnonzero(~gone & ((counts[:, short] if short.any() else counts) > 0).any(axis=1))
        if not len(helpful):
            return np.asarray(gone)
        gone[helpful[sizes[helpful].argmin()]] = True


def blurred(shares: Any, total: float, least: int) -> Any:
    """Shares of `total`, rounded so coarsely that each stands for `least` counts or more."""
    steps = (each * 10.0**power for power in range(-9, 0) for each in (1, 2, 5))
    step = next((each for each in steps if each * total >= least), 1.0)
    return np.round(np.round(shares / step) * step, 9)
