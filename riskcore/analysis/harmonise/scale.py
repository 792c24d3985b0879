"""Whether a later file's numbers are on the study's scale, and which conversion would put them there.

Hospitals differ in their patients, so only a difference that case mix can hardly explain counts.
"""

from itertools import permutations
from math import log
from typing import Any, NamedTuple

import numpy as np

from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.analysis.harmonise.units import (
    SUBSTANCES,
    Conversion,
    between,
    conversion,
    other_units,
    substance_in,
)
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.labels import name_words
from riskcore.data.cohort.columns.suspects import missing_codes
from riskcore.data.cohort.columns.units import DAYS
from riskcore.data.cohort.columns.usual import UsualValues
from riskcore.data.cohort.schema import Column

#: The share of a column that must lie outside the study's range for that alone to be said.
MANY_OUTSIDE = 0.25
#: So many standard errors from the study's mean, a file's mean may be by chance.
_BY_CHANCE = 3.5
_TENS = tuple(10.0**power for power in (-6, -3, -2, -1, 1, 2, 3, 6))
#: On the log scale, how far hospitals' typical values differ without any change of unit.
_CASE_MIX = log(1.15)


class _Explanation(NamedTuple):
    """A change of scale that a file may have. With neither a `unit` nor a `factor`, it is never advised."""

    undo: Conversion
    unit: str | None = None
    factor: float | None = None
    #: Whether it is in use for this very quantity, and is more than a number that fits.
    customary: bool = True


def scale_doubt(
    column: Column, name: str, source: Column, by_row: np.ndarray, usual: UsualValues
) -> Doubt | None:
    """The sentence calls the `column` by `name`. Its `source` is itself, or what visits made it from."""
    values = by_row[~np.isnan(by_row) & ~np.isin(by_row, missing_codes(by_row))]
    if not values.any():
        return None
    if usual.time_unit:
        return _of_time(column, source, values, usual)
    if np.isnan(usual.mean) and np.isnan(usual.median):
        return _of_range(column, name, source, values, usual)
    ratios = [
        theirs / ours
        for theirs, ours in ((np.median(values), usual.median), (values.mean(), usual.mean))
        if theirs > 0 and ours > 0
    ]
    if not ratios or usual.low < 0:
        return _of_range(column, name, source, values, usual)
    ratio = float(np.exp(np.log(ratios).mean()))
    if not _is_far(values, ratio, float(np.abs(np.log(ratios)).min()), usual):
        return None
    offs = _offs(source, values, ratio, usual)
    if len(values) < 5 and not offs:  # a few extreme patients, each with a warning of her own
        return None
    unit, factor = _advised(offs, _CASE_MIX + 2 * np.nan_to_num(_usual_spread(usual)) / np.sqrt(len(values)))
    facts: dict[str, Any] = {"factor": factor, "unit": unit}
    facts["ratio"] = float(f"{1 / factor:.3g}" if factor else f"{ratio:.2g}")
    notice = Notice.of("outside_range.scale", column.name, name=name, own=source.unit or None, **facts)
    return Doubt(source.name, notice, _remedy(source, unit, factor))


def _remedy(column: Column, unit: str | None, factor: float | None) -> FileMapping | None:
    if unit:
        return FileMapping(units={column.name: unit})
    return FileMapping(factors={column.name: factor}) if factor else None


def _is_far(values: np.ndarray, ratio: float, least: float, usual: UsualValues) -> bool:
    """`least` is the smaller of the log ratios of the medians and of the means."""
    outside, distance = usual.outside(values).mean(), abs(log(ratio))
    if len(values) < 5:
        return bool(outside == 1 and least >= log(2))
    if outside >= MANY_OUTSIDE and least >= log(1.5):
        return True
    if usual.whole and usual.high <= 50 and not (values % 1).any():  # a count or a score has no unit
        return False
    if not outside and abs(values.mean() - usual.mean) < _BY_CHANCE * usual.sd / np.sqrt(len(values)):
        return False  # the study saw such values, and so few of its patients could have this mean
    spread = _usual_spread(usual)
    noise = 5 * spread / np.sqrt(len(values))
    return bool(least >= log(2) and distance >= max(log(3), min(1.25 * spread, log(6))) and distance >= noise)


def _spread(mean: float, sd: float) -> float:
    """Of the logarithms, were the values log-normal."""
    return float(np.sqrt(np.log1p((sd / mean) ** 2)))


def _usual_spread(usual: UsualValues) -> float:
    """With a median of 0, the values are far from log-normal."""
    return _spread(usual.mean, usual.sd) if usual.median > 0 else np.nan


