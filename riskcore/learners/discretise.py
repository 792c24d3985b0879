"""Entropy, and Fayyad and Irani's (1993) bins, cut for as long as a cut pays for its description."""

import numpy as np
from numba import njit

#: Weights are mostly small whole numbers, and looking these up is several times faster than a logarithm.
_X_LOG_X = np.arange(2048) * np.log2(np.maximum(np.arange(2048), 1))


@njit(cache=True)
def x_log_x(x: float) -> float:
    if 0 <= x < len(_X_LOG_X) and x == np.int32(x):
        return _X_LOG_X[np.uint32(x)]
    return x * np.log2(x) if x > 1e-12 else 0.0


@njit(cache=True)
def information(others: float, events: float) -> float:
    """Entropy in bits, times the weight, of a group with these two class weights."""
    if others <= 1e-12 or events <= 1e-12:
        return 0.0
    return x_log_x(others + events) - x_log_x(others) - x_log_x(events)


@njit(cache=True)
def _class_bits(others: float, events: float) -> float:
    """The number of classes present times their entropy. With one class the entropy is 0."""
    return 2 * information(others, events) / max(others + events, 1e-12)


@njit(cache=True)
def _mdl_starts(others: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Which of the ordered distinct values start a bin, given the class weights at each."""
    starts = np.zeros(len(others) + 1, np.bool_)
    starts[0] = starts[-1] = True
    first = 0
    while first < len(others):
        stop, all0, all1 = first + 1, others[first], events[first]
        while not starts[stop]:
            all0, all1, stop = all0 + others[stop], all1 + events[stop], stop + 1
        whole = information(all0, all1)
        least, cut, cut0, cut1, left0, left1 = whole, 0, 0.0, 0.0, 0.0, 0.0
        for value in range(first + 1, stop):
            left0, left1 = left0 + others[value - 1], left1 + events[value - 1]
            if others[value - 1] + others[value] == 0 or events[value - 1] + events[value] == 0:
                continue  # the best cut never lies inside a run of one class
            rest = information(left0, left1) + information(all0 - left0, all1 - left1)
            if rest < least - 1e-9:
                least, cut, cut0, cut1 = rest, value, left0, left1
        price = np.log2(max(all0 + all1 - 1, 1.0)) + np.log2(7.0) - _class_bits(all0, all1)
        price += _class_bits(cut0, cut1) + _class_bits(all0 - cut0, all1 - cut1)
        if cut > 0 and whole - least > price:
            starts[cut] = True
        else:
            first = stop
    return starts[:-1]


def binned_counts(
    cells: np.ndarray, categorical: bool, label: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A category's levels or a number's cut points, and the class weights (2 x bins). Gaps are left out."""
    known = ~np.isnan(cells)
    distinct, codes = np.unique(cells[known], return_inverse=True)
    size = len(distinct)
    counts = np.bincount(codes + size * label[known].astype(np.intp), weight[known], 2 * size).reshape(
        2, size
    )
    if categorical or size == 0:
        return distinct, counts
    starts = np.flatnonzero(_mdl_starts(counts[0], counts[1]))
    below, above = distinct[starts[1:] - 1], distinct[starts[1:]]
    cuts = np.minimum(below / 2 + above / 2, np.nextafter(above, -np.inf))
    return cuts, np.add.reduceat(counts, starts, axis=1)


def information_gain(cells: np.ndarray, categorical: bool, label: np.ndarray, weight: np.ndarray) -> float:
    """Bits a patient that a predictor tells of the outcome. A gap tells nothing, as in C4.5."""
    _, counts = binned_counts(cells, categorical, label, weight)
    if counts.shape[1] < 2:
        return 0.0
    gain = information(*counts.sum(axis=1)) - sum(information(*group) for group in counts.T)
    return max(gain, 0.0) / float(weight.sum())
