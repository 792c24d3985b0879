"""Cut the table of patients out of a grid: no titles, empty rows, repeated headers, totals or notes."""

import re
from collections.abc import Set

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.cells import CellGrid, Cells, RawTable, mask
from riskcore.data.cohort.files.header import (
    Row,
    describing_rows,
    filled,
    find_header,
    header_span,
    is_value,
    name_columns,
)
from riskcore.data.cohort.files.source import empty
from riskcore.data.cohort.options import ReadOptions

_TOP_ROWS = 60
_FOOT_ROWS = 20
_SUMMARY = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|median|sd|count|summe|gesamt)\b[ :]*(\(.*\))?"
)


def cut_table(grid: CellGrid, name: str, options: ReadOptions, names: Set[str]) -> RawTable:
    cells_in_row = np.zeros(grid.height, np.int32)
    for column in grid.columns:
        cells_in_row += mask(pc.binary_length(column)) > 0
    if not cells_in_row.any():
        raise empty(name)
    start, size = _locate(grid, int(np.argmax(cells_in_row > 0)), options, names)
    header = grid.rows(start, size) or [[""] * len(grid.columns)]
    body = np.flatnonzero(cells_in_row[start + size :]) + start + size
    notices = _header_notices(header, start, size, options)

    if size and options.header_rows is None and len(body):
        top = [row for row in grid.rows(int(body[0]), _TOP_ROWS) if filled(row) and row != header[-1]]
        if number := describing_rows(top):
            notices.append(Notice.of("describing_rows", rows=body[:number] + 1, number=number))
            body = body[number:]
    repeats = _repeated_headers(grid, header[-1], body) if size else body[:0]
    body = np.setdiff1d(body, repeats)
    foot = _foot(grid, body, cells_in_row)
    body = body[: len(body) - len(foot)]
    for rows, code in ((repeats, "header_repeated"), (foot, "footer")):
        if len(rows):
            notices.append(Notice.of(code, rows=rows + 1, number=len(rows)))
    if len(body) and (skipped := int((cells_in_row[body[0] : body[-1]] == 0).sum())):
        notices.append(Notice.of("empty_rows", number=skipped))
    if grid.lengths is not None and size:
        notices += _check_lengths(grid, grid.lengths, header, start, body)

    columns, chosen = [], pa.array(body)
    for position, (title, label, unit) in enumerate(name_columns(header)):
        native = grid.last_number is not None and grid.last_number[position] >= start + size
        cells = Cells.of(title, grid.columns[position].take(chosen), native)
        cells.label, cells.unit = label, unit
        if title or not cells.blank.all():
            columns.append(cells)
    return RawTable(
        columns, body + 1, notices=notices, header_row=start + 1 if size else 0, header_rows=size or None
    )


def _locate(grid: CellGrid, first: int, options: ReadOptions, names: Set[str]) -> tuple[int, int]:
    if options.header_row == 0:
        return 0, 0
    if options.header_row is not None:
        first = options.header_row - 1
        if first >= grid.height or not any(map(filled, grid.rows(first, options.header_rows or 1))):
            raise RiskcoreError(f"Row {first + 1} is empty, so it cannot be the header. Choose another row.")
    rows = grid.rows(first, _TOP_ROWS)
    searching = options.header_row is None
    start, size = header_span(rows, find_header(rows, names) if searching else 0, may_rise=searching)
    if searching and options.header_rows == 1 and size == 2 and filled(rows[start]) < filled(rows[start + 1]):
        start += 1
    return first + start, options.header_rows or size


def _header_notices(header: list[list[str]], start: int, size: int, options: ReadOptions) -> list[Notice]:
    if options.header_row is not None:
        return []
    notices = []
    if start or size > 1:
        notices.append(Notice.of("header_row", rows=list(range(start + 1, start + size + 1))))
    if 3 * sum(map(is_value, header[-1])) >= filled(header[-1]):
        notices.append(Notice.of("header_doubtful", row=start + size))
    return notices


def _repeated_headers(grid: CellGrid, header: Row, body: np.ndarray) -> np.ndarray:
    """Where exports were pasted one under another."""
    for column, name in zip(grid.columns, header, strict=True):
        if name and len(body):
            body = body[mask(pc.equal(column.take(body), name))]
    return body


def _foot(grid: CellGrid, body: np.ndarray, cells_in_row: np.ndarray) -> np.ndarray:
    """The last rows, where each is a total or a remark."""
    width = int(cells_in_row.max())
    last = body[1:][-_FOOT_ROWS:]
    after_gap = last[cells_in_row[last - 1] == 0]
    kept = len(body)
    for position in last[::-1].tolist():
        row = grid.rows(position, 1)[0]
        column = next(column for column, cell in enumerate(row) if cell)
        if is_value(row[column]):
            break
        above = [cells.take(body[: kept - 1][:200]).to_pylist() for cells in grid.columns]
        apart = bool(len(after_gap)) and position >= after_gap[0]
        if row[column] in above[column]:
            break
        if not (_is_total(row, column, above[column], width) or _is_remark(row, column, above, width, apart)):
            break
        kept -= 1
    return body[kept:]


def _is_total(row: Row, column: int, above: Row, width: int) -> bool:
    """A label and then only figures. Under "partial" and "subtotal", a "total" is a patient's operation."""
    figures = all(is_value(cell) or cell.startswith("#") for cell in row[column + 1 :] if cell)
    under_ids = len(set(above)) == len(above) > 5 or all(re.search(r"\d|^$", cell) for cell in above)
    return bool(_SUMMARY.fullmatch(row[column])) and figures and (under_ids or filled(row) < width)


def _is_remark(row: Row, column: int, above: list[list[str]], width: int, apart: bool) -> bool:
    """More words than the column usually holds, in a row that is otherwise empty or unlike the table's."""
    text = row[column]
    usual_words = float(np.median([len(cell.split()) for cell in above[column]]))
    wordy = (
        len(text.split()) > usual_words + (0 if apart else 1) or text.endswith(":") or not text[0].isalnum()
    )
    if not apart:
        return wordy and column == 0 and filled(row) == 1 < width
    familiar = any(is_value(cell) or cell in cells for cell, cells in zip(row, above, strict=True) if cell)
    return wordy and width > 1 and (2 * filled(row) <= width or not familiar)


def _check_lengths(
    grid: CellGrid, lengths: np.ndarray, header: list[list[str]], start: int, body: np.ndarray
) -> list[Notice]:
    """A separator too many or too few moves every later value of the row into the wrong column."""
    width = int(lengths[start : start + len(header)].max())
    long = np.zeros(len(body), bool)
    for column in grid.columns[width:]:
        long |= mask(pc.binary_length(column))[body] > 0
    if long.any():
        row = int(body[long][0])
        raise RiskcoreError(
            f"Row {row + 1:,} has {lengths[row]} cells, but the header in row {start + 1} has {width}. Put "
            "quotation marks around any value that contains the separator, give every column a name, or "
            "choose another header row or separator."
        )
    named = max(position for row in header for position, cell in enumerate(row) if cell) + 1
    longer = lengths[body] > width
    uneven = body[(lengths[body] < named) | (longer & (not longer.all()))]
    if not len(uneven):
        return []
    return [Notice.of("uneven_rows", width=width, rows=uneven + 1, number=len(uneven)).at(uneven + 1)]
