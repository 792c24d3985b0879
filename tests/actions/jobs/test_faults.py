"""Each fault is caused for real, in a real worker."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from riskcore import RiskcoreError, store
from riskcore.actions import jobs
from riskcore.actions.jobs import worker
from riskcore.actions.jobs.workspace import SavedResults, live_worker, save_request
from riskcore.base import tasks
from riskcore.store import trash
from tests.actions.jobs.runs import SPEC, assert_same, caught_midway, cohort, settled, started, until
from tests.store.disk import files_under


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_not_half_written(study_id):
    assert sorted(path.name for path in store.folder(study_id).iterdir()) == ["record.json", "work"]
    with pytest.raises(RiskcoreError, match="has not finished"):
        store.load(study_id)


@pytest.fixture
def resumes(unbroken, monkeypatch):
    """Finish a stopped study in this process, where it can be seen which tasks are run."""

    def check(study_id):
        assert_not_half_written(study_id)
        kept, run, execute = set(SavedResults(study_id)), [], tasks._execute
        readable = {key for key in kept if key in SavedResults(study_id)}
        monkeypatch.setattr(tasks, "_execute", lambda task: run.append(task.key) or execute(task))
        worker.fit(study_id, tasks.Runner(jobs=1))
        assert len(readable) >= 2
        assert readable.isdisjoint(run)
        assert_same(store.load(study_id), unbroken)
        return run

    return check


def test_a_killed_worker_shows_as_interrupted_and_resumes(unbroken, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    study_id = started()
    process = caught_midway(study_id)
    pool, kept = process.children(recursive=True), len(SavedResults(study_id))
    process.kill()
    assert settled(study_id).state == "interrupted"
    assert len(SavedResults(study_id)) == kept
    assert_not_half_written(study_id)
    until(lambda: all(map(has_ended, pool)))

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    jobs.resume(study_id)
    assert settled(study_id).state == "finished"
    until(lambda: live_worker(study_id) is None)
    assert_same(store.load(study_id), unbroken)
    assert not (store.folder(study_id) / "work").exists()


def test_cancel_keeps_finished_tasks_and_a_spoiled_one_is_done_again(resumes):
    study_id = started()
    process = caught_midway(study_id)
    jobs.cancel(study_id)
    assert has_ended(process)
    assert jobs.status(study_id).state == "cancelled"
    results = SavedResults(study_id)
    spoiled = next(iter(results))
    results._path(spoiled).write_bytes(results._path(spoiled).read_bytes()[:50])
    assert spoiled in resumes(study_id)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_full_disk_is_named_and_the_study_resumes(resumes):
    study_id = started()
    process = caught_midway(study_id)
    process.rlimit(psutil.RLIMIT_FSIZE, (1000, 1000))
    process.resume()
    status = settled(study_id)
    assert status.state == "failed"
    assert "disk is full" in status.message
    assert live_worker(study_id) is None  # so a resume need not wait for the process to end
    resumes(study_id)


def test_a_study_outlives_its_killed_server(unbroken):
    study_id = store.create(store.Record(name="Tiny"))
    save_request(study_id, cohort(), SPEC)
    serve = f"from riskcore.actions import jobs; jobs.resume('{study_id}'); import os; os.killpg(0, 9)"
    assert subprocess.run([sys.executable, "-c", serve], start_new_session=True).returncode == -9
    assert settled(study_id).state == "finished"
    assert_same(store.load(study_id), unbroken)


def test_two_people_starting_at_once_queue(unbroken):
    cohort()
    with ThreadPoolExecutor(2) as pool:
        first, second = sorted(pool.map(started, "AB"), key=lambda each: live_worker(each).ticket)
    process = caught_midway(first)
    until(lambda: jobs.status(second).stage == "Waiting for 1 other study")
    assert (jobs.status(first).state, jobs.status(second).state) == ("running", "queued")
    assert len(SavedResults(second)) == 0
    process.resume()
    for study_id in (first, second):
        assert settled(study_id).state == "finished"
        assert_same(store.load(study_id), unbroken)


def test_one_study_started_twice_at_once_runs_once(home):
    study_id = store.create(store.Record(name="Tiny"))
    with ThreadPoolExecutor(2) as pool:
        tries = [pool.submit(jobs.start, study_id, cohort(), SPEC) for _ in range(2)]
    (refusal,) = filter(None, (each.exception() for each in tries))
    assert "already been started" in str(refusal)
    process = live_worker(study_id).process()
    jobs.delete(study_id)
    assert has_ended(process)
    assert files_under(home) == {}


def test_finished_tasks_are_dropped_when_the_request_changes():
    study_id = store.create(store.Record(name="Tiny"))
    save_request(study_id, cohort(), SPEC)
    SavedResults(study_id)["a/task"] = {}
    save_request(study_id, cohort(), SPEC)
    assert list(SavedResults(study_id)) == ["a/task"]
    save_request(study_id, cohort(), SPEC.model_copy(update={"seed": 4}))
    assert list(SavedResults(study_id)) == []


def test_a_draft_is_neither_resumed_nor_cancelled():
    study_id = store.create(store.Record(name="Draft"))
    jobs.cancel(study_id)
    with pytest.raises(RiskcoreError, match="has not been started"):
        jobs.resume(study_id)
    assert jobs.status(study_id).state == "draft"


def test_deleting_stops_a_run_and_undoing_brings_it_back_to_be_resumed(unbroken):
    study_id = started()
    process = caught_midway(study_id)
    deleted = jobs.discard(study_id)
    assert has_ended(process)
    trash.restore(deleted, None)
    assert jobs.status(study_id).state == "interrupted"
    assert len(SavedResults(study_id)) >= 3
    assert_same(worker.fit(study_id, tasks.Runner(1)), unbroken)
