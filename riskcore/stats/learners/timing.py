"""The rough CPU seconds of fitting a classifier once and scoring with it, where `tasks.slowness` is 1.

They give the time that is announced, and divide the work into tasks. `benchmarks.candidates` checks them.
"""

from math import log2
from typing import NamedTuple


class FitSize(NamedTuple):
    #: The training rows, after resampling.
    rows: int
    predictors: int
    #: The predictors after one-hot encoding and screening.
    inputs: int
    #: The rows to score.
    scored: int

    @property
    def cells(self) -> int:
        return self.rows * self.predictors


def unmeasured(size: FitSize) -> float:
    return 0.005 + 1e-6 * size.cells


def bayes(size: FitSize) -> float:
    return 0.0005 + 3e-8 * size.cells


def linear(size: FitSize) -> float:
    unknowns = min(size.rows, size.inputs)
    return 0.002 + 1.2e-8 * size.cells + size.rows * size.inputs * (8e-8 + 1e-10 * unknowns)


def network(size: FitSize) -> float:
    rows_seen = min(max(100 * size.rows, 16_000), 768_000)
    return 0.002 + 5e-8 * size.cells + 1.8e-11 * rows_seen * (size.inputs + 32) ** 2


def neighbours(size: FitSize) -> float:
    return 0.0006 + size.cells * (1.5e-8 + 1e-10 * size.scored)


def tree(size: FitSize) -> float:
    return 0.0005 + 7e-8 * size.cells


def model_tree(size: FitSize) -> float:
    return 0.001 + 1.2e-7 * size.cells + 2.2e-7 * size.rows * (size.inputs + 32)


def forest(size: FitSize) -> float:
    return 0.001 + 2e-8 * size.cells + 2.5e-6 * size.rows * log2(size.predictors + 1) + 1e-5 * size.scored
