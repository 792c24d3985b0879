"""Predictors as plain numbers, for the learners that multiply them by coefficients."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

#: A category's commonest levels get an indicator each; its rarer ones share "none of these".
MAX_LEVELS = 50
#: Of more inputs than this, those most correlated with the outcome in the training rows are kept.
MAX_INPUTS = 500


def n_inputs(n_levels: int) -> int:
    """How many indicators a category becomes."""
    return min(n_levels, MAX_LEVELS) if n_levels > 2 else max(n_levels - 1, 0)


@dataclass(frozen=True)
class Encoding:
    """One input a number or two-level category, and one a level otherwise. Constant columns give none."""

    columns: np.ndarray
    #: The level that an input indicates, or NaN where the input is the number itself.
    levels: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def learn(
        cls,
        values: np.ndarray,
        categorical: np.ndarray,
        label: np.ndarray,
        weight: np.ndarray,
        scaling: Literal["range", "standard"],
    ) -> Self:
        """`range` maps the training rows onto 0 to 1; `standard` gives weighted mean 0 and variance 1."""
        share = weight / weight.sum()
        residual = share * (label - share @ label)
        low, high = values.min(axis=0), values.max(axis=0)
        found = []  # column, level, mean, deviation, covariance with the label
        for column in np.flatnonzero(high > low):
            cells = values[:, column]
            if not categorical[column]:
                mean = share @ cells
                found.append((column, np.nan, mean, np.sqrt(share @ (cells - mean) ** 2), residual @ cells))
                continue
            levels, codes = np.unique(cells, return_inverse=True)
            means, covariances = np.bincount(codes, share), np.bincount(codes, residual)
            kept = np.argsort(-means, kind="stable")[:MAX_LEVELS] if len(levels) > 2 else [1]
            for code in sorted(kept):
                deviation = np.sqrt(means[code] * np.delete(means, code).sum())
                found.append((column, levels[code], means[code], deviation, covariances[code]))
        table = np.array(found).reshape(-1, 5)
        table = table[table[:, 3] > 0]
        strongest = np.argsort(-np.abs(table[:, 4]) / table[:, 3], kind="stable")[:MAX_INPUTS]
        columns, levels, centre, scale, _ = table[np.sort(strongest)].T
        columns = columns.astype(np.intp)
        if scaling == "range":
            centre = np.where(np.isnan(levels), low[columns], 0.0)
            scale = np.where(np.isnan(levels), (high - low)[columns], 1.0)
        return cls(columns, levels, centre, scale)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        inputs = values.take(self.columns, axis=1)
        np.copyto(inputs, inputs == self.levels, where=~np.isnan(self.levels))
        inputs -= self.centre
        inputs /= self.scale
        return inputs
