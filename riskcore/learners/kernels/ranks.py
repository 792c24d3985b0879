"""Each cell's rank in its column. It is found once, so that no tree, bin or encoding has to sort."""

from typing import NamedTuple

import numpy as np

from riskcore.learners.kernels.jit import loop


class Ranked(NamedTuple):
    values: np.ndarray
    categorical: np.ndarray
    label: np.ndarray
    #: Columns x rows. A gap ranks after every distinct value.
    ranks: np.ndarray
    #: Column c's ordered distinct values are `distinct[offsets[c] : offsets[c + 1]]`.
    distinct: np.ndarray
    offsets: np.ndarray


@loop
def _rank(columns: np.ndarray, ordered: np.ndarray, data: Ranked) -> None:
    for column in range(len(ordered)):
        distinct, ranks, found, last = data.distinct[data.offsets[column] :], data.ranks[column], 0, -np.inf
        for value in ordered[column]:
            distinct[found] = value
            found += value > last
            last = value
        data.offsets[column + 1] = data.offsets[column] + found
        # A binary search for all rows in step, so that none waits on a branch. A gap passes every value.
        ranks[:], span, cells = 0, found + 1, columns[column]
        while span > 1:
            half = np.uint32(span >> 1)
            for row in range(len(ranks)):
                ranks[row] += half * (not cells[row] <= distinct[ranks[row] + half - np.uint32(1)])
            span -= span >> 1


def ranked(values: np.ndarray, categorical: np.ndarray, label: np.ndarray) -> Ranked:
    columns = values.T.copy()
    ordered = np.sort(columns, axis=1)
    ranks, offsets = np.empty(ordered.shape, np.uint32), np.zeros(len(ordered) + 1, np.int64)
    data = Ranked(values, categorical, label, ranks, np.empty(ordered.size), offsets)
    _rank(columns, ordered, data)
    return data._replace(distinct=data.distinct[: offsets[-1]].copy())


@loop
def _add_weights(data: Ranked, weight: np.ndarray, totals: np.ndarray) -> None:
    for column in range(len(data.ranks)):
        own = totals[data.offsets[column] : data.offsets[column + 1]]
        for row, rank in enumerate(data.ranks[column]):
            if rank < len(own):
                own[rank, data.label[row]] += weight[row]


def class_totals(data: Ranked, weight: np.ndarray) -> np.ndarray:
    """The weight of each class (distinct values x 2) at each of `data.distinct`."""
    totals = np.zeros((len(data.distinct), 2))
    _add_weights(data, weight, totals)
    return totals
