"""A nomogram: each predictor's share of the linear predictor as points, and the risk for their total."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import ceil, floor, log10, prod
from typing import Literal

import numpy as np
from scipy.sparse.csgraph import connected_components

from riskcore.analysis.explanation.parts import Parts, round_step, to_multiple

MOST_PREDICTORS, MOST_SCALES, MOST_HORIZONS = 12, 20, 6
#: In per cent, from the first to be marked to the last.
RISKS = (10, 50, 90, 1, 30, 70, 20, 5, 40, 60, 80, 2, 0.1, 99, 95, 0.5, 0.2, 15, 3, 25, 7, 35, 4, 0.01, 0.05)
Obstacle = Literal["predictors", "numbers", "scales", "flat", "ranges", "entry"]


@dataclass(frozen=True)
class Axis:
    """One predictor's scale. A curve that turns round has one for each stretch that does not."""

    predictor: int
    #: The levels of the categories with which it is in a product, whose points it includes.
    given: tuple[tuple[int, float], ...]
    #: Coded, and rising.
    values: np.ndarray
    points: np.ndarray


@dataclass(frozen=True)
class Nomogram:
    """The predictors' scales, and how their total of points becomes the linear predictor."""

    axes: tuple[Axis, ...]
    #: The linear predictor is `origin + per_point * total`, for a total from 0 to `most`.
    origin: float
    per_point: float
    most: float

    def linear(self, totals: np.ndarray) -> np.ndarray:
        return self.origin + self.per_point * totals


def _joined(parts: Parts) -> list[list[int]]:
    """The groups of predictors that products join. The one that is laid along the scales comes last."""
    count = len(parts.predictors)
    _, group = connected_components(
        np.array([np.isin(range(count), parts.partners(j)) for j in range(count)])
    )
    return [
        sorted(np.flatnonzero(group == each).tolist(), key=lambda j: len(parts.choices(j)) or np.inf)
        for each in dict.fromkeys(group)
    ]


def obstacle(parts: Parts) -> Obstacle | None:
    """Why no nomogram can be read, if none can."""
    if parts.entry is not None:
        return "entry"
    if len(parts.predictors) > MOST_PREDICTORS:
        return "predictors"
    others = [group[:-1] for group in _joined(parts)]
    if parts.without_range:
        return "ranges"
    if any(not parts.choices(j) for group in others for j in group):
        return "numbers"
    if sum(prod(len(parts.choices(j)) for j in group) for group in others) > MOST_SCALES:
        return "scales"
    return "flat" if np.abs(parts.coefficients[1:, 0]).max(initial=0) < 1e-12 else None


def _values(parts: Parts, j: int) -> np.ndarray:
    """Every level, or a number's ends and the round values between them."""
    if choices := parts.choices(j):
        return np.array(choices, float)
    low, high = parts.span(j)
    if low == high:
        return np.array([low])
    step = 10.0 ** floor(log10((high - low) / 15))
    values = [to_multiple(i * step, step) for i in range(ceil(low / step), floor(high / step) + 1)]
    if parts.scales[j].transform != "none":  # steep near zero
        values += [
            to_multiple(step * digit / finer, step / finer) for digit in (1, 2, 5) for finer in (10, 100)
        ]
    values += [at for way, _ in parts.scales[j].terms for _, at in way.band]
    whole = parts.model.metadata.profiles[parts.predictors[j].name].whole
    return np.unique([low, high, *(v for v in values if low < v < high and not (whole and v % 1))])


def _stretches(points: np.ndarray) -> list[slice]:
    """The stretches along which the points only rise or only fall."""
    rises = np.diff(points)
    moving = np.flatnonzero(np.abs(rises) > 1e-9)
    turns = moving[1:][np.diff(np.sign(rises[moving])) != 0]
    return [slice(start, end + 1) for start, end in pairwise([0, *turns, len(rises)])]


def nomogram(parts: Parts, cause: int = 0) -> Nomogram:
    """The nomogram of one cause. The predictor with the widest effect runs from 0 to 100 points."""
    coefficients = parts.coefficients[:, cause]
    typical = (parts.terms([{}]) @ coefficients).item()
    origin, axes, widths = typical, [], []
    for *others, j in _joined(parts):
        values, own = _values(parts, j), []
        for levels in product(*(_values(parts, other) for other in others)):
            given = tuple(zip(others, levels, strict=True))
            linear = parts.terms([{**dict(given), j: value} for value in values]) @ coefficients - typical
            stretches = [slice(None)] if parts.choices(j) else _stretches(linear)
            own += [Axis(j, given, values[each], linear[each]) for each in stretches]
        every = np.concatenate([axis.points for axis in own])
        origin += every.min()
        widths.append(np.ptp(every))
        axes += [replace(axis, points=axis.points - every.min()) for axis in own]
    per_point = max(widths) / 100 or 1.0
    total = max(sum(widths) / per_point, 100)
    step = round_step(total / 15)
    scaled = tuple(replace(axis, points=axis.points / per_point) for axis in axes)
    return Nomogram(scaled, origin, per_point, ceil(total / step - 1e-9) * step)


def shown_horizons(parts: Parts) -> list[int]:
    """The positions of all the model's horizons, or of a few that are spread among many."""
    count = len(parts.horizon_positions)
    return np.linspace(0, count - 1, min(count, MOST_HORIZONS)).round().astype(int).tolist()


def totals_at_risks(parts: Parts, event: Nomogram, competing: float | None = None) -> np.ndarray:
    """`RISKS` by horizons: the total that gives each, or NaN. `competing` is the other linear predictor."""
    totals = np.linspace(0, event.most, 200)
    linear = [event.linear(totals)] + ([] if competing is None else [np.full(len(totals), competing)])
    wanted, found = np.array(RISKS) / 100, []
    for risks in parts.risks(np.column_stack(linear)).T:
        order = np.argsort(risks, kind="stable")
        found.append(np.interp(wanted, risks[order], totals[order], left=np.nan, right=np.nan))
    return np.column_stack(found)
