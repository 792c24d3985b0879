"""The tree by which DMI finds patients who are alike, grown on coarse bins because there is one a column."""

import numpy as np
from numba import njit

from riskcore.learners.discretise import x_log_x

#: Bins 0 to GAP - 1 hold a number's quantiles or a category's commonest levels.
GAP = 32
MAX_DEPTH = 6
#: Node n's children are 2n + 1 and 2n + 2.
N_NODES = 2 ** (MAX_DEPTH + 1) - 1


@njit(cache=True, inline="always")
def _gain(left: np.ndarray, known: np.ndarray, is_number: bool, min_leaf: float) -> float:
    """Twice the log likelihood that a split gains, less its extra classes; 0 if a side is too small.

    A tally holds the weight, then a number's sum and sum of squares, or else the weight of each class.
    """
    n_left, n_right = left[0], known[0] - left[0]
    if min(n_left, n_right) < min_leaf:
        return 0.0
    if is_number:
        spread = known[2] - known[1] ** 2 / known[0]
        explained = left[1] ** 2 / n_left + (known[1] - left[1]) ** 2 / n_right - known[1] ** 2 / known[0]
        return known[0] * explained / spread if spread > 1e-9 else 0.0
    bits, n_classes = x_log_x(known[0]) - x_log_x(n_left) - x_log_x(n_right), 0
    for slot in range(1, len(known)):
        if known[slot] > 0:
            bits += x_log_x(left[slot]) + x_log_x(known[slot] - left[slot]) - x_log_x(known[slot])
            n_classes += 1
    return 2 * np.log(2.0) * bits - 2 * max(n_classes - 2, 0)


@njit(cache=True, error_model="numpy")
def _best_split(
    bins: np.ndarray,
    n_bins: np.ndarray,
    categorical: np.ndarray,
    predictors: np.ndarray,
    rows: np.ndarray,
    target: np.ndarray,
    weight: np.ndarray,
    n_classes: int,
    min_leaf: float,
) -> tuple[int, int]:
    """The column and bin of the best split, or -1 where none beats what chance offers among so many."""
    is_number = n_classes == 0
    slots = 3 if is_number else n_classes + 1
    tallies, known, left = np.zeros((GAP + 1, slots)), np.zeros(slots), np.zeros(slots)
    own_weight, own_target = np.empty(len(rows)), np.empty(len(rows))
    own_slot = np.empty(len(rows), np.uint8)
    for place in range(len(rows)):
        own_weight[place], own_target[place] = weight[rows[place]], target[rows[place]]
        own_slot[place] = 0 if is_number else own_target[place] + 1
    best, cut, most = -1, 0, 2 * np.log(len(predictors) + 1.0) + 2
    for column in predictors:
        for slot in range(slots):
            known[slot] = left[slot] = 0.0
            for at in range(n_bins[column]):
                tallies[at, slot] = 0.0
        if is_number:
            for place in range(len(rows)):
                at, w, value = bins[column, rows[place]], own_weight[place], own_target[place]
                tallies[at, 0] += w
                tallies[at, 1] += w * value
                tallies[at, 2] += w * value * value
        else:
            for place in range(len(rows)):
                tallies[bins[column, rows[place]], own_slot[place]] += own_weight[place]
        for at in range(n_bins[column]):
            for slot in range(slots - 1, -1, -1):
                known[slot] += tallies[at, slot]
                if slot and not is_number:
                    tallies[at, 0] += tallies[at, slot]
        n_cuts = n_bins[column] if categorical[column] and n_bins[column] > 2 else n_bins[column] - 1
        price = np.log(max(n_cuts, 1))
        for at in range(n_cuts):
            if tallies[at, 0] == 0:
                continue
            for slot in range(slots):
                left[slot] = tallies[at, slot] + (0.0 if categorical[column] else left[slot])
            gain = _gain(left, known, is_number, min_leaf) - price
            if gain > most + 1e-9:
                best, cut, most = column, at, gain
    return best, cut


def _divide(
    bins: np.ndarray, categorical: np.ndarray, rows: np.ndarray, column: int, cut: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that go left, go right, and stay because they lack the predictor."""
    at = bins[column, rows]
    left, staying = at == cut if categorical[column] else at <= cut, at == GAP
    return rows[left], rows[~(left | staying)], rows[staying]


def grow(
    bins: np.ndarray,
    n_bins: np.ndarray,
    categorical: np.ndarray,
    predictors: np.ndarray,
    rows: np.ndarray,
    target: np.ndarray,
    weight: np.ndarray,
    n_classes: int,
    min_leaf: float,
) -> tuple[dict[int, tuple[int, int]], dict[int, np.ndarray]]:
    """The splits (column, bin) and the rows of each node, parents first. `n_classes` is 0 for a number."""
    splits, members, waiting = {}, {0: rows}, [0]
    for node in waiting:
        own = members[node]
        if node >= N_NODES // 2 or weight[own].sum() < 2 * min_leaf or np.ptp(target[own]) == 0:
            continue
        column, cut = _best_split(
            bins, n_bins, categorical, predictors, own, target, weight, n_classes, min_leaf
        )
        if column >= 0:
            splits[node] = column, cut
            members[2 * node + 1], members[2 * node + 2], _ = _divide(bins, categorical, own, column, cut)
            waiting += [2 * node + 1, 2 * node + 2]
    return splits, members


def settle(
    splits: dict[int, tuple[int, int]], bins: np.ndarray, categorical: np.ndarray, rows: np.ndarray
) -> dict[int, np.ndarray]:
    """By node, the rows that come to rest there: at a leaf, or at the first split that they cannot answer."""
    resting = {0: rows}
    for node, (column, cut) in splits.items():
        divided = _divide(bins, categorical, resting[node], column, cut)
        resting[2 * node + 1], resting[2 * node + 2], resting[node] = divided
    return {node: own for node, own in resting.items() if len(own)}
