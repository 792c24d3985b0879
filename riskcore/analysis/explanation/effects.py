"""Odds or hazard ratios with Wald intervals, each a contrast between two patients who are otherwise alike."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array

from riskcore.analysis.explanation.parts import Parts, round_step, to_multiple
from riskcore.base.notices import Choices
from riskcore.data.cohort import Column
from riskcore.models.risk.terms import Scale
from riskcore.stats.metrics.intervals import Z

#: A shrunken curve gets a ratio on each side of its middle if it comes back by this share of its height.
_TURNS = 0.2
#: Each contrast takes a row of all the terms, so those of a wide table are worked out so many at a time.
_AT_ONCE = 500


class RatioChoices(Choices):
    """How the user wants ratios stated, by predictor. They change no fit and no risk."""

    #: Of numbers, in their own units.
    steps: dict[str, float] = Field(default_factory=dict)
    #: The level that a category's others are set against.
    references: dict[str, str] = Field(default_factory=dict)

    def reference(self, column: Column) -> int:
        """The position of a category's reference level: by default the first."""
        level = self.references.get(column.name)
        return column.levels.index(level) if level in column.levels else 0


AS_FITTED = RatioChoices()


class Contrast(NamedTuple):
    """Two values of one predictor, between which a ratio is given."""

    predictor: int
    #: Coded: a number, or a level's position.
    value: float
    reference: float
    #: Whether the ratio holds for any rise of this size, as it does along a straight line.
    per_step: bool = False
    #: The values of the predictors with which it is in a product.
    given: tuple[tuple[int, float], ...] = ()
    #: The ratio is for so many such steps, which together may reach beyond the cohort's range.
    steps: float = 1.0


def effects(parts: Parts, cause: int = 0, chosen: RatioChoices = AS_FITTED) -> pd.DataFrame:
    """A row for each `Contrast`, with its `ratio` from `low` to `high`."""
    left_out = without_ratio(parts)
    contrasts = [
        each._replace(given=given)
        for j in range(len(parts.predictors))
        if j not in left_out and (j != parts.entry or any(j in group for group in parts.groups))
        for given in _settings(parts, j)
        for each in _as_chosen(parts, j, _contrasts(parts, j, cause), chosen)
    ]
    starts = range(0, len(contrasts) or 1, _AT_ONCE)
    return pd.concat([_ratios(parts, contrasts[i : i + _AT_ONCE], cause) for i in starts], ignore_index=True)


def changed_terms(parts: Parts, contrasts: Sequence[Any]) -> np.ndarray:
    """Contrasts by terms: how far each moves them."""
    changed = parts.terms([{**dict(each.given), each.predictor: each.value} for each in contrasts])
    changed -= parts.terms([{**dict(each.given), each.predictor: each.reference} for each in contrasts])
    # A term of no range is not moved.
    return np.nan_to_num(changed) * np.array([each.steps for each in contrasts])[:, None]


def _ratios(parts: Parts, contrasts: list[Contrast], cause: int) -> pd.DataFrame:
    own, changed = parts.equation.causes[cause], changed_terms(parts, contrasts)
    estimate, reach = changed @ own.coefficients, Z * np.linalg.norm(csr_array(changed) @ own.root, axis=1)
    if not parts.equation.covaries:  # stated errors give an interval only where one coefficient decides
        moved = np.abs(changed) > 1e-12
        errors = np.where(moved, np.abs(changed) * own.errors, 0).sum(axis=1)
        reach = np.where(moved.sum(axis=1) == 1, Z * errors, np.nan)
    ratio, low, high = np.exp(np.clip([estimate, estimate - reach, estimate + reach], -200, 200))
    return pd.DataFrame(contrasts, columns=Contrast._fields).assign(ratio=ratio, low=low, high=high)


def without_ratio(parts: Parts) -> list[int]:
    """The predictors whose ratio depends on the values of a number whose range is not known."""
    unknown = set(parts.without_range)
    curved = {j for j in unknown if not parts.scales[j].is_straight or (j, j) in parts.groups}
    return [j for j in range(len(parts.predictors)) if j in curved or unknown.intersection(parts.partners(j))]


def widest_step(parts: Parts, j: int) -> float:
    """The largest step that a predictor's ratio can be for. It is 0 for one that has levels or bands."""
    if parts.choices(j) or j in without_ratio(parts) or not (contrasts := _contrasts(parts, j, 0)):
        return 0.0
    return np.inf if contrasts[0].per_step else float(np.ptp(parts.span(j)))


def _as_chosen(parts: Parts, j: int, contrasts: list[Contrast], chosen: RatioChoices) -> list[Contrast]:
    """Along a curve, a step is taken across the typical value."""
    column = parts.predictors[j]
    if reference := chosen.reference(column):
        return [Contrast(j, level, reference) for level in parts.choices(j) if level != reference]
    if (step := chosen.steps.get(column.name)) is None or not 0 < step <= widest_step(parts, j):
        return contrasts
    if (first := contrasts[0]).per_step:
        return [first._replace(steps=step / (first.value - first.reference))]
    low, high = parts.span(j)
    start = float(np.clip(to_multiple(parts.typical[j] - step / 2, round_step(step / 2)), low, high - step))
    return [Contrast(j, start + step, start)]


