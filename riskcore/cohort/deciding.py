"""Decide how one column of a cohort is read, and say what was decided."""

from collections import Counter
from typing import Any

import numpy as np

from riskcore.cohort.cells import GAP_WORDS, Cells, RawTable
from riskcore.cohort.convert import Converted, coded_gaps, convert, fault_notices, find_gaps
from riskcore.cohort.kinds import MAX_LEVELS, REASONS, Guess, guess_kind
from riskcore.cohort.labels import readable, tidy
from riskcore.cohort.levels import find_levels, in_order, is_yes_no, level_key, matcher
from riskcore.cohort.numbers import to_number
from riskcore.cohort.options import Override
from riskcore.cohort.schema import Column
from riskcore.errors import RiskcoreError
from riskcore.formats import count, listed, quoted
from riskcore.notices import Notice

_ADVICE = {
    "date": " To use it, derive the time between two dates.",
    "pairs": " To use it, give each number a column of its own.",
}


def read_column(cells: Cells, table: RawTable, override: Override) -> tuple[Column, Any, list[Notice]]:
    """The column's reading, its typed values by row, and its notices."""
    unknown = [code for code, label in cells.value_labels.items() if label.lower() in GAP_WORDS]
    unknown = [code for code in unknown if cells.value_labels[code] not in (override.levels or ())]
    draft = Column(
        name=cells.name,
        kind="text",
        label=cells.name,
        levels=tuple(dict.fromkeys(tidy(level) for level in override.levels or () if tidy(level))),
        missing_codes=tuple(dict.fromkeys((*cells.missing_codes, *unknown, *override.missing_codes))),
        missing_ranges=cells.missing_ranges,
    )
    known = ~find_gaps(cells, draft)
    guess = _kind(cells, known, table, override)
    column = _describe(draft, cells, known, guess, override)
    converted = convert(cells, column, table, override)
    for code, question in (("ambiguous_number", "decimal"), ("ambiguous_date", "date_order")):
        if code in converted.faults and converted.faults[code].any():
            column = column.model_copy(update={"kind": "text", "question": question})
            notice = _question(code, cells, table, converted.faults[code])
            return column, convert(cells, column, table, override).by_row(cells), [notice]
    column = column.model_copy(update=converted.spelling)
    notices = [*converted.notices, *fault_notices(cells, column, converted)]
    if column.kind in ("numeric", "categorical", "date"):
        notices += _gap_notices(cells, column, known)
    if column.kind == "categorical":
        notices += _spelling_notices(cells, column, converted)
        if not (override.kind or override.levels or column.codes):
            notices += _mixture_notices(cells, column, known)
    if guess.reason:
        message = (
            f'"{cells.name}" {REASONS[guess.reason]}, so it is no predictor.{_ADVICE.get(guess.reason, "")}'
        )
        code = "empty_column" if guess.reason == "empty" else column.kind
        notices.append(Notice(code=code, column=cells.name, message=message))
    return column, converted.by_row(cells), notices


def _kind(cells: Cells, known: np.ndarray, table: RawTable, override: Override) -> Guess:
    if override.kind:
        return Guess(override.kind)
    if override.levels:
        return Guess("categorical")
    if override.date_order:
        return Guess("date", "date")
    return guess_kind(cells, known, is_first=cells is table.columns[0])


def _describe(draft: Column, cells: Cells, known: np.ndarray, guess: Guess, override: Override) -> Column:
    numeric = guess.kind == "numeric"
    label, unit = readable(cells.name, numeric)
    if cells.label and cells.label != cells.name:
        label, stated = readable(cells.label, numeric)
        unit = stated or unit
    fields: dict[str, Any] = {"kind": guess.kind, "label": tidy(override.label or "") or label, "levels": ()}
    if numeric:
        unit = cells.unit or unit or _written_unit(cells, known)
        fields |= {"low": override.low, "high": override.high}
    if guess.kind == "categorical":
        fields |= _categories(draft, cells, known if guess.allowed is None else guess.allowed)
    return draft.model_copy(
        update=fields | {"unit": unit if override.unit is None else override.unit.strip()}
    )


def _written_unit(cells: Cells, known: np.ndarray) -> str:
    """The unit that most cells carry. One "150 lb" among bare numbers does not put them all in pounds."""
    written = Counter[str]()
    for position, unit in cells.numbers.units.items():
        written[unit] += int(cells.counts[position])
    return next((unit for unit, rows in written.items() if 2 * rows > cells.rows(known)), "")


