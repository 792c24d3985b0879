"""Cut the table of patients out of a grid: no titles, empty rows, repeated headers, totals or notes."""

import re
from collections.abc import Set

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.cohort.cells import Cells, Grid, RawTable, mask
from riskcore.cohort.header import Row, filled, find_header, header_span, is_value, name_columns
from riskcore.cohort.options import ReadOptions
from riskcore.cohort.source import empty
from riskcore.cohort.wording import count, rows_text
from riskcore.errors import RiskcoreError
from riskcore.notices import Notice

_TOP_ROWS = 60
_FOOT_ROWS = 20
_SUMMARY = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|median|sd|count|summe|gesamt)\b[ :]*(\(.*\))?"
)


def cut_table(grid: Grid, name: str, options: ReadOptions, names: Set[str]) -> RawTable:
    cells_in_row = np.zeros(grid.height, np.int32)
    for column in grid.columns:
        cells_in_row += mask(pc.binary_length(column)) > 0
    if not cells_in_row.any():
        raise empty(name)
    start, size = _locate(grid, int(np.argmax(cells_in_row > 0)), options, names)
    header = grid.rows(start, size) or [[""] * len(grid.columns)]
    body = np.flatnonzero(cells_in_row[start + size :]) + start + size
    notices = _header_notices(header, start, size, options)

    repeats = _repeated_headers(grid, header[-1], body) if size else body[:0]
    body = np.setdiff1d(body, repeats)
    foot = _foot(grid, body, cells_in_row)
    body = body[: len(body) - len(foot)]
    for rows, code, reason in (
        (repeats, "header_repeated", "repeats of the header"),
        (foot, "footer", "notes or totals"),
    ):
        if len(rows):
            message = f"Left out as {reason}, not patients: {rows_text(rows + 1)}."
            notices.append(Notice(code=code, message=message, quotes_cells=True))
    if len(body) and (skipped := int((cells_in_row[body[0] : body[-1]] == 0).sum())):
        notices.append(Notice(code="empty_rows", message=f"Left out {count(skipped, 'empty row')}."))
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


def _locate(grid: Grid, first: int, options: ReadOptions, names: Set[str]) -> tuple[int, int]:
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
        message = f"The column names were taken from {rows_text(range(start + 1, start + size + 1))}."
        notices.append(Notice(code="header_row", message=message))
    if 3 * sum(map(is_value, header[-1])) >= filled(header[-1]):
        message = (
            f"Row {start + size} was taken as the column names, but it holds numbers or dates. If it is a "
            "patient, add a row of names above it. Otherwise choose the header row."
        )
        notices.append(Notice(code="header_doubtful", severity="warning", message=message))
    return notices


def _repeated_headers(grid: Grid, header: Row, body: np.ndarray) -> np.ndarray:
    """Where exports were pasted one under another."""
    for column, name in zip(grid.columns, header, strict=True):
        if name and len(body):
            body = body[mask(pc.equal(column.take(body), name))]
    return body


def _foot(grid: Grid, body: np.ndarray, cells_in_row: np.ndarray) -> np.ndarray:
    """The last rows, where each is a total, or a remark in a row that is otherwise nearly empty."""
    width = int(cells_in_row.max())
    last = body[1:][-_FOOT_ROWS:]
    after_gap = last[cells_in_row[last - 1] == 0]
    kept = len(body)
    for position in last[::-1].tolist():
        row = grid.rows(position, 1)[0]
        column, text = next((column, cell) for column, cell in enumerate(row) if cell)
        above = grid.columns[column].take(body[: kept - 1][:200]).to_pylist()
        if text in above or is_value(text):
            break
        apart = bool(len(after_gap)) and position >= after_gap[0]
        usual_words = float(np.median([len(cell.split()) for cell in above]))
        wordy = len(text.split()) > usual_words + (0 if apart else 1) or text.endswith(":") or text[0] in "#*"
        sparse = filled(row) == 1 < width or (
            apart and (2 * filled(row) <= width or not any(map(is_value, row)))
        )
        among_numbers = 2 * sum(map(is_value, above)) > len(above)
        total = (
            _SUMMARY.fullmatch(text) and (column == 0 or among_numbers) and _only_figures(row[column + 1 :])
        )
        if not (total or (sparse and wordy and (column == 0 or apart))):
            break
        kept -= 1
    return body[kept:]


def _only_figures(row: Row) -> bool:
    return all(is_value(cell) or cell.startswith("#") for cell in row if cell)


def _check_lengths(
    grid: Grid, lengths: np.ndarray, header: list[list[str]], start: int, body: np.ndarray
) -> list[Notice]:
    """A separator too many or too few moves every later value of the row into the wrong column."""
    width = int(lengths[start : start + len(header)].max())
    long = np.zeros(len(body), bool)
    for column in grid.columns[width:]:
        long |= mask(pc.binary_length(column))[body] > 0
    if len(body) and np.median(lengths[body]) == width:
        long |= (lengths[body] > width) & (2 * (lengths[body] > width).sum() < len(body))
    if long.any():
        row = int(body[long][0])
        raise RiskcoreError(
            f"Row {row + 1:,} has {lengths[row]} cells, but the header in row {start + 1} has {width}. Put "
            "quotation marks around any value that contains the separator, give every column a name, or "
            "choose another header row or separator."
        )
    named = max(position for row in header for position, cell in enumerate(row) if cell) + 1
    short = body[lengths[body] < named]
    if not len(short):
        return []
    message = (
        f"Fewer cells than the header's {named} were found in {rows_text(short + 1)}. The last columns were "
        "taken as empty there. Check that no value is left out and that the file is not cut short."
    )
    return [Notice(code="short_rows", severity="warning", message=message, quotes_cells=True)]
