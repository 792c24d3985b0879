"""The logistic model tree of Landwehr, Hall and Frank (2005)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.special import expit
from sklearn.utils import check_random_state

from riskcore.learners import c45, trees
from riskcore.learners.base import BinaryClassifier
from riskcore.learners.encoding import Encoding
from riskcore.learners.trees import COLUMN, LEAF, Training, Tree

INNER_FOLDS = 5
#: A node with fewer rows keeps its parent's model as it is.
MIN_BOOSTED = 5
#: Working responses are cut off here, which keeps badly fitted rows from taking over.
MAX_RESPONSE = 3.0


def padded(inputs: np.ndarray) -> np.ndarray:
    """Single-precision inputs, widened with zeros to whole vector registers."""
    wide = np.zeros((len(inputs), (inputs.shape[1] // 16 + 1) * 16), np.float32)
    wide[:, : inputs.shape[1]] = inputs
    return wide


@njit(cache=True, fastmath={"contract"})
def _moments(cells: np.ndarray, w: np.ndarray, wz: np.ndarray, out: np.ndarray) -> None:
    """Each column's sums of w x, w x x and w z x. Four rows at a time spare most of the writing."""
    out[:] = 0
    first, second, cross = out[0], out[1], out[2]
    for row in range(0, len(cells), 4):
        w0, w1, w2, w3 = w[row], w[row + 1], w[row + 2], w[row + 3]
        z0, z1, z2, z3 = wz[row], wz[row + 1], wz[row + 2], wz[row + 3]
        for column in range(cells.shape[1]):
            a, b = cells[row, column], cells[row + 1, column]
            c, d = cells[row + 2, column], cells[row + 3, column]
            first[column] += w0 * a + w1 * b + w2 * c + w3 * d
            second[column] += w0 * a * a + w1 * b * b + w2 * c * c + w3 * d * d
            cross[column] += z0 * a + z1 * b + z2 * c + z3 * d


