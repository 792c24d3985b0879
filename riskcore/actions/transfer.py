"""A study comes into this installation, or leaves it as one file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from riskcore import store
from riskcore.actions.opened import OpenStudy
from riskcore.actions.release import released
from riskcore.data.cohort import Upload
from riskcore.store.archive import read_equation, read_file


def import_study(
    source: str | Path | Upload | Mapping[str, Any], name: str | None = None, owner: str | None = None
) -> str:
    """Keep a study file, an equation file or an equation file's content, under `name` or else its own."""
    if isinstance(source, Upload):
        study, record = store.read_export(source.data, source.name)
    else:
        study, record = read_equation(source) if isinstance(source, Mapping) else read_file(Path(source))
    record = record.model_copy(update={"name": store.study_name(name, record.name), "owner": owner})
    return store.create(record, study)


def export_study(opened: OpenStudy, with_patients: bool = False, exact_counts: bool = False) -> bytes:
    if with_patients:
        return store.export_with_patients(opened.study, opened.record)
    return store.export(released(opened, exact_counts), opened.record)
