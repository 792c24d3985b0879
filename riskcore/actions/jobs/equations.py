"""A published equation while it is typed. It is kept on disk, in a study that is not finished."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from riskcore import store
from riskcore.analysis.equation_file.document import stated
from riskcore.analysis.equation_file.study import published_study
from riskcore.analysis.equation_file.typed import TypedEquation, as_typed, can_be_typed
from riskcore.analysis.release import release
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.store.files import write
from riskcore.store.format import reading

UNNAMED = "A published equation"


def _path(study_id: str) -> Path:
    return store.folder(study_id) / "typed.json"


def is_being_typed(study_id: str) -> bool:
    return not store.is_finished(study_id) and _path(study_id).exists()


def create(owner: str | None, typed: TypedEquation, corrects: str | None = None) -> str:
    """Once it is finished, the study that it `corrects` says that a newer version exists."""
    record = store.Record(name=typed.name or UNNAMED, owner=owner)
    with store.all_or_nothing(store.create_version(corrects, record)) as study_id:
        write(_path(study_id), typed.model_dump_json().encode())
    return study_id


def blank(owner: str | None) -> str:
    """One that was opened and left empty is used again, so that looking leaves no trail in the list."""
    for study_id in store.ids():
        with suppress(RiskcoreError):
            if (
                is_being_typed(study_id)
                and store.record(study_id).owner == owner
                and load(study_id) == TypedEquation()
            ):
                return study_id
    return create(owner, TypedEquation())


def load(study_id: str) -> TypedEquation:
    with reading(store.record(study_id).name):
        return TypedEquation.model_validate_json(_path(study_id).read_bytes())


def update(study_id: str, change: Callable[[TypedEquation], TypedEquation]) -> None:
    """Change it as it is now on disk, so that two tabs do not undo each other's work."""
    with store.locked(study_id):
        if not is_being_typed(study_id):
            raise RiskcoreError("This equation has already been made a study. Reload the page to see it.")
        before = load(study_id)
        typed = change(before)
        write(_path(study_id), typed.model_dump_json().encode())
        if typed.name != before.name:
            store.rename(study_id, typed.name.strip() or UNNAMED)


def finish(study_id: str) -> None:
    with store.locked(study_id):
        if is_being_typed(study_id):
            store.save(study_id, published_study(load(study_id).document()))


def to_correct(study_id: str, study: StudyData) -> TypedEquation | None:
    """A finished equation as it was typed, or as it would be. None where the tables cannot hold it."""
    if _path(study_id).exists():
        return load(study_id)
    file = stated(release(study))
    return as_typed(file) if can_be_typed(file) else None
