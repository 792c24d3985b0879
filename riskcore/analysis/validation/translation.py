"""A known model's linear predictor, rewritten in another cohort's own columns, units and levels."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod

import numpy as np
import pandas as pd

from riskcore.analysis.explanation.parts import Parts
from riskcore.analysis.harmonise.codes import is_code
from riskcore.analysis.harmonise.column import MOST_VALUES
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Cohort, Column
from riskcore.data.cohort.columns.levels import level_key
from riskcore.data.starting_point import KnownFactor, KnownRisks, KnownTerm
from riskcore.models.risk.ends import ends, rounded
from riskcore.models.risk.ensemble import Ensemble
from riskcore.models.risk.equation import Cause, Equation
from riskcore.models.risk.lkb import LOGIT_PER_PROBIT
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.terms import Factor, Scale, Terms

#: A factor as a weighted sum of the cohort's. None is the constant 1.
Expansion = list[tuple[float, KnownFactor | None]]
_MIRRORED = {"above": "below", "at_least": "at_most", "below": "above", "at_most": "at_least"}


def printable(model: RiskModel) -> Parts | None:
    """The model's equation, an LKB model's probit, or else the equation that an ensemble keeps beside it."""
    if lkb := model.lkb:
        none, line = np.empty(0), LOGIT_PER_PROBIT / lkb.m * np.array([-1, 1 / lkb.td50])
        terms = Terms(factors=((Factor(0),),), scales={0: Scale()})
        return Parts(model, Equation(terms, (Cause(line, none, none, none, none),), none, none, True, none))
    equation = model.equation or Ensemble(model.encoder, model.arrays).companion
    return Parts(model, equation) if equation else None


def with_terms(parts: Parts) -> list[Column]:
    """The predictors that bear on the linear predictor, as a delayed entry need not."""
    return [parts.predictors[j] for j in sorted({j for group in parts.groups for j in group})]


def recalibration(model: RiskModel) -> np.ndarray | None:
    """The lines that apply to what is `printable`. An ensemble's are none of the equation beside it."""
    return model.recalibration if model.equation or model.lkb else None


def known_risks(study: StudyData, parts: Parts) -> KnownRisks | None:
    model, equation, follow_up = study.model, parts.equation, study.spec.follow_up
    if equation.entry is not None:
        return None
    found = recalibration(model)
    lines = () if found is None else zip(study.horizons, found.tolist(), strict=True)
    return KnownRisks(
        link="probit" if model.lkb else "cox" if follow_up else "logit",
        unit=follow_up.unit if follow_up else "",
        times=tuple(equation.times.tolist()),
        baselines=tuple(tuple(cause.baseline.tolist()) for cause in equation.causes),
        lines=tuple((horizon or 0, shift, slope) for horizon, (shift, slope) in lines),
    )


