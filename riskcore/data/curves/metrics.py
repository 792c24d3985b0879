"""Figures of a curve, named as in AAPM's TG-263, for many curves at once."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from riskcore.base.errors import RiskcoreError
from riskcore.data.curves.curve import Curve

#: What turns a dose into Gy, by its unit in lower case.
TO_GY = {"gy": 1.0, "cgy": 0.01}
#: What a structure gives by default. The mean alone predicts worse than a spread does.
SPREAD = (
    *("Mean[Gy]", "Max[Gy]", "D2%[Gy]", "D10%[Gy]", "D30%[Gy]", "D50%[Gy]", "D70%[Gy]", "D95%[Gy]"),
    *("V5Gy[%]", "V10Gy[%]", "V20Gy[%]", "V30Gy[%]", "V40Gy[%]", "V50Gy[%]", "V60Gy[%]"),
)
#: Beyond its last known point, a curve takes at least this share of that dose to lose the whole organ.
#: The gEUD of a stored model's columns rests on it.
LEAST_TAIL = 0.3
_NUMBER = r"(\d{1,5}(?:\.\d+)?)"
_SUMMARIES = {"max": 0.0, "median": 50.0, "min": 100.0}


@dataclass(frozen=True)
class Metric:
    """The dose at the volume `at`, the volume at the dose `at` in Gy, or the gEUD with a = `at`.

    The maximum is D0%, the minimum D100%, and the mean the gEUD with a = 1.
    """

    gives: Literal["dose", "volume", "geud"]
    at: float
    #: Whether its volume is in cc, and not in percent of the structure.
    absolute: bool = False

    @classmethod
    def named(cls, name: str) -> "Metric":
        """From a name such as "D2cc[Gy]". Case does not matter, and "[Gy]" or "[%]" may be left off."""
        text = name.casefold().replace(" ", "")
        if found := re.fullmatch(r"d?(mean|max|median|min)(?:\[gy])?", text):
            return cls("dose", _SUMMARIES[found[1]]) if found[1] in _SUMMARIES else cls("geud", 1.0)
        found = re.fullmatch(rf"d{_NUMBER}(%|cc)(?:\[gy])?", text)
        if found and (found[2] == "cc" or float(found[1]) <= 100):
            return cls("dose", float(found[1]), found[2] == "cc")
        if found := re.fullmatch(rf"v{_NUMBER}(c?gy)(?:\[(%|cc)])?", text):
            return cls("volume", float(found[1]) * TO_GY[found[2]], found[3] == "cc")
        if (found := re.fullmatch(rf"geud(-?){_NUMBER}(?:\[gy])?", text)) and float(found[2]):
            return cls("geud", float(found[1] + found[2]))
        raise RiskcoreError(
            f'"{name[:60]}" is no dose metric. Write it like Mean[Gy], Max[Gy], Min[Gy], D95%[Gy]'
            " (up to 100%), D2cc[Gy], V20Gy[%], V20Gy[cc] or gEUD4[Gy] (any a but 0)."
        )

    def label(self, digits: int = 4) -> str:
        """Its name without the unit."""
        at = np.format_float_positional(self.at, digits, fractional=False, trim="-")
        if self.gives == "geud":
            return "Mean" if self.at == 1 else f"gEUD{at}"
        if self.gives == "volume":
            return f"V{at}Gy"
        return f"D{at}cc" if self.absolute else {0.0: "Max", 100.0: "Min"}.get(self.at, f"D{at}%")

    @property
    def unit(self) -> str:
        return "Gy" if self.gives != "volume" else "cc" if self.absolute else "%"

    @property
    def name(self) -> str:
        """With all the digits that `named` needs to give it again."""
        return f"{self.label(12)}[{self.unit}]"


class CurveStack:
    """The bins of many curves end to end. Each figure has a value for each curve, and NaN for a None.

    Stack once and ask often, as a search over gEUD's exponent does.
    """

    def __init__(self, curves: Sequence[Curve | None]) -> None:
        self._present = np.array([curve is not None for curve in curves], bool)
        present = [curve for curve in curves if curve is not None]
        self._volume_cc = np.array([curve.volume_cc for curve in present], float)
        dose = np.concatenate([np.empty(0), *(curve.dose for curve in present)])
        share = np.concatenate([np.empty(0), *(curve.share for curve in present)])
        owner = np.repeat(np.arange(len(present)), [len(curve.dose) for curve in present])
        # From one curve to the next the share rises, so that step is no bin.
        bins = np.flatnonzero(np.diff(share) < 0)
        self._owner, self._low, self._high = owner[bins], dose[bins], dose[bins + 1]
        self._above, self._weight = share[bins], share[bins] - share[bins + 1]
        self._first = np.searchsorted(self._owner, np.arange(len(present)))

    def measure(self, metric: Metric | str) -> np.ndarray:
        """NaN also where a metric in cc meets a curve of unknown or smaller volume."""
        metric = Metric.named(metric) if isinstance(metric, str) else metric
        whole = self._volume_cc if metric.absolute else np.full(len(self._first), 100.0)
        values = np.full(len(self._present), np.nan)
        if metric.gives == "geud":
            values[self._present] = self._geud(metric.at)
        elif metric.gives == "dose":
            values[self._present] = self._dose_at(metric.at / whole)
        else:
            values[self._present] = self._share_at(metric.at) * whole
        return values

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._owner, values, len(self._first))

    def _dose_at(self, share: np.ndarray) -> np.ndarray:
        """The highest dose that at least this share gets."""
        reaching = self._sum(self._above >= share[self._owner].astype(np.float32)).astype(int)
        at = self._first + np.maximum(reaching - 1, 0)
        along = np.clip((self._above[at] - share) / self._weight[at], 0, 1)
        return np.where(share <= 1, self._low[at] + along * (self._high[at] - self._low[at]), np.nan)

    def _share_at(self, dose: float) -> np.ndarray:
        width = np.maximum(self._high - self._low, 1e-12)
        part = np.where(self._low >= np.float32(dose), 1, np.clip((self._high - dose) / width, 0, 1))
        return self._sum(self._weight * part)

    def _geud(self, a: float) -> np.ndarray:
        """Over the bins' midpoints, divided by the one that weighs most so that no power overflows."""
        middle = np.maximum((self._low + self._high) / 2, 1e-30)
        scale = (np.maximum if a > 0 else np.minimum).reduceat(middle, self._first)
        powers = self._sum(self._weight * (middle / scale[self._owner]) ** a) / self._sum(self._weight)
        return scale * powers ** (1 / a)


