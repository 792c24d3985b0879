"""Formats that name their columns: Parquet, data frames and typed cohorts."""

import io
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.base.notices import Notice
from riskcore.base.notices.reading import FAULTS
from riskcore.data.cohort import limits
from riskcore.data.cohort.columns.cells import Cells, RawTable, cell_text, trim
from riskcore.data.cohort.columns.labels import readable, tidy
from riskcore.data.cohort.files.source import Upload, unreadable
from riskcore.data.cohort.schema import Cohort, Column

#: The notices that opening a file gives, beside those that name no column.
_OF_THE_TABLE = ("unnamed_column", "repeated_name", "rows_merged", "joined")
#: The notices of how values were spelt, which the typed values cannot show.
_OF_SPELLING = (
    "decimal_mark",
    "unit_in_cells",
    "detection_limit",
    "durations",
    "open_top",
    "date_order",
    "short_year",
    "serial_dates",
)


def read_frame(frame: pd.DataFrame) -> RawTable:
    """Rows are numbered from 1. An index with a name is a column like any other."""
    limits.check_shape(*frame.shape)
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(named)
    columns = [
        _cells(tidy(" ".join(map(str, name)) if isinstance(name, tuple) else str(name)), values)
        for name, values in frame.items()
    ]
    return RawTable(columns, np.arange(1, len(frame) + 1), favours_point=True)


def read_typed(cohort: Cohort) -> RawTable:
    """A cohort as its file had it: with units, value labels, row numbers and what was not understood."""
    table, said = read_frame(cohort.table), defaultdict(list)
    for notice in cohort.notices:
        said[notice.column].append(notice)
    columns = {column.name: column for column in cohort.columns}
    table.columns = [
        _as_in_file(cells, cohort, columns[cells.name], said[cells.name]) if cells.name in columns else cells
        for cells in table.columns
    ]
    if cohort.table.index.dtype.kind in "iu":
        table.rows = cohort.table.index.to_numpy()
    table.favours_point = not any(column.question == "decimal" for column in cohort.columns)
    table.name, table.declared_synthetic = cohort.name, cohort.synthetic
    table.notices = [each for each in cohort.notices if each.column is None or each.code in _OF_THE_TABLE]
    return table


def _as_in_file(cells: Cells, cohort: Cohort, column: Column, notices: list[Notice]) -> Cells:
    unread = cohort.unread.get(column.name)
    if column.codes or unread is not None:
        texts = pd.Series(cells.values.take(cells.index), dtype="str").set_axis(cohort.table.index)
        texts = texts.replace({level: code for code, level in column.codes})
        if unread is not None:
            texts = texts.mask(texts == "", unread.astype("str").reindex(texts.index).fillna("").to_numpy())
        cells = Cells.of(cells.name, pa.array(texts.tolist(), pa.string()), cells.native)
    cells.value_labels = dict(column.codes)
    # A unit in the name is for the later reading to find, which knows whether the study has that name too.
    cells.unit = column.unit if column.unit != readable(column.name, numeric=True)[1] else ""
    cells.repeats = next(
        (each.facts.get("before", "") for each in notices if each.code == "repeated_name"), ""
    )
    # Cells that are put back get their notices anew.
    lasting = (*_OF_SPELLING, *(("implausible",) if unread is not None else FAULTS))
    cells.notices = tuple(each for each in notices if each.code in lasting and not column.question)
    return cells


def read_parquet(file: Upload) -> RawTable:
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(io.BytesIO(file.data))
        facts = parquet.metadata
        limits.check_shape(facts.num_rows, facts.num_columns)
        size = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
        limits.check_unpacked(size, len(file.data), file.name)
        batches, held = [], 0
        # Repeated texts are stored once, so the declared size is only a lower bound.
        for batch in parquet.iter_batches(2_000):
            held += sum(column.nbytes for column in batch.columns if not pa.types.is_primitive(column.type))
            limits.check_unpacked(held, len(file.data), file.name)
            batches.append(batch)
        table = pa.Table.from_batches(batches, parquet.schema_arrow)
        return read_frame(table.to_pandas(integer_object_nulls=True))
    except (pa.ArrowException, OSError, ValueError):
        raise unreadable(file) from None


def _cells(name: str, values: pd.Series) -> Cells:
    if isinstance(values.dtype, pd.CategoricalDtype):
        cells = _cells(name, values.astype(object))
        ordered = values.cat.categories if values.cat.ordered else ()
        cells.categories = tuple(tidy(cell_text(category)) for category in ordered)
        return cells
    native = values.dtype.kind in "iuf"
    if native or isinstance(values.dtype, pd.StringDtype):
        array = pa.chunked_array(pa.array(values, from_pandas=True)).combine_chunks()
        texts = pc.fill_null(pc.cast(array, pa.string()), "")
        if values.dtype.kind == "f" and (values.abs() >= 1e10).any():
            texts = pa.array(
                [cell_text(value) for value in values], pa.string()
            )  # long ids, with no exponent
    else:
        objects = values.tolist()
        texts = pa.array([cell_text(value) for value in objects], pa.string())
        native = any(isinstance(value, float) and value == value for value in objects)
    return Cells.of(name, trim(texts), native)
