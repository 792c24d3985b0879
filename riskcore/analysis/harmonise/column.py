"""One column of a later file, in the study's terms: values mapped, unit converted, codes checked."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from riskcore.analysis.harmonise import codes, units
from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text, quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.cells import Cells, RawTable
from riskcore.data.cohort.columns.convert import Converted, convert, find_gaps, implausible
from riskcore.data.cohort.columns.labels import name_key, readable
from riskcore.data.cohort.columns.levels import level_key, match_level
from riskcore.data.cohort.columns.numbers import to_number
from riskcore.data.cohort.columns.usual import Usual
from riskcore.data.cohort.options import Override
from riskcore.data.cohort.schema import Column

#: With more values than this, a column's are not listed or matched one by one.
MOST_VALUES = 60


@dataclass
class Reading:
    """How one of the study's columns was read from the file."""

    column: Column
    cells: Cells
    #: What notices call it.
    name: str
    converted: Converted
    #: The unit that the file states.
    stated: str = ""
    #: The distinct numbers before any conversion, which the data checks take.
    as_written: Any = None
    #: What the mapping did.
    notices: list[Notice] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def texts(self) -> list[str]:
        """Each distinct value, by its label where the file gives one."""
        labels = {level_key(code): label for code, label in self.cells.value_labels.items()}
        texts = self.cells.values.to_pylist()
        return [labels.get(level_key(text), text) for text in texts] if labels else texts

    def tally(self, which: np.ndarray) -> tuple[dict[str, int], dict[str, Any]]:
        """The rows of these distinct values, and what each is read as, which is None for a gap."""
        texts, counts, read = self.texts(), Counter[str](), {}
        for at in np.flatnonzero(which).tolist():
            value, text = self.converted.values[at], texts[at]
            text = text if to_number(text) is None else level_key(text)
            counts[text] += int(self.cells.counts[at])
            read[text] = None if pd.isna(value) else value
        return dict(counts), read


def read_matched(
    cells: Cells,
    column: Column,
    name: str,
    raw: RawTable,
    override: Override,
    matching: FileMapping,
    usual: Usual,
) -> Reading:
    if column.kind == "numeric":
        return _numbers(cells, column, name, raw, override, matching, usual)
    reading = Reading(column, cells, name, convert(cells, column, raw, override))
    mapped = _map_values(reading, matching)
    if column.kind == "categorical" and not column.lists_drugs:
        _check_levels(reading, mapped, matching, usual)
    return reading


def _map_values(reading: Reading, matching: FileMapping) -> np.ndarray:
    """Put the mapping's values in place, and return which distinct values it names."""
    column, converted = reading.column, reading.converted
    mapped, said = np.zeros(len(reading.cells.values), bool), matching.values.get(column.name)
    if not said:
        return mapped
    meanings, done = {level_key(text): _meaning(to, column) for text, to in said.items()}, {}
    converted.values = converted.values.copy()
    for at, texts in enumerate(zip(reading.cells.values.to_pylist(), reading.texts(), strict=True)):
        if keys := [key for key in map(level_key, texts) if key in meanings]:
            mapped[at], converted.values[at] = True, meanings[keys[0]]
            meant = meanings[keys[0]]
            done[texts[1]] = number_text(meant) if isinstance(meant, float) else meant or "unknown"
    converted.faults = {code: which & ~mapped for code, which in converted.faults.items()}
    if done := {text: meant for text, meant in done.items() if level_key(text) != level_key(meant)}:
        reading.notices.append(Notice.of("values_mapped", column.name, name=reading.name, pairs=done.items()))
    return mapped


def _meaning(text: str | None, column: Column) -> str | float | None:
    if text is None or column.kind in ("text", "identifier"):
        return text
    meant = to_number(text) if column.kind == "numeric" else match_level(text, column.levels, column)
    if meant is None:
        takes = {"numeric": "a number", "date": "no other date"}.get(column.kind) or quoted(column.levels, 12)
        raise RiskcoreError(
            f'The mapping reads a value of "{column.name}" as "{text}", but the study takes {takes} there.'
            " Correct the mapping, with null for a value that is not known."
        )
    return meant


def _withhold(reading: Reading, which: np.ndarray, notice: Notice, remedy: dict[str, str | None]) -> None:
    """No value is used. One warning says so, in place of one for each strange value."""
    converted, name = reading.converted, reading.column.name
    converted.values[which] = None
    converted.faults = {code: faulty & ~which for code, faulty in converted.faults.items()}
    reading.doubts.append(Doubt(name, notice, FileMapping(values={name: remedy}) if remedy else None))


