"""The tree by which DMI finds patients who are alike, grown on coarse bins because there is one a column."""

from typing import NamedTuple

import numpy as np

from riskcore.stats.learners.kernels.coarse_bins import GAP
from riskcore.stats.learners.kernels.entropy import Logs, logs_for, x_log_x
from riskcore.stats.learners.kernels.jit import inlined, loop

MAX_DEPTH = 6
#: Node n's children are 2n + 1 and 2n + 2.
N_NODES = 2 ** (MAX_DEPTH + 1) - 1


class Binned(NamedTuple):
    """The training rows, as every column's tree sees them."""

    #: Columns x rows.
    bins: np.ndarray
    n_bins: np.ndarray
    categorical: np.ndarray
    weight: np.ndarray
    logs: Logs
    #: For each column, the log of its number of cuts, which is what a split on it must pay.
    prices: np.ndarray


def binned(bins: np.ndarray, n_bins: np.ndarray, categorical: np.ndarray, weight: np.ndarray) -> Binned:
    n_cuts = np.where(categorical & (n_bins > 2), n_bins, n_bins - 1)
    return Binned(bins, n_bins, categorical, weight, logs_for(weight), np.log(np.maximum(n_cuts, 1)))


@inlined
def _number_cut(
    data: Binned,
    column: int,
    rows: np.ndarray,
    own: np.ndarray,
    min_leaf: float,
    most: float,
    tallies: np.ndarray,
) -> tuple[int, float]:
    """The bin whose cut best predicts a number, and twice the log likelihood gained; -1 if none beats `most`.

    `own` has each row's weight and target. A tally holds the weight, the sum, and the sum of squares.
    """
    bins, n_bins, by_level = data.bins[column], data.n_bins[column], data.categorical[column]
    for place in range(len(rows)):
        at, weight, value = bins[rows[place]], own[place, 0], own[place, 1]
        tallies[at, 0] += weight
        tallies[at, 1] += weight * value
        tallies[at, 2] += weight * value * value
    total = summed = squares = 0.0
    for at in range(n_bins):
        total, summed, squares = total + tallies[at, 0], summed + tallies[at, 1], squares + tallies[at, 2]
    centre, cut, n_left, left = summed / total, -1, 0.0, 0.0
    variance = (squares - summed * centre) / total
    for at in range(n_bins if variance * total > 1e-9 else 0):
        n_left = tallies[at, 0] + (0.0 if by_level else n_left)
        left = tallies[at, 1] + (0.0 if by_level else left)
        gain = (left - n_left * centre) ** 2 * total / (n_left * (total - n_left) * variance)
        if (min(n_left, total - n_left) >= min_leaf) & (gain > most + 1e-9):
            cut, most = at, gain
    for at in range(GAP + 1):
        tallies[at, 0] = tallies[at, 1] = tallies[at, 2] = 0.0
    return cut, most


@inlined
def _category_cut(
    data: Binned,
    column: int,
    rows: np.ndarray,
    own: np.ndarray,
    min_leaf: float,
    most: float,
    tallies: np.ndarray,
) -> tuple[int, float]:
    """The same for a category, less its extra classes. A tally holds the weight of each class."""
    bins, n_bins, by_level = data.bins[column], data.n_bins[column], data.categorical[column]
    known, left, logs = tallies[-2], tallies[-1], data.logs
    for place in range(len(rows)):
        tallies[bins[rows[place]], np.uint8(own[place, 1])] += own[place, 0]
    total, whole, n_classes, cut = 0.0, 0.0, 0, -1
    for slot in range(len(known)):
        known[slot] = left[slot] = 0.0
        for at in range(n_bins):
            known[slot] += tallies[at, slot]
        total, whole, n_classes = (
            total + known[slot],
            whole - x_log_x(logs, known[slot]),
            n_classes + (known[slot] > 0),
        )
    for at in range(n_bins):
        n_left, bits = 0.0, whole + x_log_x(logs, total)
        for slot in range(len(known)):
            left[slot] = tallies[at, slot] + (0.0 if by_level else left[slot])
            bits += x_log_x(logs, left[slot]) + x_log_x(logs, known[slot] - left[slot])
            n_left, tallies[at, slot] = n_left + left[slot], 0.0
        bits -= x_log_x(logs, n_left) + x_log_x(logs, total - n_left)
        gain = 2 * np.log(2.0) * bits - 2 * max(n_classes - 2, 0)
        if (min(n_left, total - n_left) >= min_leaf) & (gain > most + 1e-9):
            cut, most = at, gain
    tallies[GAP] = 0.0
    return cut, most


@loop
def _best_split(
    data: Binned,
    predictors: np.ndarray,
    rows: np.ndarray,
    own: np.ndarray,
    is_number: bool,
    min_leaf: float,
    tallies: np.ndarray,
) -> tuple[int, int]:
    """The column and bin of the best split, or -1 where none beats what chance offers among so many."""
    best, cut, most = -1, 0, 2 * np.log(len(predictors) + 1.0) + 2
    for column in predictors:
        price = data.prices[column]
        if is_number:
            at, gain = _number_cut(data, column, rows, own, min_leaf, most + price, tallies)
        else:
            at, gain = _category_cut(data, column, rows, own, min_leaf, most + price, tallies)
        if at >= 0:
            best, cut, most = column, at, gain - price
    return best, cut


def _divide(
    bins: np.ndarray, categorical: np.ndarray, rows: np.ndarray, column: int, cut: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that go left, go right, and stay because they lack the predictor."""
    at = bins[column, rows]
    left, staying = at == cut if categorical[column] else at <= cut, at == GAP
    return rows[left], rows[~(left | staying)], rows[staying]


def grow(
    data: Binned,
    predictors: np.ndarray,
    rows: np.ndarray,
    target: np.ndarray,
    n_classes: int,
    min_leaf: float,
) -> tuple[dict[int, tuple[int, int]], dict[int, np.ndarray]]:
    """The splits (column, bin) and the rows of each node, parents first. `n_classes` is 0 for a number."""
    splits, members, waiting = {}, {0: rows}, [0]
    pairs, tallies = np.column_stack([data.weight, target]), np.zeros((GAP + 3, n_classes or 3))
    for node in waiting:
        rows = members[node]
        own = pairs[rows]
        if node >= N_NODES // 2 or own[:, 0].sum() < 2 * min_leaf or (own[:, 1] == own[0, 1]).all():
            continue
        column, cut = _best_split(data, predictors, rows, own, n_classes == 0, min_leaf, tallies)
        if column >= 0:
            splits[node] = column, cut
            members[2 * node + 1], members[2 * node + 2], _ = _divide(
                data.bins, data.categorical, rows, column, cut
            )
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
