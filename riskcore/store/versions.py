"""An update is a new study that names its parent. The parent only learns that there is a newer version."""

from contextlib import suppress

from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.store import folders
from riskcore.store.mappings import keep_mapping, mappings
from riskcore.store.records import Record


def create_version(parent: str | None, record: Record, study: StudyData | None = None) -> str:
    """As `create`. The `parent` is an id, or None where the study that was updated is not kept here."""
    if parent is None:
        return folders.create(record, study)
    with folders.locked(parent):
        made = folders.create(record.model_copy(update={"parent": parent}), study)
        with suppress(RiskcoreError):  # a mapping can be made again
            for name, kept in mappings(parent).items():
                keep_mapping(made, name, kept)
        folders.update(parent, lambda current: {"newer": (*current.newer, made)})
    return made


def _finished(ids: tuple[str, ...]) -> dict[str, Record]:
    found = {}
    for study_id in ids:
        with suppress(RiskcoreError):  # deleted, or damaged
            if folders.is_finished(study_id):
                found[study_id] = folders.record(study_id)
    return found


def newer_versions(record: Record) -> dict[str, Record]:
    """Those that have finished and are still here, by id, the oldest first."""
    return _finished(record.newer)


def earlier_version(record: Record) -> dict[str, Record]:
    """The parent by its id, or nothing."""
    return _finished((record.parent,) if record.parent else ())
