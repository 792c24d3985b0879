"""Trees as flat arrays, and the compiled steps that C4.5, the model tree and the forest all grow by.

A number splits in two. A category splits into one child for each level among the node's rows, and a row
with any other level stays at the node. Children are consecutive and come after their parent.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import boolean, njit
from numba.extending import intrinsic

LEAF = -1
#: The columns of `Tree.nodes`.
COLUMN, FIRST, COUNT = 0, 1, 2


class Tree(NamedTuple):
    #: For each node, the column that it splits on or LEAF, its first child, and how many children it has.
    nodes: np.ndarray
    #: A child's level or, for the first child of a numeric split, the largest value that goes to it.
    marks: np.ndarray


class Training(NamedTuple):
    """Training rows. Their ranks (columns x rows) are found once, so that no node has to sort."""

    values: np.ndarray
    categorical: np.ndarray
    label: np.ndarray
    ranks: np.ndarray
    #: Column c's ordered distinct values are `distinct[offsets[c] : offsets[c + 1]]`.
    distinct: np.ndarray
    offsets: np.ndarray


class Scratch(NamedTuple):
    """Working space. `tally` leaves its answer in `seen` and `counts`, and the first three at zero."""

    totals: np.ndarray
    bits: np.ndarray
    words: np.ndarray
    seen: np.ndarray
    counts: np.ndarray


def training(values: np.ndarray, categorical: np.ndarray, label: np.ndarray) -> Training:
    columns = values.T.copy()
    order = columns.argsort(axis=1)
    ordered = np.take_along_axis(columns, order, axis=1)
    new = np.ones(columns.shape, bool)
    new[:, 1:] = ordered[:, 1:] > ordered[:, :-1]
    ranks = np.empty(columns.shape, np.uint32)
    np.put_along_axis(ranks, order, new.cumsum(axis=1) - 1, axis=1)
    return Training(values, categorical, label, ranks, ordered[new], np.append(0, new.sum(axis=1).cumsum()))


def scratch_for(n_rows: int) -> Scratch:
    bits, words = np.zeros(n_rows // 64 + 1, np.int64), np.zeros(n_rows // 4096 + 1, np.int64)
    return Scratch(np.zeros((n_rows, 2)), bits, words, np.zeros(n_rows, np.int64), np.zeros((n_rows, 2)))


def seedling(n_rows: int) -> tuple[Tree, np.ndarray]:
    """Room for the largest tree on so many rows, and for each node's span of the shuffled rows."""
    spans = np.empty((2 * n_rows, 2), np.int64)
    spans[0] = 0, n_rows
    return Tree(np.empty((2 * n_rows, 3), np.int32), np.empty(2 * n_rows)), spans


def trimmed(tree: Tree, size: int) -> Tree:
    tree.marks[0] = 0.0
    return Tree(tree.nodes[:size].copy(), tree.marks[:size].copy())


def _count_trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


#: The place of a word's lowest set bit, as one machine instruction.
_lowest_bit: Any = intrinsic(_count_trailing_zeros)


@njit(cache=True)
def tally(data: Training, column: int, rows: np.ndarray, weight: np.ndarray, scratch: Scratch) -> int:
    """Put the ranks among `rows` in order, with the class weights at each, and return how many there are."""
    ranks, label = data.ranks, data.label
    totals, bits, words, seen, counts = scratch
    n_ranks, found = data.offsets[column + 1] - data.offsets[column], 0
    if n_ranks <= len(rows):
        for row in rows:
            totals[ranks[column, row], label[row]] += weight[row]
        for rank in range(n_ranks):
            seen[found] = rank
            found += totals[rank, 0] + totals[rank, 1] > 0
    else:
        # Few rows among many ranks: a bit marks each rank, and another each word of bits that is in use.
        for row in rows:
            rank = ranks[column, row]
            totals[ranks[column, row], label[row]] += weight[row]
            bits[np.uint64(rank >> 6)] |= 1 << (rank & 63)
            words[np.uint64(rank >> 12)] |= 1 << ((rank >> 6) & 63)
        for top in range((n_ranks >> 12) + 1):
            in_use, words[top] = words[top], 0
            while in_use:
                word = (top << 6) + _lowest_bit(in_use)
                in_use &= in_use - 1
                marked, bits[word] = bits[word], 0
                while marked:
                    seen[found] = (word << 6) + _lowest_bit(marked)
                    marked &= marked - 1
                    found += 1
    for place in range(found):
        at = np.uint64(seen[place])
        counts[place, 0], counts[place, 1] = totals[at, 0], totals[at, 1]
        totals[at, 0] = totals[at, 1] = 0.0
    return found


