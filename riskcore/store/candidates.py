"""A study is saved as soon as its risk model is fitted. Its candidates are added to it afterwards."""

from riskcore.store.documents import digest, sealed
from riskcore.store.files import write
from riskcore.store.folders import folder, locked, manifest
from riskcore.store.format import MANIFEST, pack
from riskcore.study import StudyData


def add_candidates(study_id: str, study: StudyData) -> None:
    """Files are only added, and the manifest comes last. So no risk changes, and a stop spoils nothing."""
    packed = pack(study)
    with locked(study_id):
        path, stored = folder(study_id), manifest(study_id)
        if not stored.summary.awaits_candidates:
            return
        files = dict(stored.files)
        for name in (
            each for each in packed if each.startswith(("tables/", "patients/")) and each not in files
        ):
            write(path / name, packed[name])
            files[name] = digest(packed[name])
        changes = {"summary": study.summary, "notices": study.notices, "files": files}
        write(path / MANIFEST, sealed(stored.model_copy(update=changes)))