@njit(cache=True, error_model="numpy")
def boost(
    inputs: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    rows: np.ndarray,
    log_odds: np.ndarray,
    rounds: int,
) -> np.ndarray:
    """LogitBoost on one-predictor regressions (Friedman, Hastie and Tibshirani 2000), for two classes.

    It refines `log_odds` on `rows` in place, and returns each round's column, slope and intercept.
    """
    n_rows, width = len(rows), inputs.shape[1]
    # Measured from the first row, a column that is constant here is exactly zero, and is never chosen.
    origin = inputs[rows[0]]
    cells = np.zeros(((n_rows + 3) // 4 * 4, width), np.float32)
    for place in range(n_rows):
        for column in range(width):
            cells[place, column] = inputs[rows[place], column] - origin[column]
    w, wz = np.zeros(len(cells), np.float32), np.zeros(len(cells), np.float32)
    moments, steps = np.zeros((3, width), np.float32), np.zeros((rounds, 3))
    for step in range(rounds):
        total = pull = 0.0
        for place in range(n_rows):
            row = rows[place]
            sign = 2.0 * label[row] - 1.0
            wrong = 1 / (1 + np.exp(min(sign * log_odds[row], 30.0)))
            w[place] = weight[row] * wrong * max(1 - wrong, 1 / MAX_RESPONSE)
            wz[place] = weight[row] * wrong * sign
            total, pull = total + w[place], pull + wz[place]
        _moments(cells, w, wz, moments)
        best, most, slope, mean = 0, 0.0, 0.0, 0.0
        per_weight = 1 / total
        for column in range(width):
            centre = moments[0, column] * per_weight
            spread = moments[1, column] - centre * moments[0, column]
            cross = moments[2, column] - centre * pull
            if cross * cross > most * spread and spread > 1e-4 * moments[1, column]:
                best, most, slope, mean = column, cross * cross / spread, cross / spread, centre
        intercept = pull * per_weight - slope * mean
        for place in range(n_rows):
            log_odds[rows[place]] += intercept + slope * cells[place, best]
        steps[step, 0], steps[step, 1], steps[step, 2] = best, slope, intercept - slope * origin[best]
    return steps


class _Grown(NamedTuple):
    tree: Tree
    parents: np.ndarray
    #: Each node's slopes, and last its intercept.
    models: np.ndarray
    #: The price of a leaf, as a training error rate, from which each node is better left unsplit.
    prices: np.ndarray


@njit(cache=True)
def _node_models(
    inputs: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    rows: np.ndarray,
    spans: np.ndarray,
    parents: np.ndarray,
    rounds: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's model, boosted on from its parent's, and the weight of its rows that it gets wrong."""
    models, errors = np.zeros((len(spans), inputs.shape[1] + 1)), np.zeros(len(spans))
    log_odds = np.zeros(len(label))
    for node in range(len(spans)):
        own = rows[spans[node, 0] : spans[node, 1]]
        for column in range(models.shape[1] if node else 0):
            models[node, column] = models[parents[node], column]
        steps = boost(
            inputs, label, weight, own, log_odds, rounds if len(own) >= MIN_BOOSTED or not node else 0
        )
        for step in range(len(steps)):
            models[node, int(steps[step, 0])] += steps[step, 1]
            models[node, -1] += steps[step, 2]
        for row in own:
            errors[node] += weight[row] * ((log_odds[row] > 0) != label[row])
    return models, errors


@njit(cache=True)
def weakest_links(parents: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """CART's cost-complexity pruning: the price of a leaf at which each split goes, and 0 for a leaf."""
    size = len(parents)
    prices, standing = np.zeros(size), np.zeros(size, np.bool_)
    for node in range(1, size):
        standing[parents[node]] = True
    price = 0.0
    while standing[0]:
        below, leaves, savings, weakest = np.zeros(size), np.zeros(size), np.zeros(size), -1
        for node in range(size - 1, -1, -1):
            if not standing[node]:
                below[node], leaves[node] = errors[node], 1
            else:
                savings[node] = (errors[node] - below[node]) / (leaves[node] - 1)
                if weakest < 0 or savings[node] < savings[weakest]:
                    weakest = node
            if node:
                below[parents[node]] += below[node]
                leaves[parents[node]] += leaves[node]
        if savings[weakest] > price + 1e-12:
            price = savings[weakest]
        for node in range(weakest, size):
            if standing[node] and (node == weakest or not standing[parents[node]]):
                standing[node], prices[node] = False, price
    return prices


def _log_odds(models: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Each row under its own model."""
    return np.einsum("ij,ij->i", models[:, : inputs.shape[1]], inputs) + models[:, -1]


def _pruned(grown: _Grown, price: float) -> Tree:
    nodes = grown.tree.nodes.copy()
    nodes[grown.prices <= price, COLUMN] = LEAF
    return Tree(nodes, grown.tree.marks)


@dataclass(eq=False, repr=False)
class LogisticModelTree(BinaryClassifier):
    """A C4.5-style tree with a logistic model at every node, inherited from its parent and refined.

    The boosting rounds are chosen once, at the root, by cross-validated log loss: the published error
    rate often chooses a constant model on a rare outcome. The tree is pruned by cross-validated error.
    """

    min_split: int = 15
    max_rounds: int = 200
    random_state: int | None = None

    def _fit(self, values: np.ndarray, label: np.ndarray, weight: np.ndarray) -> None:
        self.encoding_ = Encoding.learn(values, self.categorical_, label, weight, "standard")
        inputs, data = padded(self.encoding_(values)), trees.training(values, self.categorical_, label)
        shuffled = check_random_state(self.random_state).permutation(len(label))
        dealt = shuffled[np.argsort(label[shuffled], kind="stable")].astype(np.uint32)
        fold = np.arange(len(label)) % INNER_FOLDS
        folds = [(np.sort(dealt[fold != k]), dealt[fold == k]) for k in np.unique(fold)]

        self.rounds_ = self._choose_rounds(inputs, label, weight, folds)
        grown = self._grow(data, inputs, weight, trees.all_rows(len(label)))
        steps = np.unique(np.append(grown.prices, 0.0))
        prices = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)
        errors = np.zeros(len(prices))
        for train, test in folds if len(prices) > 1 else ():
            errors += _held_out_errors(
                self._grow(data, inputs, weight, train), data, inputs, weight, test, prices
            )
        simplest_best = np.flatnonzero(errors <= errors.min() + 1e-9)[-1]
        self.tree_, self.models_ = _pruned(grown, prices[simplest_best]), grown.models
        self.n_leaves_ = trees.count_leaves(self.tree_, data)

    def _choose_rounds(
        self,
        inputs: np.ndarray,
        label: np.ndarray,
        weight: np.ndarray,
        folds: list[tuple[np.ndarray, np.ndarray]],
    ) -> int:
        loss = np.zeros(self.max_rounds)
        for train, test in folds:
            columns, slopes, intercepts = boost(
                inputs, label, weight, train, np.zeros(len(label)), len(loss)
            ).T
            log_odds = np.cumsum(inputs[test][:, columns.astype(np.intp)] * slopes + intercepts, axis=1)
            against = log_odds * (1 - 2.0 * label[test, None])
            loss += weight[test] @ (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))
        return int(loss.argmin()) + 1

    def _grow(self, data: Training, inputs: np.ndarray, weight: np.ndarray, rows: np.ndarray) -> _Grown:
        tree, spans = c45.grow(data, rows, weight, min_leaf=2, min_split=self.min_split)
        parents = trees.parents_of(tree)
        models, errors = _node_models(inputs, data.label, weight, rows, spans, parents, self.rounds_)
        return _Grown(tree, parents, models, weakest_links(parents, errors / weight[rows].sum()))

    def _score(self, values: np.ndarray) -> np.ndarray:
        ends = trees.descend(self.tree_, self.categorical_, values, trees.all_rows(len(values)), 0)
        return expit(_log_odds(self.models_[ends], self.encoding_(values)))


def _held_out_errors(
    grown: _Grown,
    data: Training,
    inputs: np.ndarray,
    weight: np.ndarray,
    rows: np.ndarray,
    prices: np.ndarray,
) -> np.ndarray:
    """The weight of `rows` that the tree gets wrong when pruned at each price, less its root's."""

    def wrong(nodes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return weight[rows] * ((_log_odds(grown.models[nodes], inputs[rows]) > 0) != data.label[rows])

    # Climb from where each row rests, charging each split with the change that it made to the row's error.
    nodes = trees.descend(grown.tree, data.categorical, data.values, rows, 0)
    errors, change = wrong(nodes, rows), np.zeros(len(grown.parents))
    while (climbing := nodes > 0).any():
        nodes, rows, below = grown.parents[nodes[climbing]], rows[climbing], errors[climbing]
        errors = wrong(nodes, rows)
        change += np.bincount(nodes, below - errors, len(change))
    return (grown.prices > prices[:, None]) @ change