@dataclass(frozen=True)
class Translation:
    """A known model beside a cohort. How a column of one becomes the other's is read off the same rows."""

    name: str
    parts: Parts
    cohort: Cohort
    #: The known model's predictors for the cohort's rows, coded.
    values: np.ndarray
    #: The cohort's column for each predictor that it has, by position.
    sources: Mapping[int, str]

    def terms(self) -> tuple[KnownTerm, ...]:
        equation, coefficients = self.parts.equation, self.parts.coefficients
        expansions = {each: self._expanded(each) for term in equation.terms.factors for each in term}
        found = [KnownTerm(factors=(), coefficients=tuple(coefficients[0].tolist()))]
        for term, own in zip(equation.terms.factors, coefficients[1:], strict=True):
            for pairs in product(*(expansions[each] for each in term)):
                if weight := prod(weight for weight, _ in pairs):
                    factors = tuple(factor for _, factor in pairs if factor)
                    found.append(KnownTerm(factors=factors, coefficients=tuple((weight * own).tolist())))
        return tuple(found)

    def levels(self) -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
        """By the cohort's categories: every level, and those that can be named however few have them."""
        levels, named = {}, {}
        for j, name in self.sources.items():
            if self.cohort.column(name).levels:
                theirs, codes = self.parts.predictors[j].levels, self._codes(j)
                levels[name] = tuple(sorted(codes, key=lambda level: np.nan_to_num(codes[level], nan=np.inf)))
                spelt = set(map(level_key, theirs))
                safe = (level for level in levels[name] if is_code(level) or level_key(level) in spelt)
                named[name] = tuple(level for level in safe if not np.isnan(codes[level]))
        return levels, named

    def _meanings(self, j: int) -> pd.Series:
        """The known model's coded value for each of the cohort's values that has one."""
        own = self.cohort.table[self.sources[j]].to_numpy()
        both = pd.Series(self.values[:, j]).dropna()
        grouped = both.groupby(own[both.index])
        if not np.allclose(grouped.min(), grouped.max()):
            raise self._mismatch(j)
        return grouped.first()

    def _mismatch(self, j: int) -> RiskcoreError:
        return RiskcoreError(
            f'"{self.sources[j]}" is not worked out as "{self.parts.predictors[j].name}" is in "{self.name}".'
            " Derive it in this cohort in the same way, and under that name."
        )

    def _codes(self, j: int) -> dict[str, float]:
        """For each of the cohort's levels, and then each that only the known model has."""
        own, meanings = self.cohort.column(self.sources[j]), self._meanings(j)
        theirs = self.parts.predictors[j]
        unseen = {level: float(i) for i, level in enumerate(theirs.levels) if i not in set(meanings)}
        codes = {level: meanings.get(level, unseen.get(level, np.nan)) for level in own.levels}
        if theirs.sources:  # the column is what its levels are made from
            return codes
        return codes | {x: i for x, i in unseen.items() if x not in codes and x != theirs.unnamed}

    def _value(self, factor: Factor, coded: np.ndarray) -> np.ndarray:
        if scale := self.parts.equation.terms.scales.get(factor.column):
            return scale.basis(coded)[:, factor.curve]
        return np.where(np.isnan(coded), np.nan, coded == self.parts.model.encoder.level[factor.column])

    def _expanded(self, factor: Factor) -> Expansion:
        j, encoder = self.parts.owner(factor), self.parts.model.encoder
        values = pd.Series(self._value(factor, self.values[:, j]))
        if j not in self.sources or not values.count():
            is_share = encoder.estimates and j not in self.parts.scales
            typical = self._value(factor, self.parts.typical[[j]])[0]
            return [(float(encoder.mean[factor.column] if is_share else np.nan_to_num(typical)), None)]
        name, usual = self.sources[j], float(values.mean())
        own = self.cohort.table[name]
        if self.cohort.column(name).levels:
            codes, shares = self._codes(j), own.value_counts(normalize=True)
            weights = np.nan_to_num(self._value(factor, np.array(list(codes.values()))), nan=usual)
            return [
                (weight, KnownFactor(column=name, level=level, usual=shares.get(level, 0)))
                for level, weight in zip(codes, weights.tolist(), strict=True)
            ]
        if len(meanings := self._meanings(j)) == 1:
            return [(usual, None)]
        ours, theirs = meanings.index.to_numpy(float), meanings.to_numpy()
        if j in self.parts.scales and (line := _line(ours, theirs)):
            way, curve = self.parts.scales[j].terms[factor.curve]
            return [
                (1, _number(own, _always_defined(_converted(way, *line), own.dropna().to_numpy()), curve))
            ]
        steps = np.nan_to_num(self._value(factor, theirs), nan=usual)
        if len(ours) == 2 and (line := _line(ours, steps)):
            return [(line[1], None), (line[0], _number(own, Scale(low=ours[0], high=ours[1])))]
        if len(ours) > MOST_VALUES:
            raise self._mismatch(j)
        rises = zip(ours[1:], pairwise(steps), strict=True)
        return [(steps[0], None), *((b - a, _number(own, Scale(at_least=at))) for at, (a, b) in rises)]


def _number(own: pd.Series, way: Scale, curve: int = 0) -> KnownFactor:
    usual = float(np.nanmean(way.basis(own.to_numpy(float))[:, curve]))
    return KnownFactor(
        column=str(own.name), scale=way.model_dump(exclude_defaults=True), curve=curve, usual=usual
    )


def _tidy(value: float) -> float:
    return float(f"{value:.10g}")


def _line(ours: np.ndarray, theirs: np.ndarray) -> tuple[float, float] | None:
    """The slope and the intercept that turn our rising values into theirs, if any do."""
    slope = _tidy((theirs[-1] - theirs[0]) / (ours[-1] - ours[0]))
    intercept, slack = theirs[0] - slope * ours[0], 1e-8 * np.abs(theirs).max()
    if not slope or np.abs(slope * ours + intercept - theirs).max() > slack:
        return None
    return slope, _tidy(intercept) if abs(intercept) > slack else 0.0


def _converted(way: Scale, slope: float, intercept: float) -> Scale:
    """The way that takes our number as this one takes `slope` times it plus the `intercept`."""
    if (slope, intercept) == (1, 0):
        return way

    def ours(value: float | None) -> float | None:
        return None if value is None else _tidy((value - intercept) / slope)

    if way.band:
        return Scale.model_validate(
            {side if slope > 0 else _MIRRORED[side]: ours(at) for side, at in way.band}
        )
    low, high = (ours(way.low), ours(way.high))[:: 1 if slope > 0 else -1]
    shift, divide = _tidy((way.shift + intercept) / slope), _tidy(way.divide / slope)
    return way.model_copy(update={"low": low, "high": high, "shift": shift, "divide": divide})


def _always_defined(way: Scale, values: np.ndarray) -> Scale:
    """With a cut short of 0, where it takes a logarithm or a root, so that everybody has a risk."""
    side = np.sign(way.divide)
    if not np.isnan(way(np.array([-way.shift, -way.shift - side]))).any():
        return way
    inside = (values + way.shift) * side
    least = rounded(ends(inside[inside > 0, None])[0] / 10, 0, np.floor, 1).item()
    edge = least if np.isnan(way(np.array([-way.shift]))).any() else 0.0
    return way.model_copy(update={"low" if side > 0 else "high": _tidy(side * edge - way.shift)})
