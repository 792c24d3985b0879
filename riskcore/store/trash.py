"""A deleted study waits a few minutes under another name, so that its owner can undo the deletion."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from riskcore.base.errors import RiskcoreError
from riskcore.store import folders
from riskcore.store.files import move, remove, writing
from riskcore.store.processes import start_detached
from riskcore.store.records import Record

UNDO_MINUTES = 5


@dataclass(frozen=True)
class Deleted:
    """All that is known of it is in its folder's name, so a study can be deleted on a full disk."""

    id: str
    #: When it is erased, in seconds from 1970.
    due: int

    @property
    def path(self) -> Path:
        return folders.root() / f".deleted-{self.id}-{self.due}"

    @property
    def erased_at(self) -> datetime:
        return datetime.fromtimestamp(self.due, UTC)

    @property
    def record(self) -> Record | None:
        """None where it is damaged."""
        with suppress(RiskcoreError):
            return folders.record_in(self.path, self.id)
        return None

    def belongs_to(self, owner: str | None) -> bool:
        record = self.record
        return owner == (record.owner if record else None)


def discard(study_id: str) -> Deleted:
    """To pages, links and commands the study is gone at once. Stop its worker first."""
    deleted = Deleted(study_id, int(time.time() + 60 * UNDO_MINUTES))
    with folders.locked(study_id), writing(deleted.path):
        move(folders.folder(study_id), deleted.path)
    sweep()
    return deleted


def sweep() -> list[Deleted]:
    """Erase the studies that are due, and return the others. Each has a process waiting to erase it."""
    folders.clear_leftovers()
    waiting = []
    for path in folders.root().glob(".deleted-*-*"):
        _, study_id, due = path.name.split("-")
        deleted = Deleted(study_id, int(due))
        if deleted.due <= time.time():
            _erase(deleted)
        else:
            _start_eraser(deleted.path, folders.leaving(study_id), deleted.due)
            waiting.append(deleted)
    return waiting


@cache
def _start_eraser(path: Path, leaving: Path, due: int) -> None:
    """Once in each process that sees the study, since an earlier eraser may have ended with the machine."""
    script = Path(__file__).with_name("eraser.py")
    start_detached([sys.executable, "-I", str(script), str(path), str(leaving), str(due)])


def restore(deleted: Deleted, owner: str | None) -> None:
    """Undo: the study is back under its id, with its cut-offs and share links."""
    with writing(deleted.path), suppress(FileNotFoundError):
        if time.time() < deleted.due and deleted.belongs_to(owner):
            move(deleted.path, folders.root() / deleted.id)
            _start_eraser.cache_clear()  # deleted again within the second, it would have the same name
    if not folders.exists(deleted.id):
        raise RiskcoreError(
            f"This study cannot be brought back. Only its owner can undo a deletion, for {UNDO_MINUTES}"
            " minutes or until it is erased. If it was exported, import that file."
        )


def erase(deleted: Deleted, owner: str | None) -> None:
    """Without waiting for its time."""
    if folders.exists(deleted.id):
        raise RiskcoreError("This study has been brought back meanwhile. To erase it, delete it again.")
    if deleted.belongs_to(owner):
        _erase(deleted)


def _erase(deleted: Deleted) -> None:
    with writing(deleted.path), suppress(FileNotFoundError):
        remove(move(deleted.path, folders.leaving(deleted.id)))
