"""The mappings that a study keeps for later files, each under a name such as its hospital's."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.json_input import json_object
from riskcore.base.notices import Frozen
from riskcore.data.cohort.columns.labels import name_key
from riskcore.store.documents import Document, sealed
from riskcore.store.files import write
from riskcore.store.folders import exists, folder, locked, record
from riskcore.store.format import reading
from riskcore.store.records import checked_name

MAPPINGS = "mappings.json"
LONGEST_NAME = 80
#: A mapping's content, its file, or the name under which a study keeps it.
MappingSource = str | Path | Mapping[str, Any]


class KeptMapping(Frozen):
    matching: FileMapping
    #: The columns of the file that it was made for, by which the next one is known.
    header: tuple[str, ...] = ()

    def likeness(self, header: Sequence[str]) -> float:
        """The share of the shorter header's columns that the other has too."""
        ours, theirs = set(map(name_key, self.header)), set(map(name_key, header))
        return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


class _Mappings(Document):
    kept: dict[str, KeptMapping]


def mappings(study_id: str) -> dict[str, KeptMapping]:
    path = folder(study_id) / MAPPINGS
    if not path.exists():
        return {}
    with reading(record(study_id).name):
        return _Mappings.read(path.read_bytes(), MAPPINGS).kept


def keep_mapping(study_id: str, name: str, kept: KeptMapping | None) -> str:
    """Keep a mapping in place of any of that name, or with None remove it. Returns the name as it is kept."""
    name = checked_name(name, "mapping", LONGEST_NAME)
    with locked(study_id):
        others = {each: own for each, own in mappings(study_id).items() if each != name}
        write(folder(study_id) / MAPPINGS, sealed(_Mappings(kept=others | ({name: kept} if kept else {}))))
    return name


def find_mapping(given: MappingSource | None, study_id: str | None) -> FileMapping:
    """A mapping from its content, its JSON, its file, or the name under which this study keeps it."""
    if given is None or isinstance(given, Mapping):
        return FileMapping.of(given or {})
    kept = mappings(study_id) if study_id and exists(study_id) else {}
    if isinstance(given, str) and given in kept:
        return kept[given].matching
    try:
        return read_mapping(
            os.fsencode(given) if str(given).lstrip().startswith("{") else Path(given).read_bytes()
        )
    except OSError as error:
        names = f" The study keeps {quoted(kept)}." if kept else ""
        raise RiskcoreError(f'The mapping "{given}" cannot be read: {error.strerror}.{names}') from None


def read_mapping(data: bytes) -> FileMapping:
    return FileMapping(**json_object(data, "The mapping"))


def mapping_file(matching: FileMapping) -> bytes:
    return json.dumps(matching.document(), indent=2, ensure_ascii=False).encode() + b"\n"
