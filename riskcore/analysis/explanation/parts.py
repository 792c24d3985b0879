"""An equation taken apart by predictor, for everything that shows it to a reader."""

from dataclasses import dataclass
from functools import cached_property
from math import floor, log10, nextafter
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Column
from riskcore.models.risk.equation import Equation
from riskcore.models.risk.model import RiskModel, Value
from riskcore.models.risk.terms import Factor, Scale
from riskcore.stats.metrics import logit


def round_step(size: float) -> float:
    """The one of 1, 2, 5, 10, 20, ... or of 0.5, 0.2, ... that is nearest in ratio."""
    steps = [float(f"{digit}e{floor(log10(size))}") for digit in (1, 2, 5, 10)]
    return min(steps, key=lambda step: abs(log10(step / size)))


def to_multiple(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.12g}")


class CutPoint(NamedTuple):
    """Where a band of a number ends. The value itself belongs to the band below, or else to the next."""

    at: float
    stays_below: bool

    @property
    def sides(self) -> tuple[float, float]:
        """The nearest values in the band below and in the band above."""
        if self.stays_below:
            return self.at, nextafter(self.at, np.inf)
        return nextafter(self.at, -np.inf), self.at


@dataclass(frozen=True, eq=False)
class Parts:
    """A model that has an equation, by predictor.

    Predictors are named by position, and a patient's values are coded as `RiskModel.values` does.
    """

    model: RiskModel
    equation: Equation

    @classmethod
    def of(cls, model: RiskModel) -> "Parts":
        """Whatever takes `Parts` need not ask again whether there is an equation."""
        if model.equation is None:
            raise RiskcoreError(
                f"This study's risk model is the {model.kind.noun}, which has no regression equation. For"
                " one, run the study again with the equation as its model (--model equation)."
            )
        return cls(model, model.equation)

    @property
    def predictors(self) -> tuple[Column, ...]:
        return self.model.predictors

    @property
    def is_fitted(self) -> bool:
        """Whether it was fitted here. If not, its predictors and its digits are a paper's."""
        return self.model.metadata.published is None

    def owner(self, factor: Factor) -> int:
        """The predictor that a factor is of."""
        return int(self.model.encoder.owner[factor.column])

    def level(self, factor: Factor) -> str | None:
        """The level that a factor indicates, or None for a number."""
        if factor.column in self.equation.terms.scales:
            return None
        return self.predictors[self.owner(factor)].levels[self.model.encoder.level[factor.column]]

    @property
    def entry(self) -> int | None:
        """The predictor from which each patient's risk runs, where entry is delayed. It may have no term."""
        return None if self.equation.entry is None else self.owner(Factor(self.equation.entry))

    @cached_property
    def scales(self) -> dict[int, Scale]:
        """How each numeric predictor enters the equation."""
        return {self.owner(Factor(column)): scale for column, scale in self.equation.terms.scales.items()}

    @cached_property
    def edges(self) -> dict[int, list[CutPoint]]:
        """The cut-points of each number that enters only through cut-points."""
        return {
            j: sorted(
                {
                    CutPoint(at, side in ("above", "at_most"))
                    for way, _ in scale.terms
                    for side, at in way.band
                }
            )
            for j, scale in self.scales.items()
            if all(way.band for way, _ in scale.terms)
        }

    def choices(self, j: int) -> list[float]:
        """A category's levels, or a value in each band between cut-points. None for any other number."""
        if edges := self.edges.get(j):
            return [edges[0].sides[0], *(edge.sides[1] for edge in edges)]
        return list(range(len(self.predictors[j].levels)))

    @cached_property
    def without_range(self) -> list[int]:
        """The numbers that have neither bands nor a known range, and so no values to show."""
        unknown = {column.name for column in self.model.without_range}
        return [j for j in self.scales if self.predictors[j].name in unknown and j not in self.edges]

    @cached_property
    def groups(self) -> dict[tuple[int, ...], list[int]]:
        """The positions among the coefficients of each predictor's terms, and then of each product's."""
        found: dict[tuple[int, ...], list[int]] = {}
        for i, term in enumerate(self.equation.terms.factors, start=1):
            found.setdefault(tuple(map(self.owner, term)), []).append(i)
        return found

    @cached_property
    def _products(self) -> list[tuple[int, ...]]:
        return [group for group in self.groups if len(group) > 1]

    def partners(self, j: int) -> list[int]:
        """The predictors with which this one is in a product."""
        return sorted({other for group in self._products if j in group for other in group} - {j})

    def column(self, j: int) -> int:
        """A predictor's first encoded column."""
        return int(np.argmax(self.model.encoder.owner == j))

    def span(self, j: int) -> tuple[float, float]:
        """The values between which a number has an effect: its cuts, or else the cohort's range."""
        encoder, scale, at = self.model.encoder, self.scales[j], self.column(j)
        cuts = (None, None) if scale.others else (scale.low, scale.high)
        profile = self.model.metadata.profiles[self.predictors[j].name]
        is_cut = None not in cuts or profile.low is None or profile.high is None
        low, high = np.clip(
            [encoder.low[at], encoder.high[at]] if is_cut else [profile.low, profile.high], *cuts
        )
        return float(low), float(high)

    def _usual(self, column: Column) -> Value | None:
        """A column's typical value. Where a paper states none, the reference or the mid-range serves."""
        profile = self.model.metadata.profiles[column.name]
        if profile.typical is not None:
            return profile.typical
        if profile.low is None or profile.high is None:
            return next(iter(column.levels), None)
        return (profile.low + profile.high) / 2

    @cached_property
    def _made_up(self) -> dict[str, Value]:
        """The inputs of the patient who is worked through: the paper's own, if there is one."""
        if (published := self.model.metadata.published) is None:
            return self.model.typical
        if published.examples:
            return published.examples[0].values
        return {c.name: value for c in self.model.inputs if (value := self._usual(c)) is not None}

    @cached_property
    def typical(self) -> np.ndarray:
        """A made-up patient: medians to four digits and commonest levels, and what derives from those."""
        model = self.model
        known = {c.name: self._usual(c) for c in self.predictors} | model.completed([self._made_up])[0]
        return np.array(
            [
                float(f"{known[c.name] or 0:.4g}") if j in self.scales else c.levels.index(str(known[c.name]))
                for j, c in enumerate(self.predictors)
            ],
            float,
        )

    @property
    def has_typical(self) -> bool:
        """Whether there is a `typical` patient. A paper may give no values from which to make one."""
        return not self.model.needed(self._made_up)

    def terms(self, changes: list[dict[int, float]]) -> np.ndarray:
        """Rows by terms, for the typical patient with each set of changes."""
        values = np.tile(self.typical, (len(changes), 1))
        for row, change in zip(values, changes, strict=True):
            row[list(change)] = list(change.values())
        return self.equation.terms(self.model.encoder.fill(values))

    @cached_property
    def coefficients(self) -> np.ndarray:
        """Terms by causes, the intercept first."""
        return np.column_stack([cause.coefficients for cause in self.equation.causes])

    @property
    def competes(self) -> bool:
        """Whether there is a second regression, for competing events."""
        return len(self.equation.causes) > 1

    @cached_property
    def horizon_positions(self) -> np.ndarray:
        """The positions of the model's horizons among the equation's. A recalibrated copy may have fewer."""
        if not self.equation.is_cox:
            return np.zeros(1, int)
        return np.searchsorted(self.equation.horizons, np.array(self.model.metadata.horizons))

    def unrecalibrated(self, linear: np.ndarray) -> np.ndarray:
        """The equation's own risks at the model's horizons. `linear` is rows by causes.

        Where entry is delayed, they run from the typical patient's.
        """
        entry = None if self.entry is None else np.full(len(linear), self.typical[self.entry])
        return self.equation._risks(linear, entry)[:, self.horizon_positions]

    def risks(self, linear: np.ndarray) -> np.ndarray:
        """The risks that patients get for these linear predictors."""
        risks, lines = self.unrecalibrated(linear), self.model.recalibration
        if lines is not None:
            risks = expit(lines[:, 0] + lines[:, 1] * logit(risks))
        return np.maximum.accumulate(risks, axis=1)

    def baselines(self, times: np.ndarray) -> np.ndarray:
        """Causes by times: the cumulative baseline hazards."""
        return np.array([np.interp(times, self.equation.times, c.baseline) for c in self.equation.causes])
