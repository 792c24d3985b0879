"""Fayyad and Irani's (1993) bins, cut for as long as a cut pays for its description."""

import numpy as np
from scipy.special import xlogy

from riskcore.learners.kernels.entropy import Logs, information, logs_for
from riskcore.learners.kernels.jit import loop
from riskcore.learners.kernels.ranks import class_totals
from riskcore.learners.table import TrainingTable


@loop
def _class_bits(logs: Logs, others: float, events: float) -> float:
    """The number of classes present times their entropy. With one class the entropy is 0."""
    return 2 * information(logs, others, events) / max(others + events, 1e-12)


@loop
def _mark_cuts(
    logs: Logs, others: np.ndarray, events: np.ndarray, first: int, end: int, starts: np.ndarray
) -> None:
    """Mark which of one column's distinct values start a bin, given the class weights at each."""
    while first < end:
        stop, all0, all1 = first + 1, others[first], events[first]
        while not starts[stop]:
            all0, all1, stop = all0 + others[stop], all1 + events[stop], stop + 1
        whole = information(logs, all0, all1)
        least, cut, cut0, cut1, left0, left1 = whole, 0, 0.0, 0.0, 0.0, 0.0
        for value in range(first + 1, stop):
            left0, left1 = left0 + others[value - 1], left1 + events[value - 1]
            if others[value - 1] + others[value] == 0 or events[value - 1] + events[value] == 0:
                continue  # the best cut never lies inside a run of one class
            rest = information(logs, left0, left1) + information(logs, all0 - left0, all1 - left1)
            if rest < least - 1e-9:
                least, cut, cut0, cut1 = rest, value, left0, left1
        price = np.log2(max(all0 + all1 - 1, 1.0)) + np.log2(7.0) - _class_bits(logs, all0, all1)
        price += _class_bits(logs, cut0, cut1) + _class_bits(logs, all0 - cut0, all1 - cut1)
        if cut > 0 and whole - least > price:
            starts[cut] = True
        else:
            first = stop


@loop
def _mark_bins(
    logs: Logs, totals: np.ndarray, categorical: np.ndarray, offsets: np.ndarray, starts: np.ndarray
) -> None:
    for column in range(len(categorical)):
        first, end = offsets[column], offsets[column + 1]
        starts[first] = starts[end] = True
        if categorical[column]:
            for level in range(first, end):
                starts[level] = True
        else:
            _mark_cuts(logs, totals[:, 0], totals[:, 1], first, end, starts)


def binned_counts(table: TrainingTable, weight: np.ndarray) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """By column, a category's levels or a number's cut points, and the class weights (2 x bins).

    Gaps are left out, and so are columns with a single bin.
    """
    data = table.ranked
    totals, marked = class_totals(data, weight), np.zeros(len(data.distinct) + 1, bool)
    _mark_bins(logs_for(weight), totals, data.categorical, data.offsets, marked)
    starts = np.flatnonzero(marked[:-1])
    counts, bounds = np.add.reduceat(totals, starts).T, np.searchsorted(starts, data.offsets)
    below, above = data.distinct[starts - 1], data.distinct[starts]
    cuts = np.minimum(below / 2 + above / 2, np.nextafter(above, -np.inf))
    found = {}
    for column in np.flatnonzero(np.diff(bounds) > 1).tolist():
        own = slice(bounds[column], bounds[column + 1])
        found[column] = above[own] if data.categorical[column] else cuts[own][1:], counts[:, own]
    return found


def information_gains(table: TrainingTable, weight: np.ndarray) -> np.ndarray:
    """Bits a patient that each predictor tells of the outcome. A gap tells nothing, as in C4.5."""
    gains = np.zeros(len(table.categorical))
    for column, (_, counts) in binned_counts(table, weight).items():
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        gains[column] = (xlogy(counts, counts) - xlogy(counts, expected)).sum()
    return np.maximum(gains, 0.0) / (np.log(2) * weight.sum())