def _withhold_unmapped(reading: Reading, unmapped: np.ndarray) -> None:
    """Once 1 is known to mean 0 here, a 0 is no longer the study's 0, and a 2 need not be its 2."""
    if values := sorted(reading.tally(unmapped)[0]):
        notice = Notice.of("codes_unmapped", reading.column.name, name=reading.name, values=values)
        _withhold(reading, unmapped, notice, {})


def _check_levels(reading: Reading, mapped: np.ndarray, matching: FileMapping, usual: Usual) -> None:
    column, name = reading.column, reading.column.name
    known = ~find_gaps(reading.cells, column) & ~mapped
    if not known.any() or known.sum() > MOST_VALUES:
        return
    counts, read = reading.tally(known)
    strange, confirmed = [text for text in counts if read[text] is None], name in matching.confirmed
    said = {text: level for text, level in matching.values.get(name, {}).items() if level is not None}
    recoded = any(
        match_level(text, column.levels, column) not in (None, _meaning(level, column))
        for text, level in said.items()
    )
    if recoded and not confirmed and any(map(codes.is_code, counts)):
        _withhold_unmapped(reading, known & [codes.is_code(text) for text in reading.texts()])
    elif not (confirmed or said or column.unnamed) and codes.misfit(counts, read, column.levels, usual):
        facts: dict[str, Any] = {"values": sorted(counts), "levels": column.levels}
        notice = Notice.of("unknown_level.codes", name, name=reading.name, **facts)
        remedy = codes.by_frequency(counts, column.levels, usual)
        _withhold(reading, known, notice, remedy or codes.by_spelling(strange, column.levels))
    elif not (said or strange) and all(to_number(text) is not None for text in counts):
        _check_order(reading, read, counts, usual, confirmed)


def _check_order(
    reading: Reading, read: dict[str, str], counts: dict[str, int], usual: Usual, confirmed: bool
) -> None:
    name, levels, rows = reading.column.name, list(usual.shares), Counter[str]()
    for text, level in read.items():
        rows[level] += counts[text]
    if codes.turned_round([rows[level] for level in levels], usual):
        turned = dict(zip(levels, levels[::-1], strict=True))
        remedy = FileMapping(values={name: {text: turned[level] for text, level in read.items()}})
        notice = Notice.of("codes_reversed", name, "info" if confirmed else None, name=reading.name)
        reading.doubts.append(Doubt(name, notice, remedy))


def _stated_unit(cells: Cells, column: Column) -> str:
    """In a row of units, a variable label or a name of the file's own."""
    stated = cells.unit or readable(cells.label, numeric=True)[1]
    if not stated and name_key(cells.name) != name_key(column.name):
        return readable(cells.name, numeric=True)[1]
    return stated


def _numbers(
    cells: Cells,
    column: Column,
    name: str,
    raw: RawTable,
    override: Override,
    matching: FileMapping,
    usual: Usual,
) -> Reading:
    stated, unit = _stated_unit(cells, column), matching.units.get(column.name)
    factor = matching.factors.get(column.name)
    written = Counter(cells.numbers.units.values()).most_common(1)
    own_unit = unit or (stated or (written[0][0] if written else "") if factor else "") or column.unit
    as_in_file = column.model_copy(update={"unit": own_unit, "low": None, "high": None})
    # The study's spelling settles 1.234 only for numbers of the study's size.
    if unit or factor:
        as_in_file = as_in_file.model_copy(update={"decimal": None, "thousands": None})
    reading = Reading(column, cells, name, convert(cells, as_in_file, raw, override, bands=False), stated)
    mapped, converted = _map_values(reading, matching), reading.converted
    change = _conversion(reading, unit, factor, column.name in matching.confirmed)
    reading.as_written = converted.values
    converted.values = units.tidied(change(converted.values)) if change else converted.values.copy()
    bounded = (cells.numbers.limit != 0) & ~mapped & ~np.isnan(converted.values)
    if bounded.any():
        limits = change(cells.numbers.value) if change else cells.numbers.value
        converted.leave_open(cells, bounded, usual.bands(limits, cells.numbers.limit), column)
    converted.faults["implausible"] = implausible(converted.values, column)
    converted.values[converted.faults["implausible"]] = np.nan
    reading.as_written = np.where(np.isnan(converted.values), np.nan, reading.as_written)
    if not (change or column.name in matching.confirmed):
        _check_numbered_codes(reading, mapped, matching.values.get(column.name, {}), usual)
    return reading


