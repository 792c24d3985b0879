"""The logistic model tree of Landwehr, Hall and Frank (2005)."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.utils import check_random_state

from riskcore.learners import c45, trees
from riskcore.learners.base import BinaryClassifier
from riskcore.learners.encoding import Encoding
from riskcore.learners.logitboost import boost, padded
from riskcore.learners.trees import COLUMN, LEAF, Training, Tree

INNER_FOLDS = 5
#: A node with fewer rows keeps its parent's model as it is.
MIN_BOOSTED = 5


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


class LogisticModelTree(BinaryClassifier):
    """A C4.5-style tree with a logistic model at every node, inherited from its parent and refined.

    The boosting rounds are chosen once, at the root, by cross-validated log loss: the published error
    rate often chooses a constant model on a rare outcome. The tree is pruned by cross-validated error.
    """

    def __init__(
        self,
        categorical: ArrayLike | None = None,
        min_split: int = 15,
        max_rounds: int = 200,
        random_state: int | None = None,
    ) -> None:
        self.categorical = categorical
        self.min_split = min_split
        self.max_rounds = max_rounds
        self.random_state = random_state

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
