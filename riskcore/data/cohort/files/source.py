"""A path or an upload becomes bytes of a known format."""

import gzip
import io
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TypeAlias

import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import limits
from riskcore.data.cohort.columns.cells import RawTable
from riskcore.data.cohort.schema import Cohort

EXTENSIONS = (
    *("csv", "tsv", "tab", "txt", "xlsx", "xlsm", "xls", "ods"),
    *("sav", "zsav", "dta", "sas7bdat", "xpt", "parquet", "gz", "zip"),
)
FORMATS = "UTF-8 CSV, Excel, ODS, SPSS, Stata, SAS or Parquet"

_SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    b"HEADER RECORD*******LIB": "xpt",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
}


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)

    @property
    def format(self) -> str:
        """Told from the contents, as exports are often misnamed. Old Stata files have no signature."""
        found = (name for start, name in _SIGNATURES.items() if self.data.startswith(start))
        return next(found, "dta" if self.name.lower().endswith(".dta") else "text")


Source: TypeAlias = str | Path | Upload | pd.DataFrame | Cohort | RawTable


def load(source: str | Path | Upload) -> Upload:
    """The file's bytes, unpacked if it is a gzip file or a zip of one table."""
    file = source if isinstance(source, Upload) else _read(Path(source))
    limits.check_bytes(len(file.data), file.name)
    try:
        if file.data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(file.data)).read(limits.MAX_BYTES + 1)
            limits.check_bytes(len(data), file.name, unpacked=True)
            file = Upload(file.name.removesuffix(".gz"), data)
        elif file.data.startswith(b"PK\x03\x04"):
            file = _unzip(file)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile):
        raise unreadable(file) from None
    if not file.data:
        raise empty(file.name)
    return file


def unreadable(file: Upload) -> RiskcoreError:
    return RiskcoreError(
        f'"{file.name}" cannot be read: it is damaged, protected by a password, or not a table. '
        f"Save it again, with no password, as {FORMATS}."
    )


def empty(name: str) -> RiskcoreError:
    return RiskcoreError(f'"{name}" is empty. It needs a row of column names, then one row for each patient.')


def _read(path: Path) -> Upload:
    try:
        limits.check_bytes(path.stat().st_size, path.name)
        with path.open("rb") as stream:
            return Upload(path.name, stream.read(limits.MAX_BYTES + 1))
    except OSError as error:
        raise RiskcoreError(f'"{path}" cannot be opened: {error.strerror}. Check the path.') from None


def _unzip(file: Upload) -> Upload:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            return file
        tables = [
            member
            for member in archive.infolist()
            if PurePath(member.filename).suffix[1:].lower() in EXTENSIONS
            and not PurePath(member.filename).name.startswith(".")
        ]
        if len(tables) != 1:
            raise RiskcoreError(
                f'"{file.name}" holds {len(tables)} tables. Unpack it, and give the one with the patients.'
            )
        limits.check_bytes(tables[0].file_size, file.name, unpacked=True)
        with archive.open(tables[0]) as stream:
            return Upload(PurePath(tables[0].filename).name, stream.read(limits.MAX_BYTES))
