"""Entropy of weighted groups, from a table of x log2 x wherever the weights allow one."""

from typing import NamedTuple

import numpy as np

from riskcore.stats.learners.kernels.jit import inlined

MAX_TABLE = 2**18


class Logs(NamedTuple):
    """x log2 x at each multiple of the least weight. A look-up is several times faster than a logarithm."""

    table: np.ndarray
    #: The multiples in a weight of 1; or 0 where there is no table, as the weights are not such multiples.
    multiples: float


def logs_for(weight: np.ndarray) -> Logs:
    """The logarithms of every sum of these weights, tabled where the sums are few enough."""
    unit = weight.min()
    multiples = weight / unit
    if multiples.sum() > MAX_TABLE or np.abs(multiples - multiples.round()).max() > 1e-11:
        return Logs(np.zeros(1), 0.0)
    sums = np.arange(round(multiples.sum()) + 1) * unit
    return Logs(sums * np.log2(np.maximum(sums, unit)), float(1 / unit))


@inlined
def x_log_x(logs: Logs, x: float) -> float:
    if logs.multiples:
        return logs.table[np.uint32(np.int32(x * logs.multiples + 0.5))]
    return x * np.log2(x) if x > 1e-12 else 0.0


@inlined
def information(logs: Logs, others: float, events: float) -> float:
    """Entropy in bits, times the weight, of a group with these two class weights."""
    return x_log_x(logs, others + events) - x_log_x(logs, others) - x_log_x(logs, events)
