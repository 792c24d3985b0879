"""An Excel or OpenDocument workbook becomes the grid of its sheet of patients."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Set
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort import limits
from riskcore.data.cohort.columns.cells import CellGrid, RawTable, cell_text, trim
from riskcore.data.cohort.columns.labels import name_key
from riskcore.data.cohort.files.extent import check_extent
from riskcore.data.cohort.files.header import name_columns
from riskcore.data.cohort.files.source import Upload, empty, unreadable
from riskcore.data.cohort.files.unseen import Unseen, find_unseen

_ABOUT_THE_DATA = re.compile(r"(?i)code ?book|dictionary|read ?me|notes?\b|legend|instructions|variables")


def read_workbook(
    file: Upload, wanted: str | None, names: Set[str]
) -> tuple[CellGrid, str, tuple[str, ...], Unseen]:
    """The grid, its sheet and all sheets: the one `wanted`, or the one with most `names`, or the largest."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        check_extent(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }
        if wanted is not None and wanted not in visible:
            raise RiskcoreError(f'"{file.name}" has no sheet "{wanted}". Choose from {quoted(visible, 20)}.')
        sheets = (book.get_sheet_by_name(name) for name in visible if wanted in (None, name))
        filled = (sheet for sheet in sheets if sheet.height)
        sheet = max(filled, key=lambda sheet: (visible[sheet.name], *_merit(sheet, names)), default=None)
        if sheet is None:
            raise empty(wanted or file.name)
        end = sheet.end or (0, 0)
        limits.check_shape(end[0] + 1, end[1] + 1, limits.MAX_SHEET_CELLS)
        unseen = find_unseen(file, sheet.name, end)
        return _grid(sheet, unseen), sheet.name, tuple(visible), unseen
    except (
        CalamineError,
        ParseError,
        KeyError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
    ):
        raise unreadable(file) from None


def _merit(sheet: Any, names: Set[str]) -> tuple[int, bool, int]:
    top = sheet.to_python(nrows=50) if names else []
    named = max((len(names & {name_key(str(cell)) for cell in row}) for row in top), default=0)
    return named, not _ABOUT_THE_DATA.search(sheet.name), sheet.height * sheet.width


def unseen_notices(unseen: Unseen, grid: CellGrid, table: RawTable) -> list[Notice]:
    """Warnings of what a workbook hides from view, where that lies in the table of patients."""
    header = grid.rows(table.header_row - 1, table.header_rows or 1) if table.header_row else []
    given = [name for name, _, _ in name_columns(header)] if header else []

    def names(columns: Iterable[int]) -> list[str]:
        return [(at < len(given) and given[at]) or f"Column {at + 1}" for at in sorted(set(columns))]

    notices = []
    if len(rows := np.intersect1d(table.rows - 1, unseen.hidden_rows).astype(int) + 1):
        notices.append(Notice.of("hidden_rows", rows=rows, number=len(rows)).at(rows))
    if hidden := [at for at in unseen.hidden_columns if at < len(given) and given[at]]:
        notices.append(Notice.of("hidden_columns", names=names(hidden)))
    if formulas := [
        (row + 1, column) for row, column in unseen.formulas if row + 1 > (table.header_row or 0)
    ]:
        rows, columns = np.transpose(formulas)
        notices.append(
            Notice.of("formulas", number=len(rows), names=names(columns.tolist())).at(np.unique(rows))
        )
    return notices


def _grid(sheet: Any, unseen: Unseen) -> CellGrid:
    rows = sheet.to_python(skip_empty_area=False)
    for row, column in unseen.formulas:
        if row < len(rows) and column < len(rows[0]):
            rows[row][column] = ""
    # A cell merged down a column holds for every row that it spans.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or unseen.merged:
        if left == right and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns, last_number = [], []
    for position in range(len(rows[0])):
        values = [row[position] for row in rows]
        columns.append(trim(pa.array([cell_text(value) for value in values], pa.string())))
        upwards = reversed(range(len(values)))
        last_number.append(next((row for row in upwards if type(values[row]) in (int, float)), -1))
    return CellGrid(columns, last_number)