def _categories(draft: Column, cells: Cells, known: np.ndarray) -> dict[str, Any]:
    if known.sum() > 5 * MAX_LEVELS and not draft.levels:
        raise RiskcoreError(
            f'"{cells.name}" has {known.sum():,} different values, too many for categories. '
            "Read it as a number or as text."
        )
    labels = {level_key(code): label for code, label in cells.value_labels.items()}
    counts = Counter[str]()
    for text, rows in zip(cells.texts(known), cells.counts[known].tolist(), strict=True):
        counts[labels.get(level_key(text), text)] += rows
    levels = draft.levels or find_levels(counts)
    by_code = sorted(labels, key=lambda code: (to_number(code) or 0, code))
    match = matcher(levels)
    codes = [(code, level) for code in by_code if (level := match(labels[code]))]
    declared = [level for _, level in codes] or [text for text in cells.categories or () if text in levels]
    if declared and not draft.levels and not is_yes_no(levels):
        levels = tuple(dict.fromkeys((*declared, *in_order(levels))))
    return {"levels": levels, "codes": tuple(codes)}


def _question(code: str, cells: Cells, table: RawTable, doubtful: np.ndarray) -> Notice:
    first = int(np.argmax(doubtful[cells.index]))
    example = f'"{cells.values[int(cells.index[first])].as_py()}" in row {table.rows[first]}'
    if code == "ambiguous_number":
        doubt = f"{example} could have a decimal mark or a thousands mark"
        remedy = "Choose its decimal mark, or save the file with no thousands marks."
    else:
        mixed = len(cells.dates.proven) > 1
        doubt = (
            "some dates have the day first and some the month"
            if mixed
            else f"{example} could be day or month first"
        )
        remedy = "Choose its date order, or write the dates as 2020-04-23."
    message = f'"{cells.name}" cannot be used yet: {doubt}. {remedy}'
    return Notice(code=code, severity="warning", column=cells.name, message=message, quotes_cells=True)


def _gap_notices(cells: Cells, column: Column, known: np.ndarray) -> list[Notice]:
    coded = coded_gaps(cells, column)
    kinds = (
        ("missing_code", coded, "a missing-value code"),
        ("gap_words", ~known & ~coded, "a word for no value"),
    )
    return [
        Notice(
            code=code,
            column=column.name,
            message=f'"{column.name}" has {count(cells.rows(gaps), "gap")} written as {what}: '
            f"{quoted(sorted(cells.texts(gaps)))}.",
            quotes_cells=True,
        )
        for code, which, what in kinds
        if (gaps := which & ~cells.blank).any()
    ]


def _mixture_notices(cells: Cells, column: Column, known: np.ndarray) -> list[Notice]:
    words = known & ~cells.numbers.bare
    if is_yes_no(column.levels) or not words.any() or (known & cells.numbers.bare).sum() < 3:
        return []
    message = (
        f'"{column.name}" mixes numbers with {quoted(sorted(cells.texts(words)))}, so it was read as '
        "categories. If it is a measurement, read it as numeric."
    )
    return [
        Notice(
            code="mixed_column", severity="warning", column=column.name, message=message, quotes_cells=True
        )
    ]


def _spelling_notices(cells: Cells, column: Column, converted: Converted) -> list[Notice]:
    notices = []
    pairs = zip(cells.values.to_pylist(), converted.values, strict=True)
    merged = sorted(
        f'"{text}" as "{level}"'
        for text, level in pairs
        if isinstance(level, str) and tidy(text) != level and level_key(text) != level and not column.codes
    )
    if merged:
        message = f'In "{column.name}", other spellings of a category were read alike: {listed(merged)}.'
        notices.append(
            Notice(code="spellings_merged", column=column.name, message=message, quotes_cells=True)
        )
    uses = Counter(map(level_key, column.levels))
    if apart := [level for level in column.levels if uses[level_key(level)] > 1]:
        message = (
            f'In "{column.name}", {quoted(apart)} differ only in capitals, and were kept apart. '
            "If they are one category, allow only one of them."
        )
        notices.append(Notice(code="spellings_kept", column=column.name, message=message, quotes_cells=True))
    return notices
