"""Cumulative dose-volume histograms (DVH; Drzymala 1991): the columns that describe one organ's dose.

V50 is the volume that gets at least 50 Gy, and D30 the least dose in the hottest 30%. With the lowest and
highest dose they are points on one falling curve, and the mean dose is the area under it.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from riskcore.base.notices import Frozen
from riskcore.data.cohort.schema import Column
from riskcore.data.curves.metrics import Metric, outline

#: By how many percent or cm³, or whole Gy, rounding may put a point off the curve; and a dose with decimals.
ROUNDING, FINE_ROUNDING = 0.51, 0.11
#: The share by which a moved curve may miss the mean dose that was chosen.
MEAN_TOLERANCE = 0.002
_POINT = re.compile(r"(?<![a-z\d])([dv]) ?(\d+(?:[.,p]\d+)?) ?(gy|cc|cm3|%|pct)?(?![a-z\d])")
_SUMMARY = re.compile(r"(?<![a-z])(?:d ?)?(mean|max|min|median)(?:imum)?(?![a-z])")
_NO_ORGAN = {"dose", "gy", "cgy", "pct", "percent", "cc", "cm3", "ml", "to", "the", "of"}
_IN_GY = {"Gy": 1.0, "cGy": 0.01, "": 1.0}
_ABSOLUTE = ("cc", "cm³", "cm3", "mL")


class Point(Frozen):
    """What one column says of the curve."""

    #: The dose at the volume `at`, the volume at the dose `at` in Gy, or the mean dose.
    gives: Literal["dose", "volume", "mean"]
    at: float = 0.0
    #: Whether its volume is in cm³, and not in percent of the organ.
    absolute: bool = False
    #: What turns the column's values into Gy.
    scale: float = 1.0

    @property
    def metric(self) -> Metric:
        return Metric("geud", 1.0) if self.gives == "mean" else Metric(self.gives, self.at, self.absolute)

    def place(self, value: float) -> tuple[float, float]:
        """Where a value of this column lies on the curve, as (dose, volume)."""
        return (self.at, value) if self.gives == "volume" else (value * self.scale, self.at)


class DoseVolume(Frozen):
    organ: str
    #: By column name.
    points: dict[str, Point]

    def conflicts(self, values: np.ndarray) -> np.ndarray:
        """Which rows of values, with a column for each of `points`, no curve passes through."""
        points = list(self.points.values())
        gives = np.array([point.gives for point in points])
        at, values = [point.at for point in points], values * [point.scale for point in points]
        doses, volumes = np.where(gives == "volume", at, values), np.where(gives == "volume", values, at)
        found = np.zeros(len(values), bool)
        slack = np.where((gives == "volume") | (doses % 1 > 0), FINE_ROUNDING, ROUNDING)
        for absolute in (True, False):
            own = (gives != "mean") & [point.absolute == absolute for point in points]
            unknown = np.isnan(values[:, own])
            dose, volume = (np.where(unknown, np.nan, each[:, own]) for each in (doses, volumes))
            for i in range(own.sum()):
                higher = dose > dose[:, [i]] + np.maximum(slack[:, own], slack[:, own][:, [i]])
                found |= (higher & (volume > volume[:, [i]] + ROUNDING)).any(axis=1)
        if dose.size and "mean" in gives:
            least, most = _areas(dose, volume)
            mean = values[:, gives == "mean"][:, 0]
            found |= (mean < least - ROUNDING) | (mean > most + ROUNDING)
        return found


def _areas(dose: np.ndarray, volume: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of points, the least and the most mean dose of a curve through them."""
    order = np.lexsort((-volume, dose))
    dose, volume = np.take_along_axis(dose, order, 1), np.take_along_axis(volume, order, 1)
    widths, before = np.diff(dose, prepend=0), np.pad(volume[:, :-1], ((0, 0), (1, 0)), constant_values=100)
    most = np.where((volume == 0).any(axis=1), np.nansum(widths * before, axis=1), np.inf)
    return np.nansum(widths * volume, axis=1) / 100, most / 100


