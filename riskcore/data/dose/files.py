"""Paths, folders, ZIPs and uploads become a list of files, none of which is read or unpacked yet."""

import copy
import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Upload
from riskcore.data.dose import limits
from riskcore.data.dose.findings import UnusableDose

DoseSource: TypeAlias = str | Path | Upload
ZIP_START = b"PK\x03\x04"
#: A member's local header, which ends with the lengths of the name and the extra field that follow it.
_LOCAL_HEADER = struct.Struct("<26xHH")
_READ_ERRORS = (OSError, EOFError, NotImplementedError, struct.error)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class DoseFile:
    #: With its folders below the source, parted by "/".
    name: str
    size: int
    #: The file itself, or the ZIP of which it is the `member`.
    container: Path | bytes = field(repr=False)
    member: zipfile.ZipInfo | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A member is read from its offset, since `ZipFile` would parse the whole directory each time."""
        try:
            with _open(self.container) as stream:
                if self.member is None:
                    yield stream
                    return
                stream.seek(self.member.header_offset)
                stream.seek(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
                member: Any = zipfile.ZipExtFile(stream, "r", self.member)
                yield member
        except (*_READ_ERRORS, *_ZIP_ERRORS) as error:
            cause = getattr(error, "strerror", None) or "It is damaged"
            raise UnusableDose("unreadable", cause=f"{cause}.") from None

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """Of an uploaded ZIP, a worker is sent this member alone."""
        container, member = self.container, self.member
        if member and isinstance(container, bytes):
            start, member = member.header_offset, copy.copy(member)
            lengths = container[start : start + _LOCAL_HEADER.size].ljust(_LOCAL_HEADER.size)
            size = _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack(lengths)) + member.compress_size
            container, member.header_offset = container[start : start + size], 0
        return DoseFile, (self.name, self.size, container, member)


def _open(container: Path | bytes) -> IO[bytes]:
    return io.BytesIO(container) if isinstance(container, bytes) else container.open("rb")


def list_files(sources: Iterable[DoseSource]) -> list[DoseFile]:
    """In the order of their names, so that the order of the sources changes nothing."""
    files: list[DoseFile] = []
    for source in sources:
        for file in _whole_files(source):
            files += _members(file) if _is_zip(file) else [file]
            limits.check_count(len(files))
    return sorted(files, key=lambda file: (file.name, file.size))


def _whole_files(source: DoseSource) -> Iterator[DoseFile]:
    if isinstance(source, Upload):
        yield DoseFile(source.name, len(source.data), source.data)
        return
    try:
        root = Path(source).resolve(strict=True)
        if not (root.is_file() or root.is_dir()):
            raise RiskcoreError(f'"{source}" is not a file or a folder. Save it as a file.')
        for path in root.rglob("*") if root.is_dir() else [root]:
            if path.is_file() and not _is_clutter(path.relative_to(root).parts):
                yield DoseFile("/".join(path.parts[max(len(root.parts) - 2, 1) :]), path.stat().st_size, path)
    except OSError as error:
        raise RiskcoreError(f'"{source}" cannot be opened: {error.strerror}. Check the path.') from None


def _is_clutter(parts: Iterable[str]) -> bool:
    return any(part in _CLUTTER or (part.startswith(".") and part != "..") for part in parts)


def _is_zip(file: DoseFile) -> bool:
    try:
        return file.read(len(ZIP_START)) == ZIP_START
    except UnusableDose:  # said when its turn comes
        return False


def _members(file: DoseFile) -> list[DoseFile]:
    """A workbook is a ZIP too, and stays whole. So does a damaged ZIP, to be reported in its turn."""
    try:
        with _open(file.container) as stream, zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
    except (ValueError, *_READ_ERRORS, *_ZIP_ERRORS):
        return [file]
    if any(member.filename in ("[Content_Types].xml", "mimetype") for member in members):
        return [file]
    limits.check_zip(file.name, file.size, [member.file_size for member in members])
    if any(member.flag_bits & 1 for member in members):
        raise RiskcoreError(f'"{file.name}" is protected by a password. Unpack it, and give the folder.')
    folder = file.name.removesuffix(PurePosixPath(file.name).suffix)
    return [
        DoseFile(f"{folder}/{member.filename}", member.file_size, file.container, member)
        for member in members
        if not member.is_dir() and not _is_clutter(PurePosixPath(member.filename).parts)
    ]