@njit(cache=True)
def class_weights(rows: np.ndarray, label: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    others = events = 0.0
    for row in rows:
        others += weight[row] * (1 - label[row])
        events += weight[row] * label[row]
    return others, events


@njit(cache=True)
def midpoint(data: Training, column: int, below: int, above: int) -> float:
    """A value from the one of rank `below` up to, but never at, the one of rank `above`."""
    low, high = data.distinct[data.offsets[column] + below], data.distinct[data.offsets[column] + above]
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@njit(cache=True, inline="always")
def child_of(nodes: np.ndarray, marks: np.ndarray, node: int, categorical: bool, value: float) -> int:
    """The child that takes this value, or the node itself where none does."""
    child = nodes[node, FIRST]
    if not categorical:
        return child + (value > marks[child])
    count = nodes[node, COUNT]
    while count > 1:
        half = count >> 1
        child += half * (marks[child + half] <= value)
        count -= half
    return child if marks[child] == value else node


@njit(cache=True)
def distribute(data: Training, tree: Tree, node: int, rows: np.ndarray, spans: np.ndarray) -> int:
    """Order a node's rows by child, set the children's spans, and return where the rows that stay begin."""
    nodes, marks = tree
    column, first, count = nodes[node, COLUMN], nodes[node, FIRST], nodes[node, COUNT]
    cells, categorical = data.values[:, column], data.categorical[column]
    start, stop = spans[node, 0], spans[node, 1]
    moved = np.empty((stop - start, 2), np.uint32)
    for child in range(first, first + count):
        spans[child, 1] = 0
    for place in range(stop - start):
        row = rows[start + place]
        child = child_of(nodes, marks, node, categorical, cells[row])
        moved[place, 0], moved[place, 1] = row, child
        spans[child, 1] += child != node
    for child in range(first, first + count):
        size = spans[child, 1]
        spans[child, 0] = spans[child, 1] = start
        start += size
    spans[node, 1] = start
    for place in range(len(moved)):
        rows[spans[moved[place, 1], 1]] = moved[place, 0]
        spans[moved[place, 1], 1] += 1
    return start


@njit(cache=True)
def split(
    data: Training,
    tree: Tree,
    node: int,
    column: int,
    threshold: float,
    size: int,
    rows: np.ndarray,
    spans: np.ndarray,
    weight: np.ndarray,
    scratch: Scratch,
) -> int:
    """Give a node its children, after the `size` nodes that the tree has, and return the new size."""
    count = 2
    tree.marks[size] = tree.marks[size + 1] = threshold
    if data.categorical[column]:
        count = tally(data, column, rows[spans[node, 0] : spans[node, 1]], weight, scratch)
        for child in range(count):
            tree.marks[size + child] = data.distinct[data.offsets[column] + scratch.seen[child]]
    tree.nodes[node, COLUMN], tree.nodes[node, FIRST], tree.nodes[node, COUNT] = column, size, count
    distribute(data, tree, node, rows, spans)
    return size + count


@njit(cache=True, inline="always")
def resting(
    nodes: np.ndarray, marks: np.ndarray, categorical: np.ndarray, values: np.ndarray, row: int, node: int
) -> int:
    """The node at which a row comes to rest, starting from `node`."""
    last = -1
    while node != last and nodes[node, COLUMN] != LEAF:
        column, last = nodes[node, COLUMN], node
        node = child_of(nodes, marks, node, categorical[column], values[row, column])
    return node


@njit(cache=True)
def descend(
    tree: Tree, categorical: np.ndarray, values: np.ndarray, rows: np.ndarray, top: int
) -> np.ndarray:
    nodes, marks = tree
    ends = np.empty(len(rows), np.int64)
    for place in range(len(rows)):
        ends[place] = resting(nodes, marks, categorical, values, rows[place], top)
    return ends


def all_rows(n_rows: int) -> np.ndarray:
    return np.arange(n_rows, dtype=np.uint32)


def parents_of(tree: Tree) -> np.ndarray:
    """Each node's parent; -1 for the root and for nodes that pruning has cut off."""
    parents = np.full(len(tree.nodes), -1)
    for node in np.flatnonzero(tree.nodes[:, COLUMN] != LEAF):
        if node == 0 or parents[node] >= 0:
            _, first, count = tree.nodes[node]
            parents[first : first + count] = node
    return parents


def count_leaves(tree: Tree, data: Training) -> int:
    """Leaves as C4.5 counts them: a category has a branch for every level, even one that no row took."""
    columns = tree.nodes[np.setdiff1d(parents_of(tree), [-1]), COLUMN]
    branches = np.where(data.categorical, np.diff(data.offsets), 2)
    return 1 + int((branches[columns] - 1).sum())
