"""A study is saved as soon as its risk model is fitted. Its candidates are added to it afterwards."""

from dataclasses import replace

from riskcore.analysis.study import StudyData
from riskcore.analysis.validation import comparison
from riskcore.store.documents import digest, sealed
from riskcore.store.files import write
from riskcore.store.folders import folder, locked, manifest, update
from riskcore.store.format import MANIFEST, pack


def add_candidates(study_id: str, study: StudyData) -> None:
    """Files are only added, and the manifest comes last. So no risk changes, and a stop spoils nothing."""
    # Its rivals may have changed since the study was read.
    tables = {name: table for name, table in study.tables.items() if name not in comparison.TABLES}
    packed = pack(replace(study, tables=tables))
    with locked(study_id):
        path, stored = folder(study_id), manifest(study_id)
        if not stored.origin.awaits_candidates:
            return
        files = dict(stored.files)
        for name in (
            each for each in packed if each.startswith(("tables/", "patients/")) and each not in files
        ):
            write(path / name, packed[name])
            files[name] = digest(packed[name])
        changes = {"origin": study.origin, "notices": study.notices, "files": files}
        update(study_id, lambda _: {})  # a record is never of an older format than its manifest
        write(path / MANIFEST, sealed(stored.model_copy(update=changes)))
