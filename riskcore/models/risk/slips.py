"""Numbers so far from any that a model was made for that they get no risk, as a dose in cGy taken for Gy."""

from collections.abc import Iterable
from math import inf, log
from typing import NamedTuple

from riskcore.base.formats import shown
from riskcore.base.notices import Notice
from riskcore.base.sentences import Sentence
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.orders import is_age

#: A slip is from 2 to 5 times the highest known value: the longer the column's tail, the further out.
_NEAREST, _FURTHEST = 2, 5
#: Where no range is known.
_MOST_GRAY, _OLDEST = 200, 120


class Size(NamedTuple):
    """One input's size: beyond `least` and `most` a value is a slip, and from `low` to `high` it is usual."""

    least: float
    most: float
    low: float
    high: float
    middle: float
    #: What a slip may have to be multiplied by.
    factors: tuple[float, ...]

    def meant(self, value: float) -> float | None:
        """The usual value, nearest the middle in ratio, that another unit or a lost mark would explain."""
        fitting = [value * each for each in self.factors if self.low <= value * each <= self.high]
        return min(
            fitting, key=lambda each: abs(log((abs(each) or 1) / (abs(self.middle) or 1))), default=None
        )


def size_of(model: RiskModel, name: str) -> Size:
    column, profile = model.columns[name], model.metadata.profiles[name]
    in_years = is_age(column) and column.unit in ("", "years")
    factors = (0.01, 0.1, 0.001, 100, 10, 1000, *([1 / 12] if in_years else []))
    low, high = profile.low, profile.high
    if low is None or high is None:
        most = _MOST_GRAY if column.unit == "Gy" else _OLDEST if in_years and column.label == "Age" else inf
        return Size(-inf, most, 0, most / 2 if column.unit == "Gy" else most, most / 4, factors)
    middle = profile.typical if isinstance(profile.typical, float) else (low + high) / 2
    lowest, highest = profile.reach or (low, high)
    if lowest < 0 or high <= 0:
        far = _FURTHEST * (high - low) or inf
        least, most = lowest - far, highest + far
    else:
        times = min(max(high / middle, _NEAREST), _FURTHEST) if middle > 0 else _FURTHEST
        most = times * highest
        # Only values that keep well clear of zero can be too small. Any plan may spare an organ altogether.
        is_clear = low >= middle / 4 > 0 and column.unit != "Gy"
        least = min(lowest / _NEAREST, middle / (30 if column.unit == "cGy" else 6)) if is_clear else -inf
    below, above = profile.long_tails  # no patient of the cohort itself is taken for a slip
    return Size(-inf if below else least, inf if above else most, lowest, highest, middle, factors)


def slip_sentence(model: RiskModel, name: str, value: float) -> str:
    column, meant = model.columns[name], size_of(model, name).meant(value)
    blanks = {"label": column.label, "value": f"{shown(value)} {column.unit}".strip()}
    if meant is None:
        return Sentence.SLIP(**blanks)
    return Sentence.SLIP_FOR(**blanks, meant=f"{shown(meant)} {column.unit}".strip())


def has_slip(notices: Iterable[Notice]) -> bool:
    return any(notice.code == "slip" for notice in notices)
