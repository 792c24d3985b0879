"""The rows of an opened table, read with the kinds, levels, codes and ranges that a study stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from riskcore.analysis.harmonise.checks import check_column, check_data
from riskcore.analysis.harmonise.column import ColumnReading
from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.analysis.harmonise.names import find_columns
from riskcore.analysis.harmonise.sentinels import leave_out_codes
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort import Column, Override, ReadOptions
from riskcore.data.cohort.columns.cells import Cells, RawTable
from riskcore.data.cohort.columns.usual import UsualValues
from riskcore.data.cohort.output import gaps
from riskcore.data.cohort.reading import merge_rows


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """A file's patients, typed as the study's columns are."""

    #: A column for each that was sought, and a row for each patient, under the number of her first row.
    table: pd.DataFrame
    #: By the number of each of the file's rows, its patient's place in the table's index. NaN is nobody.
    patient: pd.Series
    #: The sought columns that the file lacks, which are all gaps. Derived ones are among them.
    absent: tuple[str, ...]
    notices: tuple[Notice, ...]
    #: Those of the notices that a mapping can settle.
    doubts: tuple[Doubt, ...]
    #: For each patient in turn, what is said of her values that became gaps or are in doubt.
    cell_notices: tuple[tuple[Notice, ...], ...]
    #: The file as text, and how each sought column that it has was read from it.
    raw: RawTable
    readings: Mapping[str, ColumnReading]
    mapping: FileMapping
    #: Whether the file has a row for each visit, from which the study's recipe made the patients.
    of_visits: bool = field(default=False, kw_only=True)

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(cells.name for cells in self.raw.columns)

    @property
    def unread(self) -> list[Cells]:
        """The file's columns that are none of those sought."""
        used = {reading.cells.name for reading in self.readings.values()}
        return [cells for cells in self.raw.columns if cells.name not in used]

    def as_read(self, column: Column) -> Column:
        """The column with the values that are off its scale in this file, which leave a rule unknown."""
        if column.name not in self.readings or column.kind != "numeric":
            return column
        return column.model_copy(update={"off_scale": self.readings[column.name].column.off_scale})

    def refuse(self) -> None:
        """Raise `RiskcoreError` if there is a doubt with which the file cannot be used."""
        for doubt in (each for each in self.doubts if each.refuses):
            raise RiskcoreError(doubt.notice.message)

    def noting(self, notice: Notice, beside: np.ndarray | bool = False) -> Self:
        """With one more notice, which also stands `beside` these patients."""
        said = list(self.cell_notices)
        for at in np.flatnonzero(np.broadcast_to(beside, len(said))).tolist():
            said[at] += (notice,)
        return replace(self, notices=(*self.notices, notice), cell_notices=tuple(said))

    def doubting(self, doubt: Doubt, beside: np.ndarray | bool = False) -> Self:
        return replace(self.noting(doubt.notice, beside), doubts=(*self.doubts, doubt))

    def combined(self, table: pd.DataFrame, ids: pd.Series, own_ids: pd.Series) -> Self:
        """With the `table` of patients that these rows make. The rows have `ids`, and it has `own_ids`."""
        said: dict[object, list[Notice]] = defaultdict(list)
        for each, notices in zip(ids, self.cell_notices, strict=True):
            said[each] += notices
        patient = self.patient.map(ids.map(pd.Series(table.index, own_ids.array)))
        cell_notices = tuple(tuple(dict.fromkeys(said[each])) for each in own_ids)
        return replace(self, table=table, patient=patient, cell_notices=cell_notices)


def read_rows(
    raw: RawTable,
    columns: Sequence[Column],
    mapping: FileMapping,
    options: ReadOptions,
    usual: Mapping[str, UsualValues],
    by_label: bool = False,
) -> Rows:
    """Read these columns in the file's own spelling. What a mapping can put right is a doubt, and no error.

    Of a column's `Override`, only the decimal mark, the date order and further missing codes apply. With
    `by_label`, notices call columns by their labels.
    """
    found, doubts = find_columns(columns, raw.columns, mapping)
    readings, values = {}, {column.name: gaps(column.kind, len(raw.rows)) for column in columns}
    for column in (each for each in columns if each.name in found):
        name, cells = column.name, found[column.name]
        override = options.columns.get(cells.name) or options.columns.get(name) or Override()
        coded = column.model_copy(update={"missing_codes": column.missing_codes + override.missing_codes})
        reading = ColumnReading(
            coded, cells, column.label if by_label else name, mapping, usual.get(name, UsualValues())
        )
        reading.read(raw, override)
        leave_out_codes(reading)
        check_column(reading)
        readings[name], values[name] = reading, reading.converted.by_row(cells)
    check_data(readings.values())
    beside: list[tuple[Notice, ...]] = [()] * len(raw.rows)
    for reading in readings.values():
        for row in np.flatnonzero(np.isin(reading.cells.index, list(reading.beside))).tolist():
            beside[row] += tuple(reading.beside[int(reading.cells.index[row])])
    table = pd.DataFrame(values, index=pd.Index(raw.rows, dtype="int64"))
    rows = Rows(
        table=table,
        patient=table.index.to_series(),
        absent=tuple(column.name for column in columns if column.name not in found),
        notices=(*raw.notices, *(notice for each in readings.values() for notice in each.notices)),
        doubts=(*doubts, *(doubt for each in readings.values() for doubt in each.doubts)),
        cell_notices=tuple(beside),
        raw=raw,
        readings=readings,
        mapping=mapping,
    )
    if (name_of_id := options.merge_rows_by) is None:
        return rows
    if name_of_id not in found:
        raise RiskcoreError(f'Rows cannot be merged by "{name_of_id}": there is no such column.')
    merged, notice = merge_rows(table, name_of_id)
    return rows.combined(merged, table[name_of_id], merged[name_of_id]).noting(notice)
