"""Measure a workbook's sheets before they are loaded.

A sheet is loaded as a full rectangle, so a small file with one stray cell in a far corner, or with a row
that is said to repeat a million times, would exhaust memory. Cells that are only formatted do not count.
"""

import io
import re
import zipfile
from typing import IO

from riskcore.data.cohort import limits
from riskcore.data.cohort.files.source import Upload

_BLOCK = 1 << 22
_FAR_CELL = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>')
_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"')
_ROW_REPEATS = re.compile(rb'[^>]*number-rows-repeated="(\d{1,12})"')
_CELL_REPEATS = re.compile(rb'number-columns-repeated="(\d{1,12})"')


def check_extent(file: Upload) -> None:
    if not file.data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        limits.check_unpacked(
            sum(member.file_size for member in archive.infolist()), len(file.data), file.name
        )
        for name in archive.namelist():
            if name == "content.xml" or re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as stream:
                    (_check_ods if name == "content.xml" else _check_xlsx)(stream)


def _check_xlsx(sheet: IO[bytes]) -> None:
    rows = columns = 1
    tail = b""
    while block := sheet.read(_BLOCK):
        block, tail = tail + block, block[-200:]
        letters = set(_FAR_CELL.findall(block))
        if last := _CELL.match(block, max(block.rfind(b"<c ", 0, max(block.rfind(b"</c>"), 0)), 0)):
            letters.add(last[1])
            rows = max(rows, int(last[2]))
        for name in letters:
            columns = max(columns, sum((letter - 64) * 26**power for power, letter in enumerate(name[::-1])))
        limits.check_shape(rows, columns, limits.MAX_SHEET_CELLS)


def _check_ods(content: IO[bytes]) -> None:
    rows, columns, rest = -1, 0, b""  # what precedes the first row is split off like a row
    while True:
        block = content.read(_BLOCK)
        *whole, rest = (rest + block).split(b"<table:table-row")
        for row in whole if block else [*whole, rest]:
            repeats = _ROW_REPEATS.match(row)
            rows += int(repeats[1]) if repeats else 1
            if (last_value := row.rfind(b"office:value-type")) >= 0:
                used = row[: row.find(b">", last_value)]
                extra = sum(int(number) - 1 for number in _CELL_REPEATS.findall(used))
                columns = max(columns, used.count(b"<table:table-cell") + extra)
                limits.check_shape(rows, columns, limits.MAX_SHEET_CELLS)
            if b"</table:table>" in row:
                rows = columns = 0
        if not block:
            return
        if len(rest) > 8 * _BLOCK:
            raise zipfile.BadZipFile("no row is this long")
