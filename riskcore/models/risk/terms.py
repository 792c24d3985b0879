"""The terms of an equation, in the predictors' own units, just as they are printed."""

from itertools import pairwise
from math import prod
from typing import Literal, NamedTuple, get_args

import numpy as np

from riskcore.base.notices import Frozen

Transform = Literal["none", "sqrt", "log", "log2", "log10", "exp"]
_TRANSFORMS = {"none": np.positive} | {name: getattr(np, name) for name in get_args(Transform)[1:]}
_SIDES = {"above": np.greater, "at_least": np.greater_equal, "below": np.less, "at_most": np.less_equal}


class Scale(Frozen):
    """How a number enters: cut at `low` and `high` (winsorised), then shifted, divided and transformed,
    raised to a `power`, and less its `centre`. With cut-points, it is 1 between them and 0 elsewhere.
    """

    low: float | None = None
    high: float | None = None
    transform: Transform = "none"
    shift: float = 0.0
    divide: float = 1.0
    power: float = 1.0
    centre: float = 0.0
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None
    #: Of a restricted cubic spline, on the transformed scale. A fit has none, three or four.
    knots: tuple[float, ...] = ()
    #: Further ways in which a published equation takes the same number, such as its square.
    others: tuple["Scale", ...] = ()

    @property
    def band(self) -> tuple[tuple[str, float], ...]:
        return tuple((side, at) for side in _SIDES if (at := getattr(self, side)) is not None)

    @property
    def terms(self) -> list[tuple["Scale", int]]:
        """For each column of `basis`: the one way in which it takes the number, and its spline's curve."""
        ways = (self.model_copy(update={"others": ()}), *self.others)
        return [(way, curve) for way in ways for curve in range(max(len(way.knots) - 1, 1))]

    @property
    def is_straight(self) -> bool:
        """Whether every step of the same size, between its cuts, adds the same."""
        hinged = (self.low is None) != (self.high is None)
        return (
            self.transform == "none"
            and self.power == 1
            and not (self.knots or self.band or self.others or hinged)
        )

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """NaN where there is no such number, as for the logarithm of 0."""
        if band := self.band:
            inside = np.all([_SIDES[side](values, at) for side, at in band], axis=0)
            return np.where(np.isnan(values), np.nan, inside)
        with np.errstate(all="ignore"):
            u = _TRANSFORMS[self.transform]((np.clip(values, self.low, self.high) + self.shift) / self.divide)
            return np.where(np.isfinite(u) & np.isfinite(u := u**self.power), u - self.centre, np.nan)

    def cubes(self) -> np.ndarray:
        """Each curved term's multiples of max(u - knot, 0)³, one for each knot.

        This is the basis of Harrell (Regression Modeling Strategies, 2.4.5), which is straight beyond the
        outer knots.
        """
        *inner, before, last = self.knots
        ends = [[(knot - last) / (last - before), (before - knot) / (last - before)] for knot in inner]
        return np.hstack([np.eye(len(inner)), ends]) / (last - inner[0]) ** 2

    def basis(self, values: np.ndarray) -> np.ndarray:
        """Rows by terms: the straight term, then the curved ones, then those of the `others`."""
        u = self(values)[:, None]
        if self.knots:
            past = np.maximum(u - self.knots, 0)
            u = np.hstack([u, (past * past * past) @ self.cubes().T])
        return np.hstack([u, *(other.basis(values) for other in self.others)]) if self.others else u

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
    #: 0 for the column itself, on its scale, and from 1 for the further `terms` of that scale.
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