def _contrasts(parts: Parts, j: int, cause: int) -> list[Contrast]:
    """Levels against the first, a straight line per step, and a curve between stated values."""
    if choices := parts.choices(j):
        return [Contrast(j, choice, choices[0]) for choice in choices[1:]]
    if j in parts.without_range:
        start = parts.typical[j] if parts.scales[j].low is None else parts.span(j)[0]
        return [
            Contrast(j, start + min(abs(parts.scales[j].divide), np.ptp(parts.span(j))), start, per_step=True)
        ]
    scale, (low, high) = parts.scales[j], parts.span(j)
    if low == high:
        return []
    if _has_plain_knots(scale) and (parts.equation.plain or _turns(parts, j, cause)):
        first, *inner, last = _knots(parts, j)
        first, middle, last = _rounded(parts, j, [first, float(np.mean(inner)), last])
        return [Contrast(j, end, middle) for end in (first, last) if end != middle]
    if not scale.is_straight or (j, j) in parts.groups:
        lower, upper = _two_values(parts, j)
        return [Contrast(j, upper, lower)]
    step = round_step(min(parts.model.encoder.scale[parts.column(j)], (high - low) / 2))
    step = max(step, 1) if _is_whole(parts, j) else step
    return [Contrast(j, low + step, low, per_step=True)]


def _has_plain_knots(scale: Scale) -> bool:
    """Whether it is a spline whose knots `_knots` can put back into the predictor's own unit."""
    fitted = {"low", "high", "shift", "transform", "knots"}
    return (
        bool(scale.knots)
        and scale.transform in ("none", "sqrt", "log")
        and fitted.issuperset(scale.model_dump(exclude_defaults=True))
    )


def _is_whole(parts: Parts, j: int) -> bool:
    return parts.model.metadata.profiles[parts.predictors[j].name].whole


def _knots(parts: Parts, j: int) -> list[float]:
    """Where a predictor's curve may bend, in its own unit."""
    scale = parts.scales[j]
    knots = np.array(scale.knots)
    if scale.transform != "none":
        knots = np.exp(knots) if scale.transform == "log" else knots**2
    return list(knots - scale.shift)


def _turns(parts: Parts, j: int, cause: int) -> bool:
    """Whether a spline turns round, so that one ratio between its ends would hide its shape."""
    first, *_, last = _knots(parts, j)
    curve = parts.terms([{j: value} for value in np.linspace(first, last, 30)]) @ parts.coefficients[:, cause]
    return bool(np.ptp(curve) - abs(curve[-1] - curve[0]) > _TURNS * np.ptp(curve))


def _two_values(parts: Parts, j: int) -> list[float]:
    """A low and a high value that are both common: near the 20th and 80th percentiles."""
    encoder, at, (low, high) = parts.model.encoder, parts.column(j), parts.span(j)
    if _has_plain_knots(parts.scales[j]):
        knots = _knots(parts, j)
        pair = [(knots[0] + knots[1]) / 2, (knots[-2] + knots[-1]) / 2]
    else:
        pair = list(np.clip(encoder.mean[at] + np.array([-0.84, 0.84]) * encoder.scale[at], low, high))
    pair[0] = max(min(pair[0], parts.typical[j]), low)  # most patients may have little or none of it
    lower, upper = _rounded(parts, j, pair) if pair[0] < pair[1] else (low, low)
    return [lower, upper] if lower < upper else [low, high]


def _rounded(parts: Parts, j: int, values: list[float]) -> list[float]:
    """Round numbers near these, within the span."""
    (low, high), step = parts.span(j), round_step((values[-1] - values[0]) / 5)
    found = []
    for value in values:
        # Near zero a skewed number needs a finer step than its whole spread suggests.
        own = min(step, round_step(value / 3)) if value > 0 and parts.scales[j].transform != "none" else step
        own = max(own, 1) if _is_whole(parts, j) else own
        near = [to_multiple(value + nudge, own) for nudge in (0, own, -own)]
        found.append(next((each for each in near if low <= each <= high), min(max(value, low), high)))
    return found


def _settings(parts: Parts, j: int) -> list[tuple[tuple[int, float], ...]]:
    """The stated values of a predictor's partners in products. One partner varies at a time."""
    stated = {other: parts.choices(other) or _two_values(parts, other) for other in parts.partners(j)}
    first = {other: values[0] for other, values in stated.items()}
    varied = (first | {other: value} for other, values in stated.items() for value in values)
    return list(dict.fromkeys(tuple(each.items()) for each in (first, *varied)))
