"""What a sheet's values do not show: hidden cells, formulas never computed, merged cells, and day 0."""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from riskcore.data.cohort.columns.dates import DAY_ZERO
from riskcore.data.cohort.files.source import Upload

_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*\br="(\d+)"')
_HIDDEN_COLUMNS = re.compile(
    rb'<(?:\w+:)?col (?=[^>]*hidden="(?:1|true)")(?=[^>]*min="(\d+)")[^>]*max="(\d+)"'
)
#: A cell's letters, row and further attributes, and the value that follows its formula.
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>/]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*)</v>)?')
#: How each format says that it counts days from 1904: xlsx, ODS, and the DATEMODE record of xls.
_XLSX_1904, _ODS_1904 = re.compile(rb'date1904="(1|true)"'), re.compile(rb'null-date [^>]*"1904-01-01')
_XLS_1904 = re.compile(rb"\x02\x00..\x22\x00\x02\x00\x01\x00.\x00\x02\x00", re.DOTALL)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Corner = tuple[int, int]


@dataclass
class Unseen:
    """Rows and columns are counted from 0."""

    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    #: The row and column of each formula with no saved result.
    formulas: list[Corner] = field(default_factory=list)
    merged: list[tuple[Corner, Corner]] = field(default_factory=list)
    day_zero: str = DAY_ZERO


def _day_zero(sign: re.Pattern[bytes], data: bytes) -> str:
    return "1904-01-01" if sign.search(data) else DAY_ZERO


def find_unseen(file: Upload, sheet: str, end: Corner) -> Unseen:
    """`end` is the last row and column with a value. Of an .xls file only day 0 is found."""
    if not file.data.startswith(b"PK"):
        return Unseen(day_zero=_day_zero(_XLS_1904, file.data))
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        if "content.xml" in archive.namelist():
            return _in_ods(archive.read("content.xml"), sheet, end)
        return _in_xlsx(archive, sheet, end) if "xl/workbook.xml" in archive.namelist() else Unseen()


def _in_xlsx(archive: zipfile.ZipFile, sheet: str, end: Corner) -> Unseen:
    book = archive.read("xl/workbook.xml")
    entry = next(
        each for each in ElementTree.fromstring(book).iterfind(".//{*}sheet") if each.get("name") == sheet
    )
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    xml = archive.read(posixpath.join("/xl", target).lstrip("/"))
    formulas = _FORMULA.findall(xml) if b"<f" in xml else []
    # Some programs write 0 for every result, and ask the spreadsheet to compute them on opening.
    all_zero = b'fullCalcOnLoad="1"' in book and all(value == b"0" for *_, value in formulas)
    return Unseen(
        [int(row) - 1 for row in _HIDDEN_ROW.findall(xml)] if b"hidden=" in xml else [],
        [
            column
            for first, last in _HIDDEN_COLUMNS.findall(xml[: xml.find(b"sheetData")])
            for column in range(int(first) - 1, min(int(last), end[1] + 1))
        ],
        [
            (int(row) - 1, sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1)
            for letters, row, attributes, value in formulas
            if all_zero or (not value and b't="str"' not in attributes)
        ],
        day_zero=_day_zero(_XLSX_1904, book),
    )


def _in_ods(xml: bytes, sheet: str, end: Corner) -> Unseen:
    found = Unseen(day_zero=_day_zero(_ODS_1904, xml))
    if not re.search(rb"rows-spanned|:visibility=|:formula=", xml):
        return found
    inside, row, column = False, 0, 0
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
        if element.tag == f"{_TABLE}table":
            inside = event == "start" and element.get(f"{_TABLE}name") == sheet
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            if inside:
                rows = _number(element, "rows-repeated")
                found.hidden_rows += range(row, min(row + rows, end[0] + 1)) if hidden else ()
                _note_cells(element, row, found)
                row += rows
            element.clear()
        elif event == "end" and element.tag == f"{_TABLE}table-column" and inside:
            columns = _number(element, "columns-repeated")
            found.hidden_columns += range(column, min(column + columns, end[1] + 1)) if hidden else ()
            column += columns
    return found


def _number(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _note_cells(cells: ElementTree.Element, row: int, found: Unseen) -> None:
    column = 0
    for cell in cells:
        if (rows := _number(cell, "rows-spanned")) > 1:
            found.merged.append(
                ((row, column), (row + rows - 1, column + _number(cell, "columns-spanned") - 1))
            )
        if cell.get(f"{_TABLE}formula") and cell.get(_VALUE_TYPE) is None and not len(cell):
            found.formulas.append((row, column))
        column += _number(cell, "columns-repeated")
