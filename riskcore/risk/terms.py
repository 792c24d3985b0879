"""The terms of an equation, in the predictors' own units, just as they are printed."""

from itertools import pairwise
from math import prod
from typing import Literal, NamedTuple

import numpy as np

from riskcore.notices import Frozen


class Scale(Frozen):
    """How a number enters: cut at `low` and `high` (winsorised), then shifted and transformed."""

    low: float | None = None
    high: float | None = None
    transform: Literal["none", "sqrt", "log"] = "none"
    shift: float = 0.0
    #: Of a restricted cubic spline, on the transformed scale. There are none, three or four.
    knots: tuple[float, ...] = ()

    def __call__(self, values: np.ndarray) -> np.ndarray:
        cut = np.clip(values, self.low, self.high) + self.shift
        return cut if self.transform == "none" else np.sqrt(cut) if self.transform == "sqrt" else np.log(cut)

    def cubes(self) -> np.ndarray:
        """Each curved term's multiples of max(u - knot, 0)³, one for each knot.

        This is the basis of Harrell (Regression Modeling Strategies, 2.4.5), which is straight beyond the
        outer knots.
        """
        *inner, before, last = self.knots
        ends = [[(knot - last) / (last - before), (before - knot) / (last - before)] for knot in inner]
        return np.hstack([np.eye(len(inner)), ends]) / (last - inner[0]) ** 2

    def basis(self, values: np.ndarray) -> np.ndarray:
        """Rows by terms: the straight term, then the curved ones."""
        u = self(values)[:, None]
        if not self.knots:
            return u
        past = np.maximum(u - self.knots, 0)
        return np.hstack([u, (past * past * past) @ self.cubes().T])

    def slopes(self) -> np.ndarray:
        """Rows of weights on the terms' coefficients. Where no row's sum is negative, the curve never falls.

        A spline's slope is quadratic between knots, and lies within the range of its B-spline coefficients:
        the slope at each end and, with four knots, one between them.
        """
        if not self.knots:
            return np.ones((1, 1))
        knots = np.array(self.knots)
        pairs = [(knots[0], knots[0]), *pairwise(knots[1:-1]), (knots[-1], knots[-1])]
        return np.array(
            [[1, *(self.cubes() @ (3 * (a - knots) * (b - knots) * (knots <= a)))] for a, b in pairs]
        )


class Factor(NamedTuple):
    #: A column of the encoded predictors: a number, or the indicator of a level.
    column: int
    #: 0 for the column itself, on its scale, and from 1 for its spline's curved terms.
    curve: int = 0


class Terms(Frozen):
    #: Each term is one factor, or the product of two.
    factors: tuple[tuple[Factor, ...], ...]
    #: By column, for the numbers. An indicator has none.
    scales: dict[int, Scale]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Rows by terms, after a first column of ones for the intercept."""
        bases = {column: scale.basis(x[:, column]) for column, scale in self.scales.items()}
        values = np.ones((len(x), 1 + len(self.factors)), order="F")
        for i, term in enumerate(self.factors, start=1):
            values[:, i] = prod(bases[j][:, curve] if j in bases else x[:, j] for j, curve in term)
        return values
