"""Sentinel values and outliers: propose missing-value codes and plausible ranges, for the user to accept."""

import math
import re

import numpy as np

from riskcore.cohort.columns.labels import name_key
from riskcore.cohort.options import Override, Proposal
from riskcore.cohort.schema import Column
from riskcore.formats import number_text
from riskcore.notices import Notice
from riskcore.notices.reading import BEYOND
from riskcore.notices.wording import say

_HIGH_CODES = (9, 88, 98, 99, 99.9, 777, 888, 997, 998, 999, 999.9, 7777, 8888, 9998, 9999, 99999, 999999)
_CODES = np.array([*_HIGH_CODES, -1, -7, -8, -77, *(-code for code in _HIGH_CODES)])
#: By label, the range that an adult or a child can have, for a column whose median shows the usual unit.
_POSSIBLE = (
    (r"age(at.*)?", (1, 95), (0, 120)),
    (r"fev1|fvc", (0.5, 6), (0.1, 8)),
    (r"bmi|bodymassindex", (14, 50), (8, 100)),
    (r"height", (140, 200), (30, 250)),
    (r"height", (1.4, 2), (0.3, 2.5)),
    (r"weight", (40, 110), (0.3, 400)),
    (r"ph", (7.2, 7.6), (6.3, 8)),
    (r"sodium", (125, 150), (90, 200)),
    (r"potassium", (3, 6), (1, 12)),
    (r"temperature", (35, 40), (20, 45)),
)
#: A suspect is this many times the next value. The tail of a skewed measurement has no such step.
_STEP = 4
_MOST = 0.1
#: How a spreadsheet stores the dates from 1980 to 2040.
_DAY_COUNTS = (29_221, 51_136)


def find_suspects(column: Column, values: np.ndarray) -> list[tuple[Notice, Proposal]]:
    """A notice and a proposal for each suspect. A side on which the user has set a limit is not checked."""
    if column.kind != "numeric":
        return []
    values = np.sort(values[~np.isnan(values)])
    codes = _codes(values)
    found = [_code_proposal(column, code, int((values == code).sum())) for code in codes]
    values = values[~np.isin(values, codes)]
    if len(values) < 5:
        return found
    if not column.unit and _DAY_COUNTS[0] <= values[0] < values[-1] <= _DAY_COUNTS[1]:
        return [*found, _date_proposal(column)]
    low, high = _possible(column, values) or (_low_end(values), _high_end(values))
    low = low if column.low is None and low is not None and values[0] < low else None
    high = high if column.high is None and high is not None and values[-1] > high else None
    if low is not None or high is not None:
        found.append(_range_proposal(column, values, low, high))
    return found


def _codes(values: np.ndarray) -> list[float]:
    """Customary codes that lie well beyond all other values."""
    present = _CODES[np.isin(_CODES, values)] if len(values) else _CODES[:0]
    rest = values[~np.isin(values, present)]
    if not len(rest) or rest[0] == rest[-1]:
        return []
    codes = []
    for code in sorted(present.tolist(), key=abs):
        low, high = rest[0], rest[-1]
        repeated = (values == code).sum() >= max(3, 2 * (values == (high if code > 0 else low)).sum())
        margin = (high - low) * (0.15 if repeated and abs(code) > 9 else 1)
        far = code > high + margin or code < low - margin or code < 0 < low or (code < -1 and low == 0)
        if far and (abs(code) > 99 or len(values) >= 20 or code < 0):
            codes.append(code)
        else:
            rest = np.array([min(low, code), max(high, code)])
    return codes


def _possible(column: Column, values: np.ndarray) -> tuple[float, float] | None:
    median = values[len(values) // 2]
    for pattern, (least, most), (low, high) in _POSSIBLE:
        usual_unit = least <= median <= most and column.unit not in ("days", "weeks", "months", "lb")
        if usual_unit and re.fullmatch(pattern, name_key(column.label)):
            return (low, high) if np.mean((values < low) | (values > high)) <= 2 * _MOST else None
    return None


def _high_end(values: np.ndarray) -> float | None:
    """A round number above the bulk, where a few values stand a long step beyond it."""
    positive = values[values > 0]
    if len(positive) < 15 or len(np.unique(positive)) < 8:
        return None
    lower, upper = np.quantile(positive, [0.25, 0.75])
    tail = positive[-math.ceil(_MOST * len(positive)) - 1 :]
    far = (tail[1:] >= _STEP * tail[:-1]) & (tail[1:] > upper * (upper / lower) ** 3)
    return _rounded(1.5 * tail[np.argmax(far)]) if far.any() else None


def _low_end(values: np.ndarray) -> float | None:
    """The same below a bulk that keeps well clear of zero, such as heights. Zeros alone prove nothing."""
    others = values[values != 0]
    if len(others) < max(15, 0.98 * len(values)) or len(np.unique(others)) < 8:
        return None
    tail = others[: math.ceil(_MOST * len(others)) + 1]
    if tail[-1] <= 0 or others[-len(tail)] > 2 * tail[-1]:
        return None
    far = np.flatnonzero((tail[1:] > tail[-1] / 2) & (_STEP * tail[:-1] <= tail[1:]))
    return _rounded(tail[far[-1] + 1] / 2) if len(far) else None


def _rounded(number: float) -> float:
    return float(f"{number:.1g}")


def _date_proposal(column: Column) -> tuple[Notice, Proposal]:
    return (
        Notice.of("suspect_dates", column.name),
        Proposal(column=column.name, action="Read as dates", cells=0, override=Override(kind="date")),
    )


def _code_proposal(column: Column, code: float, cells: int) -> tuple[Notice, Proposal]:
    text = number_text(code)
    override = Override(missing_codes=(text,))
    return (
        Notice.of("suspect_code", column.name, value=code, number=cells),
        Proposal(column=column.name, action=f"Treat {text} as missing", cells=cells, override=override),
    )


def _range_proposal(
    column: Column, values: np.ndarray, low: float | None, high: float | None
) -> tuple[Notice, Proposal]:
    suspects = np.concatenate(
        [
            values[values > high][::-1] if high is not None else [],
            values[values < low] if low is not None else [],
        ]
    )
    shown = list(dict.fromkeys(f"{value:.6g}" for value in suspects))
    action = f"Treat values {say(BEYOND, low=low, high=high)} as missing"
    override = Override(low=low, high=high)
    return (
        Notice.of("suspect_values", column.name, number=len(suspects), low=low, high=high, values=shown),
        Proposal(column=column.name, action=action, cells=len(suspects), override=override),
    )
