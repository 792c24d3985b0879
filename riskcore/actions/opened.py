"""The study that an action works on, however it was opened."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from riskcore import store
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.store.mappings import MappingSource, find_mapping


@dataclass(frozen=True)
class OpenStudy:
    #: None for a study that is not kept here: one in memory, or one read from a file.
    id: str | None
    record: store.Record
    study: StudyData

    def needs_id(self, thing: str) -> str:
        """The id under which to keep a `thing`, such as "validation"."""
        if self.id is None:
            raise RiskcoreError(
                f"Only a saved study keeps a {thing}. Save or import this one, and open it by its id."
            )
        return self.id

    def mapping(self, given: MappingSource | None, **overruling: Any) -> FileMapping:
        """A mapping by its content, its file or the name that it is kept under, with these fields on top."""
        return find_mapping(given, self.id).plus(FileMapping(**overruling))


def open_study(reference: str | Path) -> OpenStudy:
    """Open a study by its id here, or by the path of a study file or an equation file."""
    study, record = store.locate(reference)
    return OpenStudy(str(reference) if store.exists(str(reference)) else None, record, study)
