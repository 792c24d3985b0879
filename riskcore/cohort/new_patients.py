"""Read new patients with the decisions that were made for the cohort."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskcore.cohort.columns.cells import Cells
from riskcore.cohort.columns.convert import Converted, conversion_notices, convert, expected
from riskcore.cohort.columns.labels import known_unit, name_key, readable, tidy
from riskcore.cohort.columns.levels import level_key
from riskcore.cohort.files.opening import open_table
from riskcore.cohort.files.source import Source
from riskcore.cohort.options import Override, ReadOptions
from riskcore.cohort.output import gaps
from riskcore.cohort.reading import merge_rows
from riskcore.cohort.schema import Column
from riskcore.errors import RiskcoreError
from riskcore.formats import quoted
from riskcore.notices import Notice


@dataclass(frozen=True)
class Batch:
    """New patients. The table has one typed column for each stored Column, and is indexed by row number."""

    table: pd.DataFrame
    #: The stored columns that the file lacks, which are all gaps. Derived ones are among them.
    absent: tuple[str, ...]
    file_columns: tuple[str, ...]
    notices: tuple[Notice, ...]
    #: For each row of the table, in order, its values that became gaps.
    cell_notices: tuple[tuple[Notice, ...], ...]


def read_like(
    source: Source,
    columns: Sequence[Column],
    options: ReadOptions | None = None,
    rename: Mapping[str, str] | None = None,
    by_label: bool = False,
) -> Batch:
    """Read a file with the stored kinds, levels, codes and ranges, but its own layout and spelling.

    `rename` maps a stored column's name to the file's. Of a column's Override, only the decimal mark, the
    date order and further missing codes apply. With `by_label`, notices call columns by their labels.
    """
    options, rename = options or ReadOptions(), rename or {}
    raw = open_table(source, options, {name_key(rename.get(column.name, column.name)) for column in columns})
    found = _pair(columns, raw.columns, rename)
    values, notices = {}, raw.notices
    by_row: dict[int, list[Notice]] = defaultdict(list)
    for column in columns:
        cells = found.get(column.name)
        if cells is None:
            values[column.name] = gaps(column.kind, len(raw.rows))
            continue
        _check_unit(cells, column)
        override = options.columns.get(cells.name) or options.columns.get(column.name) or Override()
        if override.missing_codes:
            column = column.model_copy(
                update={"missing_codes": column.missing_codes + override.missing_codes}
            )
        converted = convert(cells, column, raw, override)
        if column.unnamed and (strange := converted.faults["unknown_level"]).any():
            notice = _as_reference(cells.texts(strange), column)
            converted.values[strange], converted.faults["unknown_level"] = column.unnamed, strange & False
            notices += [notice]
            for row in np.flatnonzero(strange[cells.index]).tolist():
                by_row[row].append(notice)
        values[column.name] = converted.by_row(cells)
        notices += conversion_notices(cells, column, converted, column.label if by_label else column.name)
        _note_cells(cells, column, converted, by_row)
    table = pd.DataFrame(values, index=pd.Index(raw.rows, dtype="int64"))
    cell_notices = [tuple(by_row.get(position, ())) for position in range(len(table))]
    if options.merge_rows_by is not None:
        if options.merge_rows_by not in found:
            raise RiskcoreError(
                f'Rows cannot be merged by "{options.merge_rows_by}": there is no such column.'
            )
        by_patient: dict[object, tuple[Notice, ...]] = defaultdict(tuple)
        for patient, said in zip(table[options.merge_rows_by], cell_notices, strict=True):
            by_patient[patient] += said
        table, notice = merge_rows(table, options.merge_rows_by)
        notices, cell_notices = [*notices, notice], list(by_patient.values())
    return Batch(
        table=table,
        absent=tuple(column.name for column in columns if column.name not in found),
        file_columns=tuple(cells.name for cells in raw.columns),
        notices=tuple(notices),
        cell_notices=tuple(cell_notices),
    )


def _as_reference(texts: Sequence[str], column: Column) -> Notice:
    """An equation that names only some levels has one more. Of two strange values, one may be misspelt."""
    if len({level_key(text) for text in texts}) > 1:
        named = [level for level in column.levels if level != column.unnamed]
        raise RiskcoreError(
            f'The equation names only the level {quoted(named)} of "{column.name}", and the file has'
            f" {quoted(sorted(texts))}, of which only one can be the reference. Spell the levels as the file"
            " does, and list them all with the equation's input."
        )
    return Notice.of("unnamed_level", column.name, values=sorted(texts))


def _pair(columns: Sequence[Column], offered: list[Cells], rename: Mapping[str, str]) -> dict[str, Cells]:
    """By name, then by name or title with case and spacing ignored, where only one column fits."""
    by_name = {cells.name: cells for cells in offered}
    found = {}
    for column in columns:
        name = tidy(rename.get(column.name, column.name))
        if name in by_name:
            found[column.name] = by_name[name]
    taken = {cells.name for cells in found.values()}
    free: dict[str, list[Cells]] = defaultdict(list)
    for cells in offered:
        if cells.name not in taken:
            if cells.repeats in taken and cells.repeats not in rename.values():
                raise _either([cells.repeats, cells.name], cells.repeats)
            free[name_key(cells.name)].append(cells)
    for column in columns:
        if column.name in found:
            continue
        names = [rename[column.name]] if column.name in rename else [column.name, column.title]
        key = next((key for key in map(name_key, names) if free.get(key)), None)
        if key is not None and len(free[key]) > 1:
            raise _either([cells.name for cells in free[key]], column.name)
        if key is not None:
            found[column.name] = free.pop(key)[0]
        elif column.name in rename:
            raise RiskcoreError(
                f'The file has no column "{names[0]}" to use as "{column.name}". Choose another.'
            )
    return found


def _check_unit(cells: Cells, column: Column) -> None:
    """Against the unit that the file states in a row of units, a variable label or a name of its own."""
    stated = cells.unit or readable(cells.label, numeric=True)[1]
    if not stated and name_key(cells.name) != name_key(column.name):
        stated = readable(cells.name, numeric=True)[1]
    units = {known_unit(stated), known_unit(column.unit)}
    if column.kind == "numeric" and None not in units and len(units) > 1:
        raise RiskcoreError(
            f'"{cells.name}" is in {stated}, but the study took it in {column.unit}. Convert it first.'
        )


def _either(names: list[str], wanted: str) -> RiskcoreError:
    return RiskcoreError(f'{quoted(names)} could each be the column "{wanted}". Keep only one of them.')


def _note_cells(cells: Cells, column: Column, converted: Converted, by_row: dict[int, list[Notice]]) -> None:
    for code, which in converted.faults.items():
        if not which.any():
            continue
        notices = {
            position: Notice.of(
                f"{code}.cell", column.name, name=column.label, values=[text], **expected(code, column)
            )
            for position, text in zip(np.flatnonzero(which).tolist(), cells.texts(which), strict=True)
        }
        for row in np.flatnonzero(which[cells.index]).tolist():
            by_row[row].append(notices[int(cells.index[row])])
