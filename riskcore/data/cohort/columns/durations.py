"""Durations that are written as a clock shows time: 25:30, 25:30:00 or "1 days 01:30:00"."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

HOUR, DAY = 3_600, 86_400
CLOCK = r"^(?:(?P<days>-?\d{1,5}) days?,? \+?)?(?P<h>\d{1,6}):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:\.\d+)?))?$"
_NAMED = re.compile(r"duration|length|elapsed|hours|hrs|minutes|mins")
#: Times of day that are nearly all before this hour are none, in a hospital's file.
_EARLY = 8


def seconds_in(texts: pa.Array) -> np.ndarray:
    """Each text as seconds, or NaN where it is not written so."""
    parts = pc.extract_regex(texts, CLOCK)
    written, seconds = np.array(parts.is_valid()), np.full(len(texts), np.nan)
    found = parts.drop_null()
    numbers = [pc.cast(pc.utf8_lpad(found.field(name), 1, "0"), pa.float64()) for name in ("days", *"hms")]
    seconds[written] = np.array([DAY, HOUR, 60, 1]) @ np.array(numbers)
    return seconds


def are_durations(texts: pa.Array, words: list[str]) -> bool:
    """Whether these texts are no times of day, by what they hold or by the `words` of the column's name."""
    seconds = seconds_in(texts)
    seconds = seconds[~np.isnan(seconds)]
    declared = pc.any(pc.match_substring(texts, " day")).as_py() or any(map(_NAMED.fullmatch, words))
    early = len(seconds) >= 10 and np.quantile(seconds, 0.9) < _EARLY * HOUR
    return bool(declared or early or (seconds > DAY).any())
