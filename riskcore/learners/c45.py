"""Quinlan's C4.5 (1993), with the charge for numeric thresholds of its eighth release (1996)."""

import numpy as np
from numba import njit
from scipy.special import ndtri

from riskcore.learners import trees
from riskcore.learners.base import BinaryClassifier
from riskcore.learners.discretise import information, x_log_x
from riskcore.learners.trees import COLUMN, COUNT, FIRST, LEAF, Scratch, Training, Tree

#: Sums of weights that differ by less than this are equal.
SMALL = 1e-6
#: Quinlan's defaults: the least weight in a leaf, and the confidence level of pruning.
MIN_LEAF, CONFIDENCE = 2.0, 0.25


@njit(cache=True)
def _category_test(counts: np.ndarray, others: float, events: float, min_leaf: float) -> tuple[float, float]:
    """Bits gained and bits of split information. The gain is -1 unless two branches are large enough."""
    gain, spread, large = information(others, events), x_log_x(others + events), 0
    for level in range(len(counts)):
        size = counts[level, 0] + counts[level, 1]
        gain -= information(counts[level, 0], counts[level, 1])
        spread -= x_log_x(size)
        large += size >= min_leaf - SMALL
    return (max(gain, 0.0) if large >= 2 else -1.0), spread


@njit(cache=True)
def _number_test(
    counts: np.ndarray, others: float, events: float, min_leaf: float
) -> tuple[float, float, int]:
    """The same for the best threshold, less log2 of the thresholds tried; and the last place below it."""
    total = others + events
    min_side = max(min_leaf, min(0.05 * total, 25.0)) - SMALL
    least, best, best_left, n_tried, left0, left1 = np.inf, 0, 0.0, 0, 0.0, 0.0
    for place in range(len(counts) - 1):
        left0, left1 = left0 + counts[place, 0], left1 + counts[place, 1]
        right = total - left0 - left1
        if left0 + left1 < min_side or right < min_side:
            continue
        n_tried += 1
        next0, next1 = counts[place + 1, 0], counts[place + 1, 1]
        in_run = counts[place, 0] + next0 == 0 or counts[place, 1] + next1 == 0
        if in_run and n_tried > 1 and right - next0 - next1 >= min_side:
            continue  # inside a run of one class, only the first and last allowed thresholds can be best
        rest = information(left0, left1) + information(others - left0, events - left1)
        if rest < least - 1e-9:
            least, best, best_left = rest, place, left0 + left1
    gain = information(others, events) - least - np.log2(max(n_tried, 1))
    return (gain if gain > SMALL else -1.0), information(best_left, total - best_left), best


