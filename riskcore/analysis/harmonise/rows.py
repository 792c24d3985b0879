"""Read new patients with the decisions that were made for the cohort."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from riskcore.analysis.harmonise.column import MOST_VALUES, Reading, read_matched, spelling_doubt, unit_doubt
from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text
from riskcore.base.notices import Notice
from riskcore.data.cohort.checks import checked
from riskcore.data.cohort.columns.cells import Cells, RawTable
from riskcore.data.cohort.columns.convert import Converted, conversion_notices, expected
from riskcore.data.cohort.columns.labels import name_key, tidy
from riskcore.data.cohort.columns.levels import level_key
from riskcore.data.cohort.columns.usual import Usual
from riskcore.data.cohort.files.opening import open_table
from riskcore.data.cohort.files.source import Source
from riskcore.data.cohort.options import Override, ReadOptions
from riskcore.data.cohort.output import gaps
from riskcore.data.cohort.reading import merge_rows
from riskcore.data.cohort.schema import Cohort, Column

#: Each row's notices, by its position.
_ByRow = dict[int, list[Notice]]


@dataclass(frozen=True)
class Batch:
    """New patients. The table has one typed column for each stored Column, and is indexed by row number."""

    table: pd.DataFrame
    #: The stored columns that the file lacks, which are all gaps. Derived ones are among them.
    absent: tuple[str, ...]
    notices: tuple[Notice, ...]
    #: For each row of the table, in order, its values that became gaps or are in doubt.
    cell_notices: tuple[tuple[Notice, ...], ...]
    #: The file as text, and how each stored column that it has was read from it.
    raw: RawTable = field(repr=False)
    readings: Mapping[str, Reading] = field(repr=False)
    #: Those of the notices that a mapping can settle.
    doubts: tuple[Doubt, ...] = ()

    @property
    def file_columns(self) -> tuple[str, ...]:
        return tuple(cells.name for cells in self.raw.columns)

    @property
    def unused(self) -> list[Cells]:
        used = {reading.cells.name for reading in self.readings.values()}
        return [cells for cells in self.raw.columns if cells.name not in used]

    def as_read(self, column: Column) -> Column:
        """With the values that are off its scale in this file, which leave a rule unknown."""
        reading = self.readings.get(column.name)
        if reading is None or column.kind != "numeric":
            return column
        return column.model_copy(update={"off_scale": reading.column.off_scale})

    def refuse(self) -> None:
        for doubt in (each for each in self.doubts if each.refuses):
            raise RiskcoreError(doubt.notice.message)


def read_like(
    source: Source,
    columns: Sequence[Column],
    options: ReadOptions | None = None,
    rename: Mapping[str, str] | None = None,
    by_label: bool = False,
) -> Batch:
    """As `read_mapped`, with only `rename`: the file's name for a column, by its stored one."""
    batch = read_mapped(source, columns, options, FileMapping(columns=dict(rename or {})), {}, by_label)
    batch.refuse()
    return batch


def read_mapped(
    source: Source,
    columns: Sequence[Column],
    options: ReadOptions | None,
    matching: FileMapping,
    usual: Mapping[str, Usual],
    by_label: bool = False,
) -> Batch:
    """Read a file with the stored kinds, levels, codes and ranges, but its own layout and spelling.

    Of a column's Override, only the decimal mark, the date order and further missing codes apply. With
    `by_label`, notices call columns by their labels. What a mapping can put right is a doubt, and no error.
    """
    options = options or ReadOptions()
    raw = open_table(source, options, {name_key(matching.columns.get(c.name, c.name)) for c in columns})
    found, doubts = _pair(
        [c for c in columns if c.name not in matching.absent], raw.columns, matching.columns
    )
    values, notices, readings = {}, raw.notices, {}
    by_row: _ByRow = defaultdict(list)
    for column in columns:
        cells = found.get(column.name)
        if cells is None:
            values[column.name] = gaps(column.kind, len(raw.rows))
            continue
        override = options.columns.get(cells.name) or options.columns.get(column.name) or Override()
        if override.missing_codes:
            column = column.model_copy(
                update={"missing_codes": column.missing_codes + override.missing_codes}
            )
        name, own = column.label if by_label else column.name, usual.get(column.name, Usual())
        reading = readings[column.name] = read_matched(cells, column, name, raw, override, matching, own)
        notices += _said_of(reading, by_row, column.name in matching.confirmed)
        values[column.name] = reading.converted.by_row(cells)
    notices += _data_checks(readings, matching, usual, by_row)
    doubts += [doubt for reading in readings.values() for doubt in reading.doubts]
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
        notices=tuple(notices),
        cell_notices=tuple(cell_notices),
        raw=raw,
        readings=readings,
        doubts=tuple(doubts),
    )


