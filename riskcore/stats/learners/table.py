"""A training table, with what the learners derive from it whatever the weights. A sweep's fits share one."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from riskcore.stats.learners.kernels.ranks import Ranked


@dataclass(frozen=True)
class TrainingTable:
    #: Rows x columns, row-major and writable: compiled code is specialised to that one kind of array.
    values: np.ndarray
    categorical: np.ndarray
    #: 1 for the event and 0 without it, as bytes.
    label: np.ndarray
    #: Each row's first copy: the row itself, unless over-sampling repeated an earlier one.
    original: np.ndarray

    @classmethod
    def of(
        cls, values: np.ndarray, categorical: np.ndarray, label: np.ndarray, source: np.ndarray | None = None
    ) -> "TrainingTable":
        """Rows with the same `source` are copies of each other."""
        original = np.arange(len(label))
        if source is not None:
            _, first, copies = np.unique(source, return_index=True, return_inverse=True)
            original = first[copies]
        return cls(
            np.require(values, np.float64, ["C", "W"]),
            np.array(categorical),
            label.astype(np.uint8),
            original,
        )

    def merged(self, weight: np.ndarray) -> tuple["TrainingTable", np.ndarray]:
        """The table with copies as one row of their summed weight, for a learner that fits both alike."""
        first = self.original == np.arange(len(weight))
        if first.all():
            return self, weight
        table = self.of(self.values[first], self.categorical, self.label[first])
        return table, np.bincount(self.original, weight, len(weight))[first]

    @cached_property
    def ranked(self) -> "Ranked":
        from riskcore.stats.learners.kernels.ranks import (
            ranked,  # loads Numba, which importing a base class should not
        )

        return ranked(self.values, self.categorical, self.label)

    @cached_property
    def categories(self) -> "TrainingTable":
        """The category columns alone, for the learners that have no need to sort the numbers."""
        return self.of(self.values[:, self.categorical], self.categorical[self.categorical], self.label)
