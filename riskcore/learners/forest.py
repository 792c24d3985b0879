"""Breiman's (2001) random forest, with entropy, multiway category splits and bootstrap by weight."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy.special import xlogy
from sklearn.utils import check_random_state

from riskcore.learners import trees
from riskcore.learners.base import BinaryClassifier
from riskcore.learners.trees import COLUMN, LEAF, Scratch, Training, Tree


@njit(cache=True, inline="always")
def _information(x_log_x: np.ndarray, others: float, events: float) -> float:
    return x_log_x[np.uint32(others + events)] - x_log_x[np.uint32(others)] - x_log_x[np.uint32(events)]


@njit(cache=True)
def _grow(
    data: Training,
    draws: np.ndarray,
    rows: np.ndarray,
    n_tried: int,
    state: int,
    x_log_x: np.ndarray,
    tree: Tree,
    spans: np.ndarray,
    scratch: Scratch,
    shares: np.ndarray,
    importance: np.ndarray,
) -> int:
    """Grow one tree on rows drawn `draws` times each, fill `shares`, add to `importance`; return its size."""
    counts, seen = scratch.counts, scratch.seen
    order = np.arange(len(data.ranks))
    node, size = 0, 1
    while node < size:
        own = rows[spans[node, 0] : spans[node, 1]]
        others, events = trees.class_weights(own, data.label, draws)
        shares[node] = events / (others + events)
        tree.nodes[node, :] = LEAF
        whole = _information(x_log_x, others, events)
        least, best, below, above = whole - 1e-9, LEAF, 0, 0
        for tried in range(len(order) if others > 0 and events > 0 else 0):
            if tried >= n_tried and best != LEAF:
                break
            state = state * 6364136223846793005 + 1442695040888963407  # Knuth's 64-bit generator
            pick = tried + ((((state >> 33) & 0x7FFFFFFF) * (len(order) - tried)) >> 31)
            column = order[pick]
            order[pick], order[tried] = order[tried], column
            found = trees.tally(data, column, own, draws, scratch)
            if data.categorical[column]:
                rest = 0.0
                for level in range(found):
                    rest += _information(x_log_x, counts[level, 0], counts[level, 1])
                if rest < least:
                    least, best = rest, column
                continue
            left0 = left1 = 0.0
            for place in range(found - 1):
                left0, left1 = left0 + counts[place, 0], left1 + counts[place, 1]
                rest = _information(x_log_x, left0, left1) + _information(
                    x_log_x, others - left0, events - left1
                )
                if rest < least:
                    least, best, below, above = rest, column, seen[place], seen[place + 1]
        if best != LEAF:
            importance[best] += whole - least
            threshold = 0.0 if data.categorical[best] else trees.midpoint(data, best, below, above)
            size = trees.split(data, tree, node, best, threshold, size, rows, spans, draws, scratch)
        node += 1
    return size


@njit(cache=True)
def _add_swaps(
    tree: Tree,
    shares: np.ndarray,
    categorical: np.ndarray,
    values: np.ndarray,
    donors: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Add how one tree's vote moves with each swap. Only the columns on a row's own path can move it."""
    nodes, marks = tree
    swapped_for = np.full(values.shape[1], -1)
    for row in range(len(values)):
        cells, node, last = values[row], 0, -1
        vote = shares[trees.resting(nodes, marks, categorical, values, row, node)]
        while node != last and nodes[node, COLUMN] != LEAF:
            column, last = nodes[node, COLUMN], node
            own = cells[column]
            for donor in range(len(donors) if swapped_for[column] != row else 0):
                cells[column] = donors[donor, row, column]
                changes[row, column, donor] += (
                    shares[trees.resting(nodes, marks, categorical, values, row, node)] - vote
                )
            cells[column], swapped_for[column] = own, row
            node = trees.child_of(nodes, marks, node, categorical[column], own)


@dataclass(eq=False, repr=False)
class Forest(BinaryClassifier):
    """Unpruned trees that try floor(log2 p) + 1 predictors a split, and more until one of them gains.

    Weights act through the bootstrap: each tree draws as many rows as there are, in proportion to weight.
    `feature_importances_` is each predictor's share of the entropy removed, weighted by the rows reached.
    """

    n_trees: int = 100
    random_state: int | None = None

    def _fit(self, values: np.ndarray, label: np.ndarray, weight: np.ndarray) -> None:
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        n_rows, n_columns = values.shape
        data, scratch = trees.training(values, self.categorical_, label), trees.scratch_for(n_rows)
        x_log_x = xlogy(np.arange(n_rows + 1), np.arange(n_rows + 1))
        tree, spans = trees.seedling(n_rows)
        shares, importance = np.empty(len(spans)), np.zeros(n_columns)
        chances, n_tried = weight / weight.sum(), n_columns.bit_length()
        self.trees_: list[tuple[Tree, np.ndarray]] = []
        for state in random.integers(2**63, size=self.n_trees):
            draws = random.multinomial(n_rows, chances).astype(np.float64)
            rows = np.flatnonzero(draws).astype(np.uint32)
            spans[0] = 0, len(rows)
            size = _grow(data, draws, rows, n_tried, state, x_log_x, tree, spans, scratch, shares, importance)
            self.trees_.append((trees.trimmed(tree, size), shares[:size].copy()))
        self.feature_importances_ = importance / (importance.sum() or 1.0)

    def _score(self, values: np.ndarray) -> np.ndarray:
        rows, votes = trees.all_rows(len(values)), np.zeros(len(values))
        for tree, shares in self.trees_:
            votes += shares[trees.descend(tree, self.categorical_, values, rows, 0)]
        return votes / len(self.trees_)

    def swapped_scores(self, X: ArrayLike, donors: Sequence[ArrayLike] | np.ndarray) -> np.ndarray:
        """The scores (columns x donors x rows) when one column at a time comes from a table in `donors`."""
        values, others = self._checked(X), np.array([self._checked(table) for table in donors], order="C")
        changes = np.zeros((len(values), values.shape[1], len(others)))
        for tree, shares in self.trees_:
            _add_swaps(tree, shares, self.categorical_, values, others, changes)
        return self._score(values) + changes.transpose(1, 2, 0) / len(self.trees_)
