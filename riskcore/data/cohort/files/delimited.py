"""Separated text becomes a grid."""

import codecs
import csv
import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import limits
from riskcore.data.cohort.columns.cells import CellGrid, trim
from riskcore.data.cohort.files.source import FORMATS, Upload, unreadable
from riskcore.data.cohort.files.text import encoding_of, undecodable

_SEPARATORS = (",", ";", "\t", "|")
_CELLS_AT_ONCE = 1_000_000
_SAMPLE_LINES = 40


def read_delimited(file: Upload, separator: str | None, chosen: str | None) -> tuple[CellGrid, str, str]:
    """The grid, its separator and its encoding. A row's number counts records, as in a spreadsheet."""
    if file.data.startswith(b"%PDF"):
        raise unreadable(file)
    file = Upload(file.name, _without_empty_end(file.data))
    lines = max(file.data.count(b"\n"), file.data.count(b"\r"))
    limits.check_shape(lines, 1)
    encoding = chosen or encoding_of(file.data, file.name)
    try:
        return *_read(file, separator, encoding, lines), encoding
    except UnicodeError:
        raise undecodable(file.name, chosen) from None


def _read(file: Upload, separator: str | None, encoding: str, lines: int) -> tuple[CellGrid, str]:
    marked = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    stream = io.TextIOWrapper(io.BytesIO(file.data), marked, newline=None)
    sample = "".join(islice(iter(lambda: stream.readline(200_000), ""), _SAMPLE_LINES))
    if "\0" in sample.partition("\n")[0]:
        raise UnicodeError
    if re.match(r'(?i)\s*(<\?xml|<!doctype|<html|<table|\[\s*\{|\{\s*"|\{\\rtf)', sample):
        raise RiskcoreError(
            f'"{file.name}" is a web page, XML, JSON or a document. Save its table as {FORMATS}.'
        )
    declared = re.match(r'(?i)"?sep=(.)"?\n', sample)
    separator = separator or (declared[1] if declared else _separator(sample))
    if any(line.count(separator) > 10 * limits.MAX_COLUMNS for line in sample.split("\n")):
        raise RiskcoreError(
            f"A row has more than {limits.MAX_COLUMNS:,} columns, which is the limit. "
            "Save a copy with one row for each patient, and only the columns that the study needs."
        )
    stream.seek(0)
    return _grid(stream, separator, lines), separator


def _without_empty_end(data: bytes) -> bytes:
    """A spreadsheet can save a million rows of bare separators below the table."""
    used = len(data.rstrip(b",;\t \r\n"))
    line_end = re.compile(rb"[\r\n]").search(data, used)
    return data[: line_end.end()] if line_end and len(data) - used > 10_000 else data


def _separator(sample: str) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(sample[:30_000].replace("\0", ""), delimiters=list(_SEPARATORS))
    return dialect.delimiter if dialect and dialect.delimiter in _SEPARATORS else ","


def _grid(stream: io.TextIOWrapper, separator: str, lines: int) -> CellGrid:
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    blocks: list[tuple[pa.Array, np.ndarray]] = []
    height = width = 0
    try:
        while rows := list(islice(reader, _CELLS_AT_ONCE // width if width else _SAMPLE_LINES)):
            lengths = np.fromiter(map(len, rows), np.int64)
            width = max(width, int(lengths.max()))
            limits.check_shape(lines, width)
            if reader.line_num > height + len(rows):
                _check_quotes(rows, separator, width, height)
            blocks.append((trim(pa.array(rows, pa.list_(pa.string())).flatten()), lengths))
            height += len(rows)
    except csv.Error:
        raise _open_quote(f"before line {reader.line_num:,}") from None
    if not width:
        return CellGrid([])
    lengths = np.concatenate([lengths for _, lengths in blocks])
    parts: list[list[pa.Array]] = [[] for _ in range(width)]
    while blocks:
        for part, column in zip(parts, _columns(*blocks.pop(0), width), strict=True):
            part.append(column)
    return CellGrid([pa.concat_arrays(parts.pop(0)) for _ in range(width)], lengths=lengths)


def _columns(cells: pa.Array, lengths: np.ndarray, width: int) -> list[pa.Array]:
    """Cells that run row after row, cut into columns. A short row is filled with empty cells."""
    position = np.arange(width)[:, None]
    index = pa.array((lengths.cumsum() - lengths + position).ravel(), mask=(position >= lengths).ravel())
    turned = pc.fill_null(cells.take(index), "")
    return [turned.slice(column * len(lengths), len(lengths)) for column in range(width)]


def _check_quotes(rows: list[list[str]], separator: str, width: int, offset: int) -> None:
    """A quotation mark that is never closed would swallow the patients below it."""
    for number, row in enumerate(rows, offset + 1):
        for cell in row:
            if "\n" in cell and width > 1:
                below = [line.count(separator) for line in cell.split("\n")[1:]]
                spaced = separator + " " in cell
                if width - 1 in below and (len(row) < width or not spaced):
                    raise _open_quote(f"in row {number:,}")


def _open_quote(place: str) -> RiskcoreError:
    return RiskcoreError(
        f'A quotation mark (") {place} is never closed, so the rows below it run together. '
        "Remove it, or save the file again from a spreadsheet."
    )
