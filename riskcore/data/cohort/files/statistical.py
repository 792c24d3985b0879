"""SPSS, Stata and SAS files, with their labels, declared missing values, date formats and precision."""

import io
import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from riskcore.data.cohort import limits
from riskcore.data.cohort.columns.cells import Cells, RawTable, cell_text
from riskcore.data.cohort.columns.labels import tidy
from riskcore.data.cohort.files.source import Upload, unreadable
from riskcore.data.cohort.files.text import encoding_of, text_notices, undecodable
from riskcore.data.cohort.files.typed_files import read_frame

_SAS = (
    (r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|(E|B|IS)8601(DT|DN|DZ|DX|LX)|NLDATM[A-Z]*|[A-Z]{3}DFDT", "seconds"),
    (r"MMSS", "duration"),
    (r"TIME|TIMEAMPM|TOD|HHMM|HOUR|(E|B|IS)8601(TM|TZ|LZ|TX)|NLTIM[A-Z]*", "time"),
    (
        r"DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|MONYY|YYMON|MONTH|MONNAME|YEAR|QTRR?|DOWNAME"
        r"|JULIAN|JULDAY|WEEKDAY|WEEK[UVW]|(WEEK|WORD)DAT[EX]|(E|B|IS)8601DA|NLDATE[A-Z]*|MINGUO|NENGO"
        r"|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)",
        "days",
    ),
)
#: By format of file, the families of display formats, each with what its numbers count.
_COUNTS = {
    "dta": (
        (r"%-?t?d.*", "days"),
        (r"%-?t[cC][HhMSsAaPpm:._]+", "time in ms"),
        (r"%-?t[cC].*", "ms"),
        (r"%-?tw.*", "weeks"),
        (r"%-?tm.*", "months"),
        (r"%-?tq.*", "quarters"),
        (r"%-?th.*", "halves"),
    ),
    "sav": (
        (r"([AEJS]?DATE|DATETIME|QYR|MOYR|WKYR|YMDHMS)[\d.]*", "seconds"),
        (r"TIME[\d.]*", "time"),
        (r"[DM]TIME[\d.]*", "duration"),
    ),
    **dict.fromkeys(("xpt", "sas7bdat"), tuple((rf"(?i)({names})[\d.]*", unit) for names, unit in _SAS)),
}
_SECONDS = {
    "days": 86_400,
    "seconds": 1,
    "ms": 0.001,
}
_CLOCKS = {"time": 1, "time in ms": 0.001, "duration": 1}
_MONTHS = {"months": 1, "quarters": 3, "halves": 6}


def read_statistical(file: Upload, encoding: str | None) -> RawTable:
    if file.format == "xpt" and len(file.data) % 80:  # cut short, which its header cannot show
        raise unreadable(file)
    modern = re.match(rb"<stata_dta><header><release>1(1[89]|2)", file.data)
    if encoding or not (file.format == "xpt" or (file.format == "dta" and not modern)):
        (frame, facts), assumed = _read(file, encoding), None
    else:  # These state no encoding. Latin-1 hands over their bytes as they are.
        frame, facts = _read(file, "iso-8859-1")
        data = "\n".join(_texts(frame, facts)).encode("latin-1")
        assumed = None if data.isascii() else encoding_of(data, file.name)
        frame, facts = _read(file, assumed) if assumed else (frame, facts)
    table = _table(frame, facts, file.format)
    table.notices += text_notices(table, assumed)
    return table


def _texts(frame: pd.DataFrame, facts: Any) -> list[str]:
    labels = [text for each in facts.variable_value_labels.values() for text in each.values()]
    cells = [text for _, values in frame.items() if values.dtype.kind == "O" for text in values.unique()]
    return [text for text in (*frame.columns, *facts.column_labels, *labels, *cells) if isinstance(text, str)]


def _read(file: Upload, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    read: Any = getattr(pyreadstat, "read_xport" if file.format == "xpt" else f"read_{file.format}")
    # Stata's and SAS's special missing values are no numbers, so only SPSS's codes need keeping.
    options = {"encoding": encoding} | ({"user_missing": True} if file.format == "sav" else {})
    try:
        _, facts = read(io.BytesIO(file.data), metadataonly=True, encoding=encoding)
        width = max(facts.number_columns, 1)
        stored = sum(facts.variable_storage_width.values()) if file.format == "xpt" else 0
        limits.check_shape(len(file.data) // stored if stored else facts.number_rows or 0, width)
        most = min(limits.MAX_ROWS + limits.SPARE_ROWS, limits.MAX_CELLS // width)
        return read(io.BytesIO(file.data), row_limit=most + 1, disable_datetime_conversion=True, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        of_text = isinstance(error, UnicodeError) or re.search("encoding|character set", str(error))
        raise (undecodable(file.name, encoding) if of_text else unreadable(file)) from None


def _table(frame: pd.DataFrame, facts: Any, kind: str) -> RawTable:
    for name in frame.columns:
        size = facts.variable_storage_width[name]
        if facts.readstat_variable_types[name] == "float":
            frame[name] = frame[name].astype("float32")
        elif kind in ("xpt", "sas7bdat") and frame[name].dtype.kind == "f" and 2 < size < 8:
            frame[name] = frame[name].map({x: _as_typed(x, size) for x in frame[name].dropna().unique()})
    table = read_frame(frame)
    for position, (name, cells) in enumerate(zip(frame.columns, table.columns, strict=True)):
        cells.label = tidy(facts.column_names_to_labels.get(name) or "")
        labels = facts.variable_value_labels.get(name, {})
        cells.value_labels = {cell_text(code).strip(): tidy(text) for code, text in labels.items() if text}
        spans = [(span["lo"], span["hi"]) for span in facts.missing_ranges.get(name, ())]
        cells.missing_codes = tuple(cell_text(low) for low, high in spans if low == high)
        cells.missing_ranges = tuple((_finite(low), _finite(high)) for low, high in spans if low != high)
        shown = facts.original_variable_types.get(name) or ""
        unit = next((unit for pattern, unit in _COUNTS[kind] if re.fullmatch(pattern, shown)), None)
        if unit and cells.native:
            table.columns[position] = _as_dates(cells, unit, "1582-10-14" if kind == "sav" else "1960")
    return table


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _as_typed(number: float, size: int) -> float:
    """The shortest decimal that SAS would cut to this number, when it keeps only `size` bytes of it."""
    slack = 0 if number.is_integer() else abs(number) * 2.0 ** (12 - 8 * size)
    shorter = (float(f"{number:.{digits}g}") for digits in range(1, 16))
    return next((each for each in shorter if 0 <= abs(each) - abs(number) <= slack), number)


def _as_dates(cells: Cells, unit: str, origin: str) -> Cells:
    """Each number as the date, the time of day or the duration that its format shows."""
    numbers = cells.numbers.value
    known = np.isfinite(numbers) & ~np.isin(cells.values.to_pylist(), cells.missing_codes)
    for low, high in cells.missing_ranges:
        known &= (numbers < (-np.inf if low is None else low)) | (
            numbers > (np.inf if high is None else high)
        )
    counts = np.where(known, numbers, 0)
    texts = _clocks(counts * _CLOCKS[unit], unit) if unit in _CLOCKS else _dates(counts, unit, origin)
    values = pa.array(np.where(known, texts, "").tolist(), pa.string())
    return replace(
        cells, values=values, stored=cells.values, value_labels={}, missing_codes=(), missing_ranges=()
    )


def _clocks(seconds: np.ndarray, unit: str) -> list[str]:
    """A duration is written with its days, which tell it from a time of day."""
    if unit == "time in ms":  # Stata shows only the clock of a date and time
        seconds = seconds % 86_400
    spans = pd.to_timedelta(seconds.clip(-8e9, 8e9).round(), "s")
    return [str(span) if unit == "duration" else str(span).removeprefix("0 days ") for span in spans]


def _dates(counts: np.ndarray, unit: str, origin: str) -> list[str]:
    most = 1e13 / _SECONDS.get(unit, 1e7)  # no overflow, and far beyond any real date
    counts, start = counts.clip(-most, most), np.datetime64(origin)
    if unit in _SECONDS:
        dates = start.astype("datetime64[s]") + np.round(counts * _SECONDS[unit]).astype("timedelta64[s]")
    elif unit in _MONTHS:
        dates = start + (counts * _MONTHS[unit]).astype("timedelta64[M]")
    else:  # Stata's year has 52 weeks
        dates = start + (counts // 52).astype("timedelta64[Y]") + (counts % 52 * 7).astype("timedelta64[D]")
    written = np.datetime_as_string(dates.astype("datetime64[s]")).tolist()
    return [text.replace("T", " ").removesuffix(" 00:00:00") for text in written]