def _explanations(column: Column) -> list[_Explanation]:
    """Every change of scale that this column may have had, each once. A grade has none."""

    def times(factor: float, advised: bool = True, customary: bool = True) -> _Explanation:
        return _Explanation(lambda values: values * factor, None, factor if advised else None, customary)

    if column.steps:
        return []
    substance, is_concentration = substance_in(column), column.unit.endswith("L") and "/" in column.unit
    units = [each for each in other_units(column) if not substance or each in substance.units]
    known = bool(substance) or not is_concentration
    found = [_Explanation(undo, unit, None, known) for unit in units if (undo := conversion(unit, column))]
    if substance and not column.unit:
        changes = (between(*pair, substance) for pair in permutations(substance.units, 2))
        found += [times(float(f"{change(1.0):.6g}")) for change in changes if change]
    elif "age" in name_words(column.name):
        found += map(times, (1 / 12, 1 / DAYS["years"], 12.0))
    elif not (substance and units):
        found += [times(factor, customary=False) for factor in _TENS]
    if not substance and (is_concentration or not (column.unit or "dose" in name_words(column.name))):
        # It may be a substance under another name. Its 17 or 88 must not be taken for 10 or 100.
        molar = (between(*pair, each) for each in SUBSTANCES for pair in permutations(each.units[:2]))
        found += [times(change(1.0), advised=False, customary=False) for change in molar if change]
    return list({f"{each.undo(1.0):.4g}": each for each in reversed(found)}.values())


def _offs(column: Column, values: np.ndarray, ratio: float, usual: UsualValues) -> dict[_Explanation, float]:
    """The explanations that make the values like the study's, each with the log ratio that it leaves."""
    spread, offs = _usual_spread(usual), {}
    allowed = np.fmin(log(1.8), spread * (1 + 3 / np.sqrt(len(values))) + 0.05)
    for each in _explanations(column):
        own = each.undo(values)
        if own.mean() <= 0 or usual.outside(own).mean() > 0.1:
            continue
        # A conversion keeps the spread relative to the mean, but for a temperature's.
        if len(own) >= 20 and abs(np.log((_spread(own.mean(), own.std()) + 1e-9) / spread)) > log(1.7):
            continue
        offs[each] = abs(log(ratio * own.mean() / values.mean()))
    return {each: off for each, off in offs.items() if off < allowed}


def _advised(offs: dict[_Explanation, float], noise: float) -> tuple[str | None, float | None]:
    """The unit or the factor of the only customary explanation, or else of the only one within the noise."""
    customary = [each for each in offs if each.customary]
    left = customary if len(customary) == 1 else [each for each in offs if offs[each] <= noise]
    return (left[0].unit, left[0].factor) if len(left) == 1 else (None, None)


def _of_range(
    column: Column, name: str, source: Column, values: np.ndarray, usual: UsualValues
) -> Doubt | None:
    """With only a range to go by, as for a published equation."""
    outside = float(usual.outside(values).mean())
    if outside <= 0.5 or len(values) < 2:
        return None
    fitting = [each for each in _explanations(source) if usual.outside(each.undo(values)).mean() <= 0.1]
    unit, factor = _advised(dict.fromkeys(fitting, 0), 0)
    facts: dict[str, Any] = {"share": outside, "unit": unit, "own": source.unit or None, "factor": factor}
    notice = Notice.of("outside_range.mostly", column.name, name=name, **facts)
    return Doubt(source.name, notice, _remedy(source, unit, factor))


def _of_time(column: Column, source: Column, values: np.ndarray, usual: UsualValues) -> Doubt | None:
    """Follow-up can truly be half or twice as long elsewhere. The nearest two units are 4.3 times apart."""
    ratio = float(values.mean() / usual.mean)
    if not (ratio > 0 and abs(log(ratio)) >= log(3)):
        return None

    def off(pair: tuple[str, str]) -> float:
        return abs(log(ratio * DAYS[pair[0]] / DAYS[pair[1]]))

    pairs = list(permutations(DAYS, 2))
    pair = min((each for each in pairs if each[1] == usual.time_unit), key=off, default=pairs[0])
    if pair[1] != usual.time_unit or off(pair) > log(1.7):
        pair = min(pairs, key=off)  # a study's unit only words its results, so it may never have been set
        if off(pair) > log(1.1):
            far = abs(log(ratio)) > log(5)
            facts: dict[str, Any] = {"mean": values.mean(), "own_mean": usual.mean, "unit": usual.time_unit}
            return Doubt(source.name, Notice.of("time_unit", column.name, **facts)) if far else None
    theirs, ours = pair
    notice = Notice.of(
        "time_unit.like", column.name, mean=values.mean(), own_mean=usual.mean, unit=theirs, own=ours
    )
    by_unit = source.unit == ours
    return Doubt(source.name, notice, _remedy(source, theirs if by_unit else None, DAYS[theirs] / DAYS[ours]))
