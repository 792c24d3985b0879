"""Harrell's C (Harrell et al. 1982): how often the earlier of two events has the higher score."""

import numpy as np
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import running_total
from riskcore.stats.metrics.censoring import COMPETING, EVENT, with_entries
from riskcore.stats.metrics.intervals import Estimate, Z, patient_numbers

METHOD = "Infinitesimal jackknife"


def _later(group: np.ndarray, order: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each row, the weight of the rows of its group that come later in the order."""
    span = order.max() + 1
    key = group * span + order
    by_key = np.argsort(key)
    total, keys = running_total(weight[by_key]), key[by_key]
    return total[np.searchsorted(keys, (group + 1) * span)] - total[np.searchsorted(keys, key, "right")]


def _outranked(order: np.ndarray, rank: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each row, the weight of the later rows with a lower rank, and half of those with the same.

    Two ranks differ first at one binary digit, so counting a digit at a time takes n log² n and not n².
    """
    found = _later(rank, order, weight) / 2
    for digit in range(int(rank.max()).bit_length()):
        upper = (rank >> digit) & 1
        found += upper * _later(rank >> (digit + 1), order, weight * (1 - upper))
    return found


def concordance(
    time: ArrayLike,
    status: ArrayLike,
    score: ArrayLike,
    sampling: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    entry: np.ndarray | None = None,
) -> Estimate:
    """The C-index with its 95% interval. It is over all of the follow-up, and depends on its length.

    A patient with a competing event never has the event, so she outlasts every case (Wolbers et al. 2009).
    `groups` names each row's patient. With an `entry`, a case is set only against those who had entered.

    >>> concordance([1, 2, 3, 4], [1, 1, 0, 1], [0.9, 0.2, 0.5, 0.1]).value
    0.8
    """
    patient = patient_numbers(groups, np.size(status))
    time, status, weight, rows = with_entries(time, status, sampling, entry)
    event, exits = status == EVENT, np.where(status == COMPETING, np.inf, time)
    order = 2 * np.unique(exits, return_inverse=True)[1] + ~event
    rank = np.unique(np.asarray(score, float), return_inverse=True)[1][rows]
    cases, back, alike = weight * event, order.max() - order, np.zeros_like(rank)
    # Each row counts as the case of a pair, and as the one who outlasts a case.
    right = cases * _outranked(order, rank, weight) + weight * _outranked(back, rank.max() - rank, cases)
    pairs = cases * _later(alike, order, weight) + weight * _later(alike, back, cases)
    if pairs.sum() <= 0:
        return Estimate(np.nan, np.nan, np.nan, METHOD)
    value = float(right.sum() / pairs.sum())
    pull = np.bincount(patient[rows], right - value * pairs) / (pairs.sum() / 2)
    reach = Z * float(np.linalg.norm(pull)) or np.nan
    return Estimate(value, float(np.clip(value - reach, 0, 1)), float(np.clip(value + reach, 0, 1)), METHOD)
