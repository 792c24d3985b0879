import subprocess
import sys

import pytest

from riskcore import RiskcoreError, store
from riskcore.actions import jobs
from riskcore.store import trash
from tests.actions.jobs.runs import until
from tests.store.disk import files_under, room_for


@pytest.fixture
def saved(yes_no_study):
    study_id = store.create(store.Record(name="Skin", owner="owner"), yes_no_study)
    store.share(study_id)
    return study_id


def test_only_the_owner_undoes_a_deletion_and_gets_everything_back(saved, home):
    before = files_under(home)
    with room_for(0):
        deleted = jobs.discard(saved)
    assert store.ids() == []
    with pytest.raises(store.UnknownStudy):
        store.record(saved)
    for stranger in ("colleague", None):
        trash.erase(deleted, stranger)
        with pytest.raises(RiskcoreError, match="Only its owner"):
            trash.restore(deleted, stranger)
    trash.restore(deleted, "owner")
    assert files_under(home) == before
    assert trash.sweep() == []
    with pytest.raises(RiskcoreError, match="brought back meanwhile"):
        trash.erase(deleted, "owner")


def test_erasing_now_leaves_nothing_to_undo(saved, home):
    deleted = jobs.discard(saved)
    trash.erase(deleted, "owner")
    assert files_under(home) == {}
    with pytest.raises(RiskcoreError, match="cannot be brought back"):
        trash.restore(deleted, "owner")


def test_the_data_leave_the_disk_though_whoever_deleted_them_was_killed(saved, home):
    script = f"""
import os, signal
from riskcore.store import trash
trash.UNDO_MINUTES = 2 / 60
assert trash.discard("{saved}").path.exists()
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode < 0
    until(lambda: not any(store.root().iterdir()))
    assert files_under(home) == {}


def test_after_a_restart_of_the_machine_an_overdue_study_is_erased_and_not_restored(saved, home):
    overdue = trash.Deleted(saved, due=1)
    store.folder(saved).rename(overdue.path)
    with pytest.raises(RiskcoreError, match="cannot be brought back"):
        trash.restore(overdue, "owner")
    assert trash.sweep() == []
    assert files_under(home) == {}