def named_point(column: Column) -> tuple[str, Point] | None:
    """The organ and the point that a column's name and unit spell, if they spell one."""
    if source := column.from_plan:
        metric, organ = Metric.named(source.metric), source.structure + (" EQD2" if source.alpha_beta else "")
        if metric.gives == "geud":
            return (organ, Point(gives="mean")) if metric.at == 1 else None
        return organ, Point(gives=metric.gives, at=metric.at, absolute=metric.absolute)
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z\d])(?!Gy)", " ", column.name).casefold().replace("_", " ")
    unit, point = column.unit, None
    if found := _POINT.search(name):
        at = float(re.sub("[,p]", ".", found[2]))
        if found[1] == "v" and found[3] not in ("%", "pct") and unit in ("%", "", *_ABSOLUTE):
            point = Point(gives="volume", at=at, absolute=unit in _ABSOLUTE or found[3] in _ABSOLUTE)
        elif found[0].endswith(" pct") and found[1] == "v":  # "V50_pct" is at 50 Gy; "V95%" is not at 95 Gy
            point = Point(gives="volume", at=at)
        elif found[1] == "d" and unit in _IN_GY and at <= 100:
            point = Point(gives="dose", at=at, absolute=found[3] in _ABSOLUTE, scale=_IN_GY[unit])
    elif (found := _SUMMARY.search(name)) and unit in _IN_GY and (unit or "d" in found[0] or "dose" in name):
        volume = {"max": 0, "median": 50, "min": 100}.get(found[1])
        point = Point(gives="mean" if volume is None else "dose", at=volume or 0, scale=_IN_GY[unit])
    if not (found and point):
        return None
    words = re.findall(r"[^\W_]+", f"{name[: found.start()]} {name[found.end() :]}")
    return " ".join(word for word in words if word not in _NO_ORGAN), point


def dose_volumes(inputs: Sequence[Column], table: pd.DataFrame | None = None) -> tuple[DoseVolume, ...]:
    """The curves that the columns' names spell, and that 98% of any `table`'s rows bear out.

    A name alone does not do: "V1" may be a lead of an ECG, and "D7" a day. So one column must speak of dose.
    """
    organs: dict[str, dict[str, Point]] = {}
    dosed = set()
    for column in inputs:
        if column.kind == "numeric" and (found := named_point(column)):
            organs.setdefault(found[0], {})[column.name] = found[1]
            if column.unit or re.search("dose|gy|d.?m(ean|ax)", column.name, re.IGNORECASE):
                dosed.add(found[0])
    curves = (DoseVolume(organ=organ, points=organs[organ]) for organ in organs if organ in dosed)
    return tuple(
        curve
        for curve in curves
        if len(curve.points) > 1
        and (table is None or curve.conflicts(table[list(curve.points)].to_numpy(float)).mean() <= 0.02)
    )


def possible(curve: DoseVolume, values: Mapping[str, float]) -> dict[str, float]:
    """The values if they lie on a curve, and otherwise those of a falling curve just beneath them."""
    found = dict(values)
    if not curve.conflicts(np.array([[values.get(name, np.nan) for name in curve.points]]))[0]:
        return found
    for name, point in ((name, curve.points[name]) for name in values):
        if (shape := _shape(curve.points, values, point.absolute)) is None:
            continue
        if point.gives == "volume":
            value = np.interp(point.at, *shape)
        elif point.gives == "dose":
            value = min(_dose_at(shape, point.at) / point.scale, values[name])
        else:
            value = np.trapezoid(shape[1], shape[0]) / 100 / point.scale
        found[name] = float(f"{value:.4g}")
    return found