def _conversion(
    reading: Reading, unit: str | None, factor: float | None, confirmed: bool
) -> units.Conversion | None:
    column, cells = reading.column, reading.cells
    if factor:
        reading.notices.append(Notice.of("converted.factor", column.name, name=reading.name, factor=factor))
        return lambda values: values * factor
    if unit and units.differs(reading.stated, column.model_copy(update={"unit": unit})) and not confirmed:
        notice = Notice.of("unit_stated.mapped", column.name, name=cells.name, unit=reading.stated, own=unit)
        reading.doubts.append(
            Doubt(column.name, notice, FileMapping(units={column.name: reading.stated}), True)
        )
    if unit:
        if (change := units.conversion(unit, column)) is None:
            own = f"is in {column.unit}" if column.unit else "has no stated unit"
            raise RiskcoreError(
                f'"{column.name}" {own} in the study, and {unit} cannot be converted to that. Check the unit,'
                " or give the factor by which to multiply the file's numbers."
            )
        if not units.same_unit(unit, column.unit):
            notice = Notice.of("converted", column.name, name=reading.name, unit=unit, own=column.unit)
            reading.notices.append(notice)
        return change
    if units.differs(reading.stated, column) and not confirmed:
        notice = Notice.of("unit_stated", column.name, name=cells.name, unit=reading.stated, own=column.unit)
        remedy = FileMapping(units={column.name: reading.stated})
        known = units.conversion(reading.stated, column)
        reading.doubts.append(Doubt(column.name, notice, remedy if known else None, refuses=True))
    return None


def _check_numbered_codes(
    reading: Reading, mapped: np.ndarray, said: dict[str, str | None], usual: Usual
) -> None:
    """A study reads 0 to 4, or 1 and 2, as numbers. They may be codes all the same."""
    steps, name = codes.steps_of(reading.column, usual), reading.column.name
    known = ~np.isnan(reading.converted.values)
    if not steps or known.sum() > MOST_VALUES:
        return
    if any(to_number(text) in steps and to and to_number(to) != to_number(text) for text, to in said.items()):
        _withhold_unmapped(reading, known & ~mapped)
        return
    if any(to and to_number(text) is not None for text, to in said.items()):
        return
    values = reading.converted.by_row(reading.cells)
    values, (counts, read) = values[~np.isnan(values)], reading.tally(known)
    low, high, shift = min(steps), max(steps), codes.shift(values, steps)
    as_levels = Usual(shares={number_text(step): share for step, share in steps.items()})

    def moved(by: float) -> dict[str, str | None]:
        return {text: number_text(x + by) if low <= x + by <= high else None for text, x in read.items()}

    if shift:
        texts = sorted(read, key=read.__getitem__)
        notice = Notice.of("unknown_level.numbers", name, name=reading.name, values=texts, low=low, high=high)
        # Only their counts can show which of two codes is which.
        remedy = (
            moved(shift) if high - low > 1 else codes.by_frequency(counts, list(as_levels.shares), as_levels)
        )
        _withhold(reading, known, notice, remedy)
        reading.as_written = reading.converted.values
        return
    if set(read.values()) <= set(steps):
        _check_order(reading, {text: number_text(x) for text, x in read.items()}, counts, as_levels, False)
    if not reading.doubts and codes.lacks_lowest(values, steps):
        notice = Notice.of("codes_shifted", name, name=reading.name, low=low, share=steps[low])
        reading.doubts.append(Doubt(name, notice, FileMapping(values={name: moved(-1)})))


def spelling_doubt(reading: Reading, notice: Notice) -> Doubt:
    """For the `notice` of values that are among none of the levels."""
    name, strange = reading.column.name, reading.converted.faults["unknown_level"]
    counts = reading.tally(strange)[0] if strange.sum() <= MOST_VALUES else {}
    remedy = codes.by_spelling(list(counts), reading.column.levels)
    return Doubt(name, notice, FileMapping(values={name: remedy}) if remedy else None)


def unit_doubt(reading: Reading, notice: Notice) -> Doubt:
    """For the `notice` of values that are no numbers, perhaps as all carry another unit or say "Grade"."""
    column, numbers = reading.column, reading.cells.numbers
    written = set(numbers.units.values())
    is_one = len(written) == 1 and not numbers.bare.any() and notice.code == "not_a_number"
    if is_one and units.conversion(min(written), column):
        return Doubt(column.name, notice, FileMapping(units={column.name: min(written)}))
    unread = reading.converted.faults["not_a_number"]
    texts = reading.tally(unread)[0] if column.steps and unread.sum() <= MOST_VALUES else {}
    grades = codes.by_number(list(texts), dict(column.steps)) if notice.code == "not_a_number" else {}
    return Doubt(column.name, notice, FileMapping(values={column.name: grades}) if grades else None)