def _said_of(reading: Reading, by_row: _ByRow, confirmed: bool) -> list[Notice]:
    """A column's notices. Those that bear on a row are also put beside it."""
    column, cells, converted = reading.column, reading.cells, reading.converted
    notices = [*reading.notices, *(doubt.notice for doubt in reading.doubts)]
    for doubt in (each for each in reading.doubts if each.is_open):
        given = ~cells.blank & (pd.isna(converted.values) | (doubt.notice.code != "codes_unmapped"))
        _note_rows(given[cells.index], doubt.notice, by_row)
    if column.unnamed and (strange := converted.faults["unknown_level"]).any():
        doubt = _as_reference(cells.texts(strange), column)
        converted.values[strange], converted.faults["unknown_level"] = column.unnamed, strange & False
        reading.doubts.append(doubt)
        notices.append(doubt.notice)
        _note_rows(strange[cells.index], doubt.notice, by_row)
    for notice in conversion_notices(cells, column, converted, reading.name):
        notices.append(notice)
        if notice.code == "unknown_level" and not confirmed:
            reading.doubts.append(spelling_doubt(reading, notice))
        elif notice.code in ("not_a_number", "only_a_bound") and not confirmed:
            reading.doubts.append(unit_doubt(reading, notice))
    _note_cells(cells, column, converted, by_row)
    return notices


def _note_rows(rows: np.ndarray, notice: Notice, by_row: _ByRow) -> None:
    for row in np.flatnonzero(rows).tolist():
        by_row[row].append(notice)


def _data_checks(
    readings: Mapping[str, Reading], matching: FileMapping, usual: Mapping[str, Usual], by_row: _ByRow
) -> list[Notice]:
    """Those of a first upload, on the file's own numbers. The study has settled kinds and levels."""
    table = pd.DataFrame(
        {
            name: each.converted.by_row(each.cells)
            if each.as_written is None
            else each.as_written[each.cells.index]
            for name, each in readings.items()
            if each.column.kind in ("numeric", "categorical", "date")
        }
    )
    cohort = checked(Cohort(table, tuple(readings[name].column for name in table)))
    for column in (each for each in cohort.columns if each.kind == "numeric"):
        reading = readings[column.name]
        coded = np.isin(reading.as_written, [float(code) for code in column.off_scale])
        if column.name not in matching.confirmed:
            off_scale = (*reading.column.off_scale, *map(number_text, reading.converted.values[coded]))
            reading.column = reading.column.model_copy(update={"off_scale": tuple(dict.fromkeys(off_scale))})
    found = []
    for notice in cohort.notices:
        reading, rows = readings[str(notice.column)], np.asarray(notice.rows, int)
        if reading.column.kind == "categorical" or notice.code == "suspect_codes":
            continue
        name, texts = reading.column.name, reading.cells.values.take(np.unique(reading.cells.index[rows]))
        own, values = usual.get(name, Usual()), reading.converted.by_row(reading.cells)[rows]
        # Zeros may be real, as a blood pressure's are in shock, if the study had them and no doubt.
        familiar = notice.code == "suspect_zeros" and np.isfinite(own.low) and not own.was_doubted
        if name in matching.confirmed or (familiar and not own.outside(values).any()):
            notice = notice.model_copy(update={"severity": "info"})
        notice = notice.at(())
        unknown = FileMapping(values={name: dict.fromkeys(map(level_key, texts.to_pylist()))})
        few = 0 < len(texts) <= MOST_VALUES and notice.code != "suspect_scales"
        reading.doubts.append(Doubt(name, notice, unknown if few else None))
        found.append(notice)
        if notice.severity == "warning":
            beside = Notice.of("suspect.cell", name, name=reading.column.label)
            _note_rows(np.isin(np.arange(len(table)), rows), beside, by_row)
    return found


def _as_reference(texts: Sequence[str], column: Column) -> Doubt:
    """An equation that names only some levels has one more. Of two strange values, one may be misspelt."""
    if len({level_key(text) for text in texts}) == 1:
        return Doubt(column.name, Notice.of("unnamed_level", column.name, values=sorted(texts)))
    named = [level for level in column.levels if level != column.unnamed]
    notice = Notice.of("unnamed_level.several", column.name, levels=named, values=sorted(texts))
    return Doubt(column.name, notice, refuses=True)


def _pair(
    columns: Sequence[Column], offered: list[Cells], rename: Mapping[str, str]
) -> tuple[dict[str, Cells], list[Doubt]]:
    """By name, then by name or title with case and spacing ignored, where only one column fits."""
    by_name = {cells.name: cells for cells in offered}
    claimed = {tidy(name) for name in rename.values()}
    found, doubts = {}, []
    for column in columns:
        name = tidy(rename.get(column.name, column.name))
        if name in by_name:
            found[column.name] = by_name[name]
    taken = {cells.name: name for name, cells in found.items()}
    free: dict[str, list[Cells]] = defaultdict(list)
    for cells in offered:
        if cells.name not in taken:
            if cells.repeats in taken and cells.repeats not in claimed:
                doubts.append(_either([cells.repeats, cells.name], taken[cells.repeats]))
            free[name_key(cells.name)].append(cells)
    for column in columns:
        if column.name in found:
            continue
        names = [rename[column.name]] if column.name in rename else [column.name, column.title]
        key = next((key for key in map(name_key, names) if free.get(key)), None)
        if key is not None and len(free[key]) > 1:
            doubts.append(_either([cells.name for cells in free[key]], column.name))
        elif key is not None:
            found[column.name] = free.pop(key)[0]
        elif column.name in rename:
            notice = Notice.of("column_lacking", column.name, theirs=names[0])
            doubts.append(Doubt(column.name, notice, refuses=True))
    return found, doubts


def _either(names: list[str], wanted: str) -> Doubt:
    return Doubt(wanted, Notice.of("column_twice", wanted, names=names), refuses=True)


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
