"""Numbers as people spell them: either decimal mark, thousands marks, detection limits and units."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.data.cohort.columns.units import known_unit

_PLAIN = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_DOUBTFUL = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SPACE = " \u00a0\u2009\u202f"
_DRESSED = (
    rf"^'?([<>]=?|[≤≥])?[{_SPACE}]*([+\-−–]?)([$£€]?)[{_SPACE}]*"
    rf"([\d.,](?:[\d.,'’{_SPACE}]*\d)?(?:[eE][+-]?\d+)?)[{_SPACE}]*([^\d.,:/\-–].{{0,15}})?$"
)
_GROUPED = re.compile(rf"([1-9]\d{{0,2}}([.,'’{_SPACE}])(?:\d{{2,3}}\2)*\d{{3}})(?:(?!\2)([.,])(\d+))?")
OPEN_TOP = r"^(?P<top>\d+)[^\d+]{0,8}(?:\+|(?:or|and|&) (?:over|older|more|above|up))[^\d+]{0,8}$"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
#: For the calculator's script, which reads numbers by the same patterns.
PATTERNS = {"plain": _PLAIN, "doubtful": _DOUBTFUL, "dressed": _DRESSED, "grouped": _GROUPED.pattern}
PATTERNS["openTop"] = OPEN_TOP.replace("?P<top>", "")
OTHER_MARK = {".": ",", ",": "."}


@dataclass
class Numbers:
    """Each distinct text of a column as a number, or NaN."""

    #: A doubtful mark is read here as a decimal mark.
    value: np.ndarray
    #: The decimal mark that the text proves (80,5 or 1.234.567), or "".
    mark: np.ndarray
    #: The mark that could be either (1,234), or "".
    doubt: np.ndarray
    #: -1 for "<5", and 1 for ">300".
    limit: np.ndarray
    #: The unit written in the cell, by position.
    units: dict[int, str]

    @property
    def found(self) -> np.ndarray:
        return np.isfinite(self.value)

    @property
    def bare(self) -> np.ndarray:
        """Numbers with no limit sign and no unit."""
        bare = self.found & (self.limit == 0)
        bare[list(self.units)] = False
        return bare

    @property
    def proven(self) -> set[str]:
        return {mark for mark in OTHER_MARK if (self.mark == mark).any()}

    @property
    def doubts(self) -> list[str]:
        return [mark for mark in OTHER_MARK if (self.doubt == mark).any()]


def parse_numbers(texts: pa.Array) -> Numbers:
    """Read texts as numbers: plain ones all at once, and any others one by one."""
    plain = pc.match_substring_regex(texts, _PLAIN)
    pointed = pc.replace_substring(pc.if_else(plain, texts, "nan"), ",", ".")
    value = np.array(pc.cast(pointed, pa.float64()))
    value[np.isinf(value)] = np.nan
    value = _unwidened(value)
    marks = np.where(np.array(pc.match_substring(pointed, ".")), ".", "")
    marks[np.array(pc.match_substring(texts, ",")) & np.array(plain)] = ","
    doubtful = np.array(pc.match_substring_regex(texts, _DOUBTFUL))
    limit = np.zeros(len(texts), np.int8)
    numbers = Numbers(value, np.where(doubtful, "", marks), np.where(doubtful, marks, ""), limit, {})
    rest = np.flatnonzero(~np.array(plain))
    if rest.size:
        rest = rest[np.array(pc.match_substring_regex(texts.take(rest), _DRESSED + "|[\uff10-\uff19]"))]
        for position, text in zip(rest.tolist(), texts.take(rest).to_pylist(), strict=True):
            _read_dressed(text, position, numbers)
    return numbers


def _unwidened(values: np.ndarray) -> np.ndarray:
    """Single-precision numbers that a program wrote out in double precision: 1.29999995231628 was 1.3."""
    known = values[~np.isnan(values)]
    if not len(known) or np.abs(known).max() >= 2**24 or (known * 1024 % 1 == 0).all():
        return values
    if not np.allclose(known.astype(np.float32), known, rtol=1e-14, atol=0):
        return values
    return np.array(pa.array(values.astype(np.float32)).cast(pa.string()).cast(pa.float64()))


def to_number(text: str) -> float | None:
    """A number that a user typed in a rule or as a code, with either decimal mark."""
    text = text.strip().replace("−", "-")
    return float(text.replace(",", ".")) if re.match(_PLAIN, text) else None


def has_doubtful_comma(text: str) -> bool:
    """Whether a typed number, such as 1,234, has a comma that may mark decimals or thousands."""
    return "," in text and re.match(_DOUBTFUL, text.strip().replace("−", "-")) is not None


def _read_dressed(text: str, position: int, numbers: Numbers) -> None:
    parts = re.match(_DRESSED, text.translate(_FULL_WIDTH))
    if parts is None:
        return
    limit, sign, currency, body, suffix = parts.groups("")
    unit = known_unit(suffix) if suffix else currency
    if unit is None:
        return
    if re.match(_PLAIN, body):
        value = float(body.replace(",", "."))
        marks = numbers.doubt if re.match(_DOUBTFUL, body) else numbers.mark
        marks[position] = next((mark for mark in OTHER_MARK if mark in body), "")
    elif grouped := _GROUPED.fullmatch(body):
        whole, thousands, decimal, fraction = grouped.groups("")
        value = float(f"{whole.replace(thousands, '')}.{fraction}")
        numbers.mark[position] = decimal or OTHER_MARK.get(thousands, "")
    else:
        return
    numbers.value[position] = value if sign in ("", "+") else -value
    numbers.limit[position] = 0 if not limit else -1 if limit[0] in "<≤" else 1
    if unit:
        numbers.units[position] = unit
