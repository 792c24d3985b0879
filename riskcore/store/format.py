"""A study as named files of plain data, the same in a folder and in an exported file. Nothing is pickled."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from riskcore.cohort import Column
from riskcore.errors import RiskcoreError
from riskcore.notices import Frozen, Notice
from riskcore.risk.model import Blueprint, RiskModel
from riskcore.spec import Spec
from riskcore.store.aggregate import aggregate_only
from riskcore.store.files import pack_arrays, pack_table, unpack_arrays, unpack_table
from riskcore.studies.study import Patients, Study, Summary

FORMAT = 1
MANIFEST, REFITS = "study.json", "refits.npz"
#: The files and folders that a manifest can list.
RESULTS = ("model.json", "model.npz", REFITS, "tables", "patients")
_FileName = Annotated[str, Field(pattern=r"^(model\.(json|npz)|refits\.npz|(tables|patients)/\w+\.parquet)$")]


class NewerFormat(RiskcoreError):
    pass


class Manifest(Frozen):
    """Written last. A study without one is not finished."""

    format: int = FORMAT
    spec: Spec
    summary: Summary
    notices: tuple[Notice, ...]
    columns: tuple[Column, ...]
    #: The SHA-256 of every other file, by name.
    files: dict[_FileName, str]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Whatever goes wrong in reading stored data, of which each library has its own kinds, is damage."""
    try:
        yield
    except NewerFormat:
        raise NewerFormat(
            f'The study "{name}" was saved by a newer Riskcore. Upgrade Riskcore to open it.'
        ) from None
    except PermissionError:
        raise RiskcoreError(
            f'The study "{name}" cannot be read by this account. Check the permissions of its folder.'
        ) from None
    except MemoryError:
        raise RiskcoreError(
            f'There is not enough memory to open the study "{name}". Close other programs, and try again.'
        ) from None
    except Exception as error:
        cause = f" {error}" if isinstance(error, RiskcoreError) else ""
        raise RiskcoreError(
            f'The study "{name}" is damaged and cannot be opened.{cause} Restore it from a backup or an'
            " export."
        ) from None


def versioned(data: bytes) -> dict[str, object]:
    """A stored JSON document, if this version knows its format."""
    document = json.loads(data)
    if document["format"] > FORMAT:
        raise NewerFormat
    if document["format"] < 1:
        raise ValueError
    return dict(document)


def pack(study: Study) -> dict[str, bytes]:
    """Every file by name, the manifest last."""
    files = {
        "model.json": study.model.blueprint.model_dump_json().encode(),
        "model.npz": pack_arrays(study.model.arrays),
    }
    if study.model.refits:
        files[REFITS] = pack_arrays(study.model.refits)
    tables = {f"tables/{name}": table for name, table in study.tables.items()}
    if patients := study.patients:
        own = {"cohort": patients.cohort, "rows": patients.rows, "scores": patients.scores} | patients.tables
        tables |= {f"patients/{name}": table for name, table in own.items()}
    files |= {f"{name}.parquet": pack_table(table) for name, table in tables.items()}
    digests = {name: digest(data) for name, data in files.items()}
    manifest = Manifest(
        spec=study.spec, summary=study.summary, notices=study.notices, columns=study.columns, files=digests
    )
    return files | {MANIFEST: manifest.model_dump_json(indent=1).encode()}


def unpack(read: Callable[[str], bytes], with_patients: bool = True) -> Study:
    """Call this inside `reading`."""
    manifest = Manifest.model_validate(versioned(read(MANIFEST)))

    def checked(name: str) -> bytes:
        data = read(name)
        if digest(data) != manifest.files[name]:
            raise RiskcoreError(f"Its file {name} has changed.")
        return data

    def tables(folder: str) -> dict:
        names = (name for name in manifest.files if name.startswith(folder))
        return {
            name.removeprefix(folder).removesuffix(".parquet"): unpack_table(checked(name)) for name in names
        }

    model = RiskModel(
        Blueprint.model_validate_json(checked("model.json")),
        dict(unpack_arrays(checked("model.npz"))),
        unpack_arrays(checked(REFITS)) if REFITS in manifest.files else {},
    )
    own = tables("patients/") if with_patients else {}
    patients = Patients(own.pop("cohort"), own.pop("rows"), own.pop("scores"), own) if own else None
    study = Study(
        manifest.spec,
        manifest.summary,
        manifest.notices,
        manifest.columns,
        model,
        tables("tables/"),
        patients,
    )
    return study if with_patients else aggregate_only(study)
