"""A three-dimensional view of the predictors in which the two classes lie as far apart as they can."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskcore.stats.learners.encoding import Encoding
from riskcore.stats.learners.table import TrainingTable

#: Keeps collinear inputs from getting huge loadings, as a share of each input's variance.
RIDGE = 0.01


@dataclass(frozen=True)
class Projection:
    """Targeted projection pursuit (Faith 2007): the linear view nearest, in least squares, to a target view.

    The target puts each class at its own place on x. Two classes say nothing about y and z, so those show
    the two directions of most spread that x leaves. Each axis has variance 1 on the rows learnt from, or is
    0 where there are too few inputs for it. It uses the labels, so it separates those rows even on noise.
    """

    encoding: Encoding
    loadings: np.ndarray

    @classmethod
    def learn(cls, table: TrainingTable, weight: np.ndarray) -> Self:
        encoding = Encoding.learn(table, weight, "standard")
        inputs, label, share = encoding(table.values), table.label, weight / weight.sum()
        width = inputs.shape[1]
        covariance = (inputs.T * share) @ inputs
        loadings = np.zeros((width, 3))
        direction = np.linalg.solve(covariance + RIDGE * np.eye(width), (share * label) @ inputs)
        if (variance := direction @ covariance @ direction) > 1e-12:
            loadings[:, 0] = direction / np.sqrt(variance)
        without_x = np.eye(width) - np.outer(loadings[:, 0], covariance @ loadings[:, 0])
        variances, directions = np.linalg.eigh(without_x.T @ covariance @ without_x)
        for axis, variance, direction in zip((1, 2), variances[::-1], directions.T[::-1], strict=False):
            if variance > 1e-9:
                sign = np.sign(direction[np.abs(direction).argmax()])
                loadings[:, axis] = without_x @ direction * sign / np.sqrt(variance)
        return cls(encoding, loadings)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.encoding(values) @ self.loadings
