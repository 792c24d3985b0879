"""Dates as people spell them. The order of day and month is decided for a whole column, never by cell."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_ORDERS = ("dmy", "mdy", "ymd")
_YEARS = (1800, 2200)
#: The day from which a spreadsheet counts, unless its workbook says otherwise.
DAY_ZERO = "1899-12-30"
NO_DATE = np.datetime64("NaT", "us")

_MONTH_NAMES = (
    "jan january januar janvier janv enero ene gennaio gen januari",
    "feb february februar février févr fév febrero febbraio februari",
    "mar march märz mär mrz mars marzo maart mrt",
    "apr april avril avr abril abr aprile",
    "may mai mayo maggio mag mei",
    "jun june juni juin junio giugno giu",
    "jul july juli juillet juil julio luglio lug",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre settembre set",
    "oct october oktober okt octobre octubre ottobre ott",
    "nov november novembre noviembre",
    "dec december dezember dez décembre déc diciembre dic dicembre",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAME = "(?:" + "|".join(sorted(MONTHS, key=len, reverse=True)) + ")"
_LIKELY = r"^.{0,20}(\d\D{1,4}\d{1,2}\D{1,4}\d|\pL{3}.{0,9}\d\d).{0,26}$"
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|m\d+m)(?:st|nd|rd|th)?[-/., ]+(?P<b>\d{1,2}|m\d+m)(?:st|nd|rd|th)?[-/., ]+(?P<c>\d{1,4})"
    r"(?:[t :,]+(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt|[+-]\d\d:?(?:\d\d)?)?)?$"
)


@dataclass
class Dates:
    """Each distinct text of a column as a date, or NaT, under each order of day, month and year."""

    readings: dict[str, np.ndarray]
    #: The year has two digits, so its century is assumed.
    short_year: np.ndarray
    #: It is written as a date, but in a year such as 9999 or 0000, which stands for "never" or "not known".
    placeholder: np.ndarray

    @property
    def found(self) -> np.ndarray:
        return ~np.isnat(self.readings["dmy"]) | ~np.isnat(self.readings["mdy"])

    @property
    def proven(self) -> set[str]:
        """The date orders that some value proves, because no other order can read it."""
        day_first, month_first = ~np.isnat(self.readings["dmy"]), ~np.isnat(self.readings["mdy"])
        alone = {"dmy": day_first & ~month_first, "mdy": month_first & ~day_first}
        return {order for order, which in alone.items() if which.any()}

    @property
    def depends_on_order(self) -> np.ndarray:
        return self.found & (self.readings["dmy"] != self.readings["mdy"])


def parse_dates(texts: pa.Array) -> Dates:
    """Read texts as dates. A time of day is kept to the second, and a time zone is ignored."""
    readings = {order: np.full(len(texts), NO_DATE) for order in _ORDERS}
    dates = Dates(readings, np.zeros(len(texts), bool), np.zeros(len(texts), bool))
    likely = np.flatnonzero(np.array(pc.match_substring_regex(texts, _LIKELY)))
    if not likely.size:
        return dates
    parts = pc.extract_regex(_number_months(pc.utf8_lower(texts.take(likely))), _DATE)
    where = likely[np.array(parts.is_valid())]
    if not where.size:
        return dates
    parts = parts.drop_null()
    a, b, c = (_integers(parts.field(name)) for name in "abc")
    named_a, named_b = (np.array(pc.starts_with(parts.field(name), "m")) for name in "ab")
    width_a, width_c = (np.array(pc.binary_length(parts.field(name))) for name in "ac")
    year_first = (width_a == 4) & ~named_a
    short = ~year_first & (width_c == 2)
    year_last = np.where(short, _with_century(c), c)
    plain = {
        "dmy": _assemble(year_last, b, a),
        "mdy": _assemble(year_last, a, b),
        "ymd": _assemble(np.where(short, _with_century(a), a), b, c),
    }
    fixed = [year_first, named_a, named_b], [plain["ymd"], plain["mdy"], plain["dmy"]]
    for order, reading in readings.items():
        reading[where] = np.select(*fixed, plain[order]) + _time_of_day(parts)
    dates.short_year[where] = short
    year = np.where(year_first, a, c)
    dates.placeholder[where] = (year_first | (width_c == 4)) & ((year < _YEARS[0]) | (year > _YEARS[1]))
    return dates


def dates_from_numbers(numbers: np.ndarray, day_zero: str = DAY_ZERO) -> np.ndarray:
    """20200403, or a spreadsheet's count of days (from 1908, so that a bare year is no date)."""
    known = np.where(np.abs(numbers) < 1e8, numbers, 0)
    whole = known.astype(np.int64)
    counted = np.datetime64(day_zero, "us") + np.round(known * 86400).astype("timedelta64[s]")
    compact = _assemble(whole // 10000, whole // 100 % 100, whole % 100)
    return np.where((known >= 3000) & (known < 80000), counted, compact)


def _number_months(texts: pa.Array) -> pa.Array:
    """Turn "03apr2020" into "03 m4m 2020"."""
    if not pc.any(pc.match_substring_regex(texts, _NAME)).as_py():
        return texts
    spelled = pd.Series(texts, dtype="str").str.replace(_NAME, lambda m: f" m{MONTHS[m[0]]}m ", regex=True)
    return pa.array(spelled.str.strip().tolist(), pa.string())


def _integers(texts: pa.Array) -> np.ndarray:
    return np.array(pc.cast(pc.utf8_lpad(pc.utf8_trim(texts, "m"), 1, "0"), pa.int64()))


def _with_century(year: np.ndarray) -> np.ndarray:
    return np.where(2000 + year <= dt.date.today().year + 1, 2000, 1900) + year


def _assemble(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    date = first.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (year >= _YEARS[0]) & (year <= _YEARS[1]) & (month >= 1) & (month <= 12)
    return np.where(real & (date.astype("datetime64[M]") == first), date.astype("datetime64[us]"), NO_DATE)


def _time_of_day(parts: pa.StructArray) -> np.ndarray:
    hour, minute, second = (_integers(parts.field(name)) for name in ("hour", "minute", "second"))
    morning, afternoon = (np.array(pc.equal(parts.field("half"), half)) for half in ("am", "pm"))
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    return (3600 * hour + 60 * minute + second).astype("timedelta64[s]")
