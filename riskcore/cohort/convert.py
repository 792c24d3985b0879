"""Apply a column's reading to its cells. The cohort and every later patient go through this one step."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.cohort.cells import Cells, RawTable
from riskcore.cohort.dates import NO_DATE, ORDER_WORDS, dates_from_numbers
from riskcore.cohort.labels import known_unit
from riskcore.cohort.levels import is_yes_no, level_key, matcher
from riskcore.cohort.numbers import OTHER_MARK, to_number
from riskcore.cohort.options import Override
from riskcore.cohort.regimens import regimen_matcher
from riskcore.cohort.schema import Column
from riskcore.formats import count, number_text, quoted
from riskcore.notices import Notice

_MARK_WORDS = {".": "full stop", ",": "comma"}


@dataclass
class Converted:
    """A column's distinct values, typed."""

    values: Any
    #: By notice code, the distinct values that were not usable and became gaps.
    faults: dict[str, np.ndarray] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    #: The spelling that was settled, as fields of Column.
    spelling: dict[str, str] = field(default_factory=dict)

    def by_row(self, cells: Cells) -> Any:
        return self.values.take(cells.index.astype(np.intp))


def convert(cells: Cells, column: Column, table: RawTable, override: Override) -> Converted:
    known = ~find_gaps(cells, column)
    if column.kind == "numeric":
        return _numbers(cells, known, column, table, override)
    if column.kind == "date":
        return _dates(cells, known, column, table, override)
    if column.kind == "categorical":
        return _levels(cells, known, column)
    texts = pc.replace_substring_regex(cells.values, '^="(.*)"$', r"\1")  # how exports guard leading zeros
    return Converted(pd.array(pc.if_else(pa.array(known), texts, None), dtype="str"))


def find_gaps(cells: Cells, column: Column) -> np.ndarray:
    """The distinct values that are empty, a word for "not known" or a missing code, and no allowed level."""
    gaps = cells.gap_words.copy()
    if column.levels and gaps.any():
        levels = {level_key(level) for level in column.levels}
        gaps[gaps] = [level_key(text) not in levels for text in cells.texts(gaps)]
    return gaps | coded_gaps(cells, column)


def coded_gaps(cells: Cells, column: Column) -> np.ndarray:
    gaps = np.zeros(len(cells.values), bool)
    for code in (*column.missing_codes, *cells.missing_codes):
        number = to_number(code)
        if number is None:
            gaps |= np.array(pc.equal(pc.utf8_lower(cells.values), code.strip().lower()))
        else:
            gaps |= (cells.numbers.value == number) & (cells.numbers.limit == 0)
    for low, high in (*column.missing_ranges, *cells.missing_ranges):
        gaps |= cells.numbers.found & ~_outside(cells.numbers.value, low, high)
    return gaps


def explain(code: str, column: Column) -> str:
    """Why a value became a gap, to follow "is" or "are"."""
    if code == "implausible":
        ends = (("below", column.low), ("above", column.high))
        beyond = " or ".join(f"{side} {number_text(end)}" for side, end in ends if end is not None)
        return f"{beyond}, which is outside the plausible range"
    return {
        "not_a_number": f"not readable as a number{f' in {column.unit}' if column.unit else ''}",
        "not_a_date": "not readable as a date",
        "unknown_level": f"not among its categories ({quoted(column.levels)})",
        "ambiguous_number": "ambiguous: the mark could be for decimals or for thousands",
        "ambiguous_date": "ambiguous: the day or the month could come first",
    }[code]


def fault_notices(cells: Cells, column: Column, converted: Converted) -> list[Notice]:
    return [
        Notice(
            code=code,
            severity="warning",
            column=column.name,
            message=f'In "{column.name}", {count(cells.rows(which), "value")} became '
            f"{'a gap' if cells.rows(which) == 1 else 'gaps'}, being {explain(code, column)}: "
            f"{quoted(sorted(cells.texts(which)), 10)}.",
            quotes_cells=True,
        )
        for code, which in converted.faults.items()
        if which.any()
    ]


def is_plausible(value: float, column: Column) -> bool:
    return not _outside(np.array(value), column.low, column.high)


def _outside(values: np.ndarray, low: float | None, high: float | None) -> np.ndarray:
    return (values < (-np.inf if low is None else low)) | (values > (np.inf if high is None else high))


def _numbers(
    cells: Cells, known: np.ndarray, column: Column, table: RawTable, override: Override
) -> Converted:
    numbers = cells.numbers
    values = numbers.value.copy()
    values[[position for position, unit in numbers.units.items() if unit != known_unit(column.unit)]] = np.nan
    undecided = np.zeros_like(known)
    result = Converted(values, {"not_a_number": known & np.isnan(values), "ambiguous_number": undecided})
    used = numbers.proven
    for mark in numbers.doubts:
        doubtful = known & (numbers.doubt == mark)
        decimal, why = _decimal_mark(mark, cells, column, table, override)
        if decimal is None:
            undecided |= doubtful
            continue
        used.add(decimal)
        if decimal != mark:
            values[doubtful] = np.round(values[doubtful] * 1000)
            result.spelling["thousands"] = mark
        if why:
            role = "decimals" if decimal == mark else "thousands"
            message = f'In "{column.name}", a {_MARK_WORDS[mark]} before three digits marks {role}, as {why}.'
            result.notices.append(Notice(code="decimal_mark", column=column.name, message=message))
    if known_unit(column.unit) in numbers.units.values():
        message = (
            f'Some values of "{column.name}" carry the unit {column.unit}, and all were taken to be in it.'
        )
        result.notices.append(Notice(code="unit_in_cells", column=column.name, message=message))
    limited = known & (numbers.limit != 0) & ~np.isnan(values)
    if limited.any():
        values[limited & (numbers.limit < 0) & (values > 0)] /= 2
        message = (
            f'"{column.name}" has {count(cells.rows(limited), "value")} beyond a detection limit. '
            "One below a limit was read as half the limit, and one above a limit as the limit."
        )
        result.notices.append(Notice(code="detection_limit", column=column.name, message=message))
    values[~known | undecided] = np.nan
    # A code such as 9999 may have been written with a thousands mark.
    values[np.isin(values, [to_number(code) or np.nan for code in column.missing_codes]) & ~limited] = np.nan
    # Where no value reaches 1,000, a later 1.234 with the same mark has decimals too.
    if (
        len(used) == 1
        and "thousands" not in result.spelling
        and (override.decimal or not (values >= 1000).any())
    ):
        result.spelling["decimal"] = min(used)
    result.faults["implausible"] = _outside(values, column.low, column.high)
    values[result.faults["implausible"]] = np.nan
    return result


