"""An Excel or OpenDocument workbook becomes the grid of its sheet of patients."""

import io
import re
import zipfile
import zlib
from collections.abc import Set
from typing import IO, Any

import pyarrow as pa

from riskcore.cohort import limits
from riskcore.cohort.cells import Grid, cell_text, trim
from riskcore.cohort.labels import name_key
from riskcore.cohort.source import Upload, empty, unreadable
from riskcore.cohort.wording import quoted
from riskcore.errors import RiskcoreError

_ABOUT_THE_DATA = re.compile(r"(?i)code ?book|dictionary|read ?me|notes?\b|legend|instructions|variables")
_FAR_CELL = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>')
_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"')


def read_workbook(file: Upload, wanted: str | None, names: Set[str]) -> tuple[Grid, str, tuple[str, ...]]:
    """The grid, its sheet and all sheets: the one `wanted`, or the one with most `names`, or the largest."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_size(file)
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
        return _grid(sheet), sheet.name, tuple(visible)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
        raise unreadable(file) from None


def _merit(sheet: Any, names: Set[str]) -> tuple[int, bool, int]:
    top = sheet.to_python(nrows=50) if names else []
    named = max((len(names & {name_key(str(cell)) for cell in row}) for row in top), default=0)
    return named, not _ABOUT_THE_DATA.search(sheet.name), sheet.height * sheet.width


def _grid(sheet: Any) -> Grid:
    limits.check_shape(sheet.end[0] + 1, sheet.end[1] + 1, limits.MAX_SHEET_CELLS)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down a column holds for every row that it spans.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns, last_number = [], []
    for position in range(len(rows[0])):
        values = [row[position] for row in rows]
        columns.append(trim(pa.array([cell_text(value) for value in values], pa.string())))
        upwards = reversed(range(len(values)))
        last_number.append(next((row for row in upwards if type(values[row]) in (int, float)), -1))
    return Grid(columns, last_number)


def _check_size(file: Upload) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in its far corner would exhaust memory."""
    if not file.data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(size, file.name, unpacked=True, limit=limits.MAX_UNPACKED_BYTES)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as stream:
                    _check_extent(stream)


def _check_extent(sheet: IO[bytes]) -> None:
    rows = columns = 1
    tail = b""
    while block := sheet.read(1 << 22):
        block, tail = tail + block, block[-200:]
        letters = set(_FAR_CELL.findall(block))
        if last := _CELL.match(block, max(block.rfind(b"<c ", 0, max(block.rfind(b"</c>"), 0)), 0)):
            letters.add(last[1])
            rows = max(rows, int(last[2]))
        for name in letters:
            columns = max(columns, sum((letter - 64) * 26**power for power, letter in enumerate(name[::-1])))
        limits.check_shape(rows, columns, limits.MAX_SHEET_CELLS)
