"""An update is a new study that names its parent. The parent only learns that there is a newer version."""

from contextlib import suppress
from datetime import date

from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.store import folders
from riskcore.store.mappings import keep_mapping, mappings
from riskcore.store.records import Record


def create_version(parent: str | None, record: Record, study: StudyData | None = None) -> str:
    """As `create`, with the owner, wordings and mappings of the `parent`, which is an id or None.

    The parent is told first. An id that leads nowhere is passed over, but an unknown version would be lost.
    """
    if parent is None:
        return folders.create(record, study)
    with folders.locked(parent):
        made, inherited = folders.new_id(), {}
        with suppress(RiskcoreError):  # damaged mappings can be made again
            inherited = mappings(parent)
        folders.update(parent, lambda current: {"newer": (*current.newer, made)})
        old = folders.record(parent)
        record = record.model_copy(update={"parent": parent, "owner": old.owner, "wordings": old.wordings})
        with folders.all_or_nothing(folders.create(record, study, made)):
            for name, kept in inherited.items():
                keep_mapping(made, name, kept)
    return made


def _finished(ids: tuple[str, ...]) -> dict[str, Record]:
    found = {}
    for study_id in ids:
        with suppress(RiskcoreError):  # deleted, or damaged
            if folders.is_finished(study_id):
                found[study_id] = folders.record(study_id)
    return found


def newer_versions(record: Record) -> dict[str, Record]:
    """A study's updates that have finished and are still here, by id, the oldest first."""
    return _finished(record.newer)


def superseded_on(record: Record) -> date | None:
    """When its latest newer version was made: here, or else where it came from."""
    newer = [each.created.astimezone().date() for each in newer_versions(record).values()]
    return newer[-1] if newer else record.superseded


def earlier_version(record: Record) -> dict[str, Record]:
    """The parent by its id, or nothing."""
    return _finished((record.parent,) if record.parent else ())