def outline(places: Iterable[tuple[float, float]], whole: float) -> np.ndarray:
    """Rising doses and falling volumes, from no dose and the `whole` volume to none, through these points.

    A point that lies above an earlier one, as by rounding, is lowered to it. Without a maximum the last
    stretch goes on, to at most twice its dose.
    """
    points = sorted([(0.0, whole), *places], key=lambda place: (place[0], -place[1]))
    # A volume of 0 at 70 Gy says only that the curve has ended by then.
    points = points[: next((i + 1 for i, (_, volume) in enumerate(points) if volume <= 0), None)]
    (before, above), (dose, volume) = points[-2:] if len(points) > 1 else points * 2
    if volume > 0:
        slope = max((dose - before) / max(above - volume, 1e-9), LEAST_TAIL * dose / whole)
        points.append((dose + min(volume * slope, dose), 0.0))
    doses, volumes = np.array(points).T
    return np.array([doses, np.minimum.accumulate(volumes)])


def curve_through(values: Mapping[Metric, float]) -> Curve:
    """A coarse curve from a patient's Dx, Vx, minimum and maximum, all known and in percent of the organ."""
    pairs = ((own, m.at) if m.gives == "dose" else (m.at, own) for m, own in values.items())
    return Curve.cumulative(*outline([(dose, min(volume, 100.0)) for dose, volume in pairs], 100.0))
