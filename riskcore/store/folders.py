"""One folder a study, under RISKCORE_HOME."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from riskcore.errors import RiskcoreError
from riskcore.store.files import make_folder, pack_arrays, write, writing
from riskcore.store.format import MANIFEST, REFITS, Manifest, digest, pack, reading, unpack, versioned
from riskcore.store.records import Cutoff, Record
from riskcore.studies.study import Study
from riskcore.tasks import Result

RECORD = "record.json"
_ID = re.compile(r"[0-9a-f]{12}")


class UnknownStudy(RiskcoreError):
    def __init__(self) -> None:
        super().__init__(
            "There is no such study here. It may have been deleted, or the link or id may be incomplete."
        )


def root() -> Path:
    home = Path(os.environ.get("RISKCORE_HOME") or user_data_path("riskcore")).expanduser().absolute()
    with writing(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return make_folder(home / "studies")


def exists(study_id: str) -> bool:
    return bool(_ID.fullmatch(study_id)) and (root() / study_id).is_dir()


def folder(study_id: str) -> Path:
    if not exists(study_id):
        raise UnknownStudy
    return root() / study_id


def ids() -> list[str]:
    return sorted(path.name for path in root().iterdir() if _ID.fullmatch(path.name))


@contextmanager
def locked(study_id: str) -> Iterator[None]:
    with writing(folder(study_id)), FileLock(folder(study_id) / "lock", mode=0o600, is_singleton=True):
        yield


def create(record: Record, study: Study | None = None) -> str:
    """A new folder, with a finished study in it if one is given. It appears whole or not at all."""
    study_id = secrets.token_hex(6)
    staging = make_folder(root() / f".new-{study_id}")
    try:
        write(staging / RECORD, record.model_dump_json(indent=1).encode())
        if study:
            _write_study(staging, study)
        with writing(staging):
            staging.rename(root() / study_id)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return study_id


def record(study_id: str) -> Record:
    path = folder(study_id) / RECORD
    with reading(study_id):
        return Record.model_validate(versioned(path.read_bytes()))


def update(study_id: str, change: Callable[[Record], dict[str, object]]) -> None:
    """Set the fields that `change` returns for the record as it is now."""
    with locked(study_id):
        current = record(study_id)
        write(
            folder(study_id) / RECORD,
            current.model_copy(update=change(current)).model_dump_json(indent=1).encode(),
        )


def rename(study_id: str, name: str) -> None:
    if not name.strip():
        raise RiskcoreError("A study needs a name. Type one.")
    update(study_id, lambda _: {"name": name.strip()})


def save_cutoff(study_id: str, cutoff: Cutoff) -> None:
    update(study_id, lambda current: {"cutoffs": (*current.cutoffs, cutoff)})


def _write_study(path: Path, study: Study) -> None:
    for name, data in pack(study).items():
        make_folder((path / name).parent)
        write(path / name, data)


def save(study_id: str, study: Study) -> None:
    _write_study(folder(study_id), study)


def is_finished(study_id: str) -> bool:
    return (folder(study_id) / MANIFEST).exists()


def revision(study_id: str) -> int:
    """Changes whenever `load` would give something else."""
    return (folder(study_id) / MANIFEST).stat().st_mtime_ns


def manifest(study_id: str) -> Manifest:
    path = folder(study_id) / MANIFEST
    with reading(record(study_id).name):
        return Manifest.model_validate(versioned(path.read_bytes()))


def load(study_id: str, with_patients: bool = True) -> Study:
    path, name = folder(study_id), record(study_id).name
    if not is_finished(study_id):
        raise RiskcoreError(f'The study "{name}" has not finished. Wait for it, or resume it.')
    with reading(name):
        return unpack(lambda file: (path / file).read_bytes(), with_patients)


def add_refits(study_id: str, refits: Result) -> None:
    data, current = pack_arrays(refits), manifest(study_id)
    write(folder(study_id) / REFITS, data)
    updated = current.model_copy(update={"files": current.files | {REFITS: digest(data)}})
    write(folder(study_id) / MANIFEST, updated.model_dump_json(indent=1).encode())


def delete(study_id: str) -> None:
    """Remove the folder and all in it. Stop its worker first."""
    leaving = root() / f".old-{study_id}"
    with writing(leaving):
        folder(study_id).rename(leaving)
        for path in root().glob(".old-*"):  # with any whose removal was itself cut short
            shutil.rmtree(path)