def moved_curve(
    curve: DoseVolume,
    old: Mapping[str, float],
    chosen: Mapping[str, float],
    bounds: Mapping[str, tuple[float, float]],
) -> dict[str, float]:
    """New values for the `old` ones, on a curve that has the `chosen` values and keeps within `bounds`.

    Each part of the organ keeps its rank, and only its dose changes, so the curve still falls. A new mean
    alone scales every dose alike. A chosen point scales the doses below it, and shifts those above it.
    """
    points = curve.points
    shapes = {kind: _shape(points, old, kind) for kind in (False, True)}
    pinned = {name: points[name].place(new) for name, new in chosen.items() if points[name].gives != "mean"}
    anchors = [(0.0, 0.0)]
    for name, (dose, volume) in pinned.items():
        if name in old and chosen[name] == old[name]:
            anchors.append((dose, dose))
        elif points[name].gives == "dose" and name in old:
            anchors.append((old[name] * points[name].scale, dose))
        elif (shape := shapes[points[name].absolute]) is not None:
            # Where the curve drops straight down at this dose, a cut must still take that drop below it.
            least = dose + FINE_ROUNDING / 2 if chosen[name] < old.get(name, 0) else 0
            anchors.append((max(_dose_at(shape, volume), least), dose))
    sources, targets = np.array(sorted(anchors)).T
    targets = np.maximum.accumulate(targets)
    mean = next((name for name, point in points.items() if point.gives == "mean"), "")

    def warped(doses: np.ndarray, factor: float) -> np.ndarray:
        """The `factor` raises or lowers the doses between the anchors, as far as those allow."""
        through = np.interp(doses, sources, targets) + np.maximum(doses - sources[-1], 0)
        floor = targets[np.searchsorted(sources, doses, "right") - 1]
        return np.clip(factor * through, floor, np.append(targets, np.inf)[np.searchsorted(sources, doses)])

    def values_at(factor: float) -> dict[str, float]:
        found = {}
        for name, value in old.items():
            point, shape = points[name], shapes[points[name].absolute]
            if point.gives == "dose":
                value = warped(np.array(value * point.scale), factor) / point.scale
            elif point.gives == "volume" and shape is not None:
                value = np.interp(point.at, warped(shape[0], factor), shape[1])
            found[name] = min(max(float(value), bounds[name][0]), bounds[name][1])
        return found | dict(chosen)

    def area(values: Mapping[str, float]) -> float:
        shape = _shape(points, values, False)
        return 0.0 if shape is None else float(np.trapezoid(shape[1], shape[0])) / 100

    # Straight lines between few points misjudge the area, so only its ratio to the old area is trusted.
    per_area = old[mean] / area(old) if old.get(mean) and area(old) else 1 / points.get(mean, _PLAIN).scale
    if mean not in chosen:
        found = values_at(1.0)
        if mean in old and area(old):
            found[mean] = float(np.clip(per_area * area(found), *bounds[mean]))
        return found
    if not area(old):
        return values_at(chosen[mean] / old[mean] if old.get(mean) else 1.0)
    factor = chosen[mean] / (per_area * area(old))
    low, high = 0.0, 50 * max(factor, 1)
    for _ in range(40):  # bisection, where bounds or chosen points keep plain scaling from giving that mean
        found = values_at(factor)
        missed = per_area * area(found) - chosen[mean]
        if abs(missed) <= MEAN_TOLERANCE * chosen[mean]:
            break
        low, high = (low, factor) if missed > 0 else (factor, high)
        factor = min((low + high) / 2, 2 * factor)
    return found


_PLAIN = Point(gives="mean")


def _shape(points: Mapping[str, Point], values: Mapping[str, float], absolute: bool) -> np.ndarray | None:
    """Rising doses and falling volumes, from no dose to no volume. None if no point is known."""
    places = [
        point.place(values[name])
        for name, point in points.items()
        if name in values
        and point.gives != "mean"
        and (point.absolute == absolute or point.at == 0)  # the highest dose ends both kinds of curve
    ]
    if not places:
        return None
    return outline(places, max(volume for _, volume in places) if absolute else 100.0)


def _dose_at(shape: np.ndarray, volume: float) -> float:
    return float(np.interp(volume, shape[1, ::-1], shape[0, ::-1]))
