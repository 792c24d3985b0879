"""Bands that a spreadsheet turned into dates: typed as 1-3, a cell is saved as 03-Jan or 2024-01-03."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from riskcore.data.cohort.columns.dates import MONTHS, dates_from_numbers, parse_dates
from riskcore.data.cohort.columns.numbers import to_number

MOST_BANDS = 15
_STILL_A_BAND = re.compile(r"[<>≤≥]=? ?\d{1,3}|\d{1,3} ?(\+|[-–/] ?\d{1,3})?")
_LIKE_A_DATE = re.compile(r"\d{5}|\d[-/. ]+\w|[^\W\d]{3}[-/. ]+\d")
#: How a spreadsheet stores the dates from 2000 to 2040.
_DAY_COUNTS = (36_526, 51_136)


def bands_from_dates(texts: Sequence[str]) -> dict[str, str]:
    """Among a column's distinct values, each such date with the band that was probably typed.

    The evidence is that the dates, read so, do not overlap, and either follow each other or stand among
    values that are bands still.
    """
    if not 2 <= len(texts) <= MOST_BANDS or not any(map(_LIKE_A_DATE.search, texts)):
        return {}
    ends = _ends(texts)
    others = [text for text in texts if text not in ends]
    bands = sorted(set(ends.values()))
    # 41401 beside 486 and 5849 is a code among codes.
    if not bands or any(low >= high for low, high in bands) or any((to_number(x) or 0) > 100 for x in others):
        return {}
    steps = [upper[0] - lower[1] for lower, upper in pairwise(bands)]
    in_a_row = len(bands) > 2 and max(steps) <= 1
    if min(steps, default=0) < 0 or not (in_a_row or any(map(_STILL_A_BAND.fullmatch, others))):
        return {}
    return {text: f"{low}-{high}" for text, (low, high) in ends.items()}


def _ends(texts: Sequence[str]) -> dict[str, tuple[int, int]]:
    ends, readings = {}, parse_dates(pa.array(texts, pa.string())).readings
    whole = np.where(np.isnat(readings["dmy"]), readings["mdy"], readings["dmy"])
    numbers = np.array([to_number(text) or 0 for text in texts])
    counted = (numbers >= _DAY_COUNTS[0]) & (numbers <= _DAY_COUNTS[1]) & (numbers % 500 != 0)
    whole = np.where(counted, dates_from_numbers(numbers), whole)
    dates = {text: pd.Timestamp(date) for text, date in zip(texts, whole, strict=True) if not np.isnat(date)}
    years = Counter(date.year for date in dates.values() if date.day > 1)
    if len(years) > 1:
        return {}
    for text in texts:
        parts = re.findall(r"\d+|[^\W\d]+", text.casefold())
        if text in dates:
            date = dates[text]
            # 10-19 is no day of a month in most countries, so it became October 2019.
            other = date.year % 100 if date.day == 1 and date.year not in years else date.day
            ends[text] = min(date.month, other), max(date.month, other)
        elif len(parts) == 2 and sum(part in MONTHS for part in parts) == 1:
            pair = [
                MONTHS.get(part) or int(part)
                for part in parts
                if re.fullmatch(r"\d\d?", part) or part in MONTHS
            ]
            if len(pair) == 2:
                ends[text] = min(pair), max(pair)
    return ends
