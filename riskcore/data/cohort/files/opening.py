"""Any source becomes a table of text with distinct column names."""

from collections.abc import Set
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.cells import RawTable
from riskcore.data.cohort.columns.labels import distinct_names
from riskcore.data.cohort.files.delimited import read_delimited
from riskcore.data.cohort.files.layout import cut_table
from riskcore.data.cohort.files.source import Source, Upload, load
from riskcore.data.cohort.files.statistical import read_statistical
from riskcore.data.cohort.files.text import text_notices
from riskcore.data.cohort.files.typed_files import read_frame, read_parquet, read_typed
from riskcore.data.cohort.files.workbook import read_workbook, unseen_notices
from riskcore.data.cohort.options import ReadOptions
from riskcore.data.cohort.schema import Cohort


def open_table(source: Source, options: ReadOptions, names: Set[str] = frozenset()) -> RawTable:
    """Open a source. `names`, the keys of the columns sought, help to find the sheet and the header row."""
    if isinstance(source, RawTable):
        return replace(source, notices=list(source.notices))
    if isinstance(source, Cohort):
        table, where = read_typed(source), "The cohort"
    elif isinstance(source, pd.DataFrame):
        table, where = read_frame(source), "The table"
    else:
        file = load(source)
        table, where = _open_file(file, options, names), f'"{file.name}"'
        table.name = PurePath(file.name).stem or table.name
    if not len(table.rows):
        raise RiskcoreError(
            f"{where} has no patients. It needs a row of column names, then one row for each."
        )
    given = [cells.name or f"Column {position}" for position, cells in enumerate(table.columns, 1)]
    for cells, before, name in zip(table.columns, given, distinct_names(given), strict=True):
        if not cells.name:
            table.notices.append(Notice.of("unnamed_column", name))
        elif name != before:
            cells.repeats = before
            table.notices.append(Notice.of("repeated_name", name, before=before))
        cells.name = name
    return table


def _open_file(file: Upload, options: ReadOptions, names: Set[str]) -> RawTable:
    if file.format == "text":
        grid, separator, encoding = read_delimited(file, options.separator, options.encoding)
        table = cut_table(grid, file.name, options, names)
        table.favours_point = separator == ","
        table.notices += text_notices(table, None if options.encoding else encoding)
        return table
    if file.format != "workbook":
        return read_parquet(file) if file.format == "parquet" else read_statistical(file, options.encoding)
    grid, sheet, sheets, unseen = read_workbook(file, options.sheet, names)
    table = cut_table(grid, file.name, options, names)
    table.sheet, table.sheets, table.day_zero = sheet, sheets, unseen.day_zero
    table.notices += unseen_notices(unseen, grid, table) + text_notices(table, None)
    if options.sheet is None and len(sheets) > 1:
        others = [name for name in sheets if name != sheet]
        table.notices.insert(0, Notice.of("sheet", sheet=sheet, others=others))
    return table