@njit(cache=True)
def _choose(
    data: Training,
    rows: np.ndarray,
    weight: np.ndarray,
    min_leaf: float,
    averaged: np.ndarray,
    scratch: Scratch,
) -> tuple[int, float]:
    """The column and threshold of highest gain ratio among tests of at least average gain, or LEAF."""
    others, events = trees.class_weights(rows, data.label, weight)
    if others == 0 or events == 0 or others + events < 2 * min_leaf - SMALL:
        return LEAF, 0.0
    tests = np.zeros((len(data.ranks), 3))
    summed, n_summed = 0.0, 0
    for column in range(len(tests)):
        counts = scratch.counts[: trees.tally(data, column, rows, weight, scratch)]
        if data.categorical[column]:
            gain, spread = _category_test(counts, others, events, min_leaf)
        else:
            gain, spread, place = _number_test(counts, others, events, min_leaf)
            if gain >= 0:
                tests[column, 2] = trees.midpoint(data, column, scratch.seen[place], scratch.seen[place + 1])
        tests[column, 0], tests[column, 1] = gain, spread
        if gain >= 0 and averaged[column]:
            summed, n_summed = summed + gain, n_summed + 1
    if n_summed == 0:
        return LEAF, 0.0
    enough = max(summed / n_summed - 1e-3 * (others + events), 0.0)
    best, highest = LEAF, 0.0
    for column in range(len(tests)):
        if tests[column, 0] >= enough and tests[column, 0] > (highest + 1e-9) * tests[column, 1]:
            best, highest = column, tests[column, 0] / tests[column, 1]
    if best == LEAF:
        return LEAF, 0.0
    # A threshold is a value that occurs: the largest in the training rows that is not above the midpoint.
    low, high = data.offsets[best], data.offsets[best + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if data.distinct[middle] <= tests[best, 2] else (low, middle)
    return best, data.distinct[low]


@njit(cache=True)
def _grow(
    data: Training,
    rows: np.ndarray,
    weight: np.ndarray,
    min_leaf: float,
    min_split: int,
    averaged: np.ndarray,
    tree: Tree,
    spans: np.ndarray,
    scratch: Scratch,
) -> int:
    node, size = 0, 1
    while node < size:
        own = rows[spans[node, 0] : spans[node, 1]]
        tree.nodes[node, :] = LEAF
        if len(own) >= min_split:
            column, threshold = _choose(data, own, weight, min_leaf, averaged, scratch)
            if column != LEAF:
                size = trees.split(data, tree, node, column, threshold, size, rows, spans, weight, scratch)
        node += 1
    return size


def grow(
    data: Training, rows: np.ndarray, weight: np.ndarray, min_leaf: float, min_split: int = 2
) -> tuple[Tree, np.ndarray]:
    """An unpruned tree, and each node's span of `rows`, which are reordered in place."""
    # A category with a level for every three rows or so gains by chance, so it does not set the average.
    many_valued = data.categorical & (np.diff(data.offsets) >= 0.3 * weight[rows].sum())
    averaged = ~many_valued | many_valued.all()
    (tree, spans), scratch = trees.seedling(len(rows)), trees.scratch_for(len(weight))
    size = _grow(data, rows, weight, float(min_leaf), min_split, averaged, tree, spans, scratch)
    return trees.trimmed(tree, size), spans[:size]


@njit(cache=True)
def pessimistic_errors(others: float, events: float, confidence: float, z: float) -> float:
    """A leaf's errors at the upper confidence limit of its error rate: exact for none, else Wilson's."""
    total, errors = others + events, min(others, events)
    if total <= 0:
        return 0.0
    at_least_one = max(errors, 1.0)
    limit = max(total, at_least_one)
    if at_least_one + 0.5 < total:
        rate = (at_least_one + 0.5) / total
        width = z * np.sqrt(rate * (1 - rate) / total + z * z / (4 * total * total))
        limit = total * (rate + z * z / (2 * total) + width) / (1 + z * z / total)
    if errors >= 1:
        return limit
    return (1 - errors) * total * (1 - confidence ** (1 / total)) + errors * limit


@njit(cache=True)
def _collapse(data: Training, tree: Tree, rows: np.ndarray, spans: np.ndarray, weight: np.ndarray) -> None:
    """Make a leaf of each subtree that gets no more training rows right than a leaf would."""
    errors = np.zeros(len(spans))
    for node in range(len(spans) - 1, -1, -1):
        errors[node] = min(trees.class_weights(rows[spans[node, 0] : spans[node, 1]], data.label, weight))
        if tree.nodes[node, COLUMN] != LEAF:
            below = 0.0
            for child in range(tree.nodes[node, FIRST], tree.nodes[node, FIRST] + tree.nodes[node, COUNT]):
                below += errors[child]
            if below >= errors[node] - 1e-3:
                tree.nodes[node, COLUMN] = LEAF
            errors[node] = below


@njit(cache=True)
def _errors_if_raised(
    data: Training, tree: Tree, top: int, rows: np.ndarray, weight: np.ndarray, confidence: float, z: float
) -> float:
    """The pessimistic errors of the subtree at `top`, were all of `rows` sent down it."""
    ends = trees.descend(tree, data.categorical, data.values, rows, top)
    reached, errors = np.zeros((len(tree.nodes), 2)), 0.0
    for place in range(len(rows)):
        reached[ends[place], data.label[rows[place]]] += weight[rows[place]]
    for end in ends:
        errors += pessimistic_errors(reached[end, 0], reached[end, 1], confidence, z)
        reached[end, 0] = reached[end, 1] = 0.0
    return errors


@njit(cache=True)
def _prune(
    data: Training,
    tree: Tree,
    rows: np.ndarray,
    spans: np.ndarray,
    weight: np.ndarray,
    confidence: float,
    z: float,
) -> np.ndarray:
    """From the leaves up, replace a subtree by a leaf or by its largest branch where that errs no more.

    Returns the class weights at each node. The stack holds a node on the way down, and ~node on the way up.
    """
    nodes = tree.nodes
    weights, errors = np.zeros((len(nodes), 2)), np.zeros(len(nodes))
    stack, depth = np.zeros(len(nodes) + 1, np.int64), 1
    while depth:
        depth -= 1
        node = max(stack[depth], ~stack[depth])
        own = rows[spans[node, 0] : spans[node, 1]]
        weights[node, 0], weights[node, 1] = trees.class_weights(own, data.label, weight)
        as_leaf = pessimistic_errors(weights[node, 0], weights[node, 1], confidence, z)
        children = range(nodes[node, FIRST], nodes[node, FIRST] + nodes[node, COUNT])
        if nodes[node, COLUMN] == LEAF:
            errors[node] = as_leaf
        elif stack[depth] >= 0:
            staying = rows[trees.distribute(data, tree, node, rows, spans) : spans[node, 1]]
            others, events = trees.class_weights(staying, data.label, weight)
            errors[node] = pessimistic_errors(others, events, confidence, z)
            stack[depth] = ~node
            depth += 1
            for child in children:
                stack[depth] = child
                depth += 1
        else:
            largest = nodes[node, FIRST]
            for child in children:
                errors[node] += errors[child]
                if weights[child, 0] + weights[child, 1] >= weights[largest, 0] + weights[largest, 1] - SMALL:
                    largest = child
            as_branch = _errors_if_raised(data, tree, largest, own, weight, confidence, z)
            if as_leaf <= min(errors[node], as_branch) + 0.1 + SMALL:
                nodes[node, COLUMN], errors[node] = LEAF, as_leaf
            elif as_branch <= errors[node] + 0.1 + SMALL:
                for field in (COLUMN, FIRST, COUNT):
                    nodes[node, field] = nodes[largest, field]
                stack[depth] = node
                depth += 1
    return weights


class C45(BinaryClassifier):
    """Gain-ratio splits, multiway on categories, then error-based pruning with subtree raising.

    The score is the share of events in the leaf. A level that no training row brought to a node takes
    that node's share. Gaps are filled, where Quinlan sends a fraction of the row down every branch.
    """

    def _fit(self, values: np.ndarray, label: np.ndarray, weight: np.ndarray) -> None:
        data, rows = trees.training(values, self.categorical_, label), trees.all_rows(len(label))
        self.tree_, spans = grow(data, rows, weight, MIN_LEAF)
        _collapse(data, self.tree_, rows, spans, weight)
        weights = _prune(data, self.tree_, rows, spans, weight, CONFIDENCE, ndtri(1 - CONFIDENCE))
        self.shares_ = weights[:, 1] / np.maximum(weights.sum(axis=1), 1e-300)
        self.n_leaves_ = trees.count_leaves(self.tree_, data)

    def _score(self, values: np.ndarray) -> np.ndarray:
        rows = trees.all_rows(len(values))
        return self.shares_[trees.descend(self.tree_, self.categorical_, values, rows, 0)]