def _decimal_mark(
    mark: str, cells: Cells, column: Column, table: RawTable, override: Override
) -> tuple[str | None, str]:
    """The decimal mark for values such as 1,234, from the nearest evidence, and what to say of it."""
    if cells.native and mark == ".":
        return ".", ""
    if override.decimal:
        return override.decimal, ""
    if mark in cells.numbers.proven:
        return mark, ""
    if cells.numbers.proven:
        return OTHER_MARK[mark], "its other values show"
    if mark == column.thousands:
        return OTHER_MARK[mark], "in the study's own file"
    if mark == column.decimal:
        return mark, "" if mark == "." and table.favours_point else "in the study's own file"
    # 850 beside 1.234 looks like thousands, whatever the rest of the file does.
    hundreds = (cells.numbers.value[cells.numbers.doubt == ""] >= 100).any()
    if table.decimal_marks == {OTHER_MARK[mark]} and not (
        mark == "." and table.favours_point and not hundreds
    ):
        return OTHER_MARK[mark], "the file's other columns show"
    if not hundreds and mark == "." and table.favours_point:
        return ".", ""
    if not hundreds and table.decimal_marks == {mark}:
        return mark, "the file's other columns show"
    return None, ""


def _dates(cells: Cells, known: np.ndarray, column: Column, table: RawTable, override: Override) -> Converted:
    dates = cells.dates
    depends = known & dates.depends_on_order
    order, why = _date_order(cells, column, table, override) if depends.any() else (override.date_order, "")
    values = np.where(
        cells.numbers.bare, dates_from_numbers(cells.numbers.value), dates.readings[order or "dmy"]
    )
    undecided = depends & (order is None)
    values[~known | undecided] = NO_DATE
    result = Converted(
        values, {"not_a_date": known & np.isnat(values) & ~undecided, "ambiguous_date": undecided}
    )
    if order:
        result.spelling["date_order"] = order
    if order and why:
        message = f'The dates in "{column.name}" were read {ORDER_WORDS[order]}, as {why}.'
        sure = bool(dates.proven)
        result.notices.append(
            Notice(
                code="date_order", severity="info" if sure else "warning", column=column.name, message=message
            )
        )
    if (dates.short_year & ~np.isnat(values)).any():
        message = (
            f'"{column.name}" has years of two digits. Each was put in the latest century that does not take '
            "it beyond next year. Write the years in full if any is over 99 years ago."
        )
        result.notices.append(
            Notice(code="short_year", severity="warning", column=column.name, message=message)
        )
    if (cells.numbers.bare & (cells.numbers.value < 1e5) & ~np.isnat(values)).any():
        message = f'Numbers in "{column.name}" were read as spreadsheet dates, in days from 30 December 1899.'
        result.notices.append(
            Notice(code="serial_dates", severity="warning", column=column.name, message=message)
        )
    return result


def _date_order(cells: Cells, column: Column, table: RawTable, override: Override) -> tuple[str | None, str]:
    if override.date_order or (column.date_order == "ymd" and cells.dates.short_year.any()):
        return override.date_order or "ymd", ""
    for orders, why in (
        (cells.dates.proven, "some of them show"),
        (table.date_orders, "the file's other dates show"),
    ):
        if orders:
            return (min(orders), why) if len(orders) == 1 else (None, "")
    return (None if column.date_order == "ymd" else column.date_order), "in the study's own file"


def _levels(cells: Cells, known: np.ndarray, column: Column) -> Converted:
    match = matcher(column.levels, column)
    if column.lists_drugs:
        match = regimen_matcher(column.levels, match)
    labels = {level_key(code): label for code, label in cells.value_labels.items()}
    texts = cells.texts(known)
    # Among 1s and 2s, a 1 need not mean yes.
    other_codes = is_yes_no(column.levels) and not column.codes and not labels
    other_codes = other_codes and all(to_number(level) is None for level in column.levels)
    other_codes = other_codes and {level_key(text) for text in texts} & {"0", "2"} == {"2"}

    def level_of(text: str) -> str | None:
        if level_key(text) in labels:
            return match(labels[level_key(text)]) or (None if column.codes else _same(text, column))
        return None if other_codes and level_key(text) == "1" else match(text)

    values = np.full(len(known), None, object)
    values[known] = [level_of(text) for text in texts]
    unmatched = known & pd.isna(values)
    return Converted(pd.array(values, dtype="str"), {"unknown_level": unmatched})


def _same(code: str, column: Column) -> str | None:
    """The level that is this very code, for a labelled file given to a study that saw only the codes."""
    return next((level for level in column.levels if level_key(level) == level_key(code)), None)
