"""Bytes become text, in the encoding that the user chose or else by one library call."""

import re

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.cells import RawTable
from riskcore.data.cohort.files.source import FORMATS

#: What is offered, under names that both Python and iconv know. Any other name of Python's can be given too.
ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese (Shift JIS)",
    "euc-jp": "Japanese (EUC)",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
    "koi8-r": "Cyrillic (KOI8-R)",
    "macintosh": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "utf-8": "Unicode (UTF-8)",
    "utf-16le": "Unicode (UTF-16)",
}
#: The replacement character, or UTF-8 that was once read as Western European text and saved so.
_GARBLED = "\ufffd|[ÃÂÐÑ][\u0080-\u00bf]|â€"


def encoding_of(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 or else Western European. Other scripts cannot be told from a few short cells."""
    import chardet

    among = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
    found = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False, include_encodings=among)
    if found["encoding"] is None:
        raise undecodable(name, None)
    return found["encoding"]


def undecodable(name: str, encoding: str | None) -> RiskcoreError:
    tried = f"in the encoding {encoding}" if encoding else "as UTF-8 or as Western European text"
    return RiskcoreError(
        f'"{name}" cannot be read {tried}. Choose its encoding, such as cp1251 for Cyrillic or cp932 for'
        f" Japanese, or save its table as {FORMATS}."
    )


def text_notices(table: RawTable, assumed: str | None) -> list[Notice]:
    """Other scripts fit the `assumed` Western encoding too, so only the user can tell that it is right."""
    if assumed == "cp1252":
        return [Notice.of("encoding_assumed", values=_texts(table, r"[^\x00-\x7f]") or None)]
    return [Notice.of("garbled", values=found)] if (found := _texts(table, _GARBLED)) else []


def _texts(table: RawTable, pattern: str) -> list[str]:
    """The first few names, labels and cells that match."""
    found = [
        text
        for cells in table.columns
        for text in (cells.name, cells.label, *cells.value_labels.values())
        if re.search(pattern, text)
    ]
    for cells in table.columns:
        if len(found) < 3 and not cells.native:
            found += cells.texts(cells.matches(pattern))[:3]
    return [text[:40] for text in found[:3]]
