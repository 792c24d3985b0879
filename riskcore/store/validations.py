"""A finished study's kept validations. Its manifest lists their files, so each comes and goes whole."""

from riskcore.analysis.study import KeptValidation
from riskcore.base.errors import RiskcoreError
from riskcore.store.documents import digest, encoded, verified
from riskcore.store.files import make_folder, remove, write
from riskcore.store.folders import folder, locked, manifest, record, update
from riskcore.store.format import MANIFEST, VALIDATIONS, pack_validation, reading, unpack_validations
from riskcore.store.records import checked_name

LONGEST_NAME = 80


def validations(study_id: str) -> tuple[KeptValidation, ...]:
    """The oldest first, without the cost of opening the study."""
    path, found = folder(study_id), manifest(study_id)
    with reading(record(study_id).name):
        return unpack_validations(found, lambda name: (path / name).read_bytes())


def keep_validation(study_id: str, kept: KeptValidation) -> KeptValidation:
    """Add it, and return it as it is kept. It replaces one with its id, or with its name and its patients."""
    name = checked_name(kept.name, "validation", LONGEST_NAME)
    with locked(study_id):
        replaced = {kept.id}
        for other in validations(study_id):
            if other.id != kept.id and other.name.casefold() == name.casefold():
                if other.fingerprint != kept.fingerprint:
                    raise RiskcoreError(
                        f'This study already keeps a validation "{other.name}", of other patients. Choose'
                        " another name, or remove that one first."
                    )
                replaced.add(other.id)
                kept = kept.model_copy(update={"id": other.id})
        kept = kept.model_copy(update={"name": name})
        _change(study_id, replaced, pack_validation(kept))
    return kept


def remove_validation(study_id: str, validation_id: str) -> None:
    with locked(study_id):
        _change(study_id, {validation_id}, {})


def _change(study_id: str, gone: set[str], added: dict[str, bytes]) -> None:
    """No listed file is ever overwritten, so a change that is cut short leaves the study as it was."""
    path, prefixes = folder(study_id), tuple(f"{VALIDATIONS}/{each}-" for each in gone)
    manifest(study_id)
    update(study_id, lambda _: {})  # the record then states the format that these files are of
    document = verified((path / MANIFEST).read_bytes(), MANIFEST)
    files = {name: sha for name, sha in document["files"].items() if not name.startswith(prefixes)}
    make_folder(path / VALIDATIONS)
    for name, data in added.items():
        make_folder((path / name).parent)
        write(path / name, data)
        files[name] = digest(data)
    write(path / MANIFEST, encoded(document | {"files": files}))
    listed = {(path / name).parent for name in files}
    for unlisted in set((path / VALIDATIONS).iterdir()) - listed:
        remove(unlisted)
