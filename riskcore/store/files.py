"""Files that are whole or absent, and readable by their owner alone."""

import errno
import io
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from riskcore.base.errors import RiskcoreError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
#: The seconds between tries, while Windows keeps a file from being replaced. They add up to about five.
_PAUSES = tuple(0.005 * 2**i for i in range(10))
T = TypeVar("T")


class DiskFull(RiskcoreError):
    pass


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise DiskFull(
                "The disk is full. Nothing that was saved is lost. Free some space, and try again."
            ) from None
        raise RiskcoreError(
            f'"{path}" cannot be written: {error.strerror}. Check the folder and its permissions.'
        ) from None


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace, move or remove what a reader or a virus scanner has open."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def move(path: Path, to: Path) -> Path:
    """A file or a folder, in one step."""
    patiently(lambda: os.replace(path, to))
    return to


def make_folder(path: Path) -> Path:
    with writing(path):
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write(path: Path, data: bytes, durable: bool = True) -> None:
    """Replace the file in one step. Unless `durable`, it may not survive a power cut."""
    with writing(path):
        handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                if durable:
                    os.fsync(handle)
            move(Path(temporary), path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Put a folder's new names on the disk before what follows them. Not every system can."""
    with suppress(OSError):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def remove(path: Path) -> None:
    """A file, or a folder with all in it, if it is there."""
    with writing(path), suppress(FileNotFoundError):
        patiently(lambda: shutil.rmtree(path) if path.is_dir() else path.unlink())


def pack_arrays(arrays: Mapping[str, np.ndarray], compress: bool = True) -> bytes:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(data: bytes) -> Mapping[str, np.ndarray]:
    """Each array is unpacked when it is asked for."""
    return np.load(io.BytesIO(data), allow_pickle=False)


def pack_table(table: pd.DataFrame) -> bytes:
    return table.to_parquet(compression="zstd")


def unpack_table(data: bytes) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(data))
