"""Windows and macOS, by their behaviour: neither is run here."""

import os
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from riskcore import RiskcoreError, run_study, store
from riskcore.actions.jobs import worker
from riskcore.actions.jobs.workspace import save_request
from riskcore.analysis.release import release
from riskcore.base.tasks import Runner
from riskcore.models.risk import ensemble
from riskcore.output.reports.study import study_report
from riskcore.store import files, processes, trash
from tests.actions.jobs.runs import SPEC, assert_same, cohort, until
from tests.cohorts import time_table


@pytest.fixture
def held_open(monkeypatch):
    """As on Windows: the status is never to be replaced, and anything else only at the third try."""
    replace, tries = os.replace, []

    def refusing(source, target):
        tries.append(target)
        if str(target).endswith("status.json") or tries.count(target) % 3:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    monkeypatch.setattr(os, "replace", refusing)
    return tries


def test_readers_on_windows_end_no_run_and_lose_no_change(unbroken, held_open):
    study_id = store.create(store.Record(name="Tiny"))
    save_request(study_id, cohort(), SPEC)
    worker.fit(study_id, Runner(jobs=1))
    store.rename(study_id, "Renamed")
    assert_same(store.load(study_id), unbroken)
    assert store.record(study_id).name == "Renamed"
    assert {"status.json", "study.json", study_id} <= {os.path.basename(each) for each in held_open}
    trash.discard(study_id)
    assert store.ids() == []


def test_a_worker_on_windows_gets_a_console_and_a_group_of_its_own(monkeypatch):
    asked = {}
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **options: asked.update(options) or SimpleNamespace(wait=int)
    )
    processes.start_detached(["worker"])
    assert asked["creationflags"] == 0x08000200


def test_a_pool_process_ends_with_its_run_though_its_parent_id_never_changes():
    run = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
    code = f"import os, time, riskcore.base.tasks as t; os.getppid = lambda: {run.pid}"
    code += f"; t._end_with_parent({run.pid})"
    with subprocess.Popen(
        [sys.executable, "-c", f"{code}; print(flush=True); time.sleep(300)"], stdout=-1
    ) as pool:
        pool.stdout.readline()
        assert psutil.Process(pool.pid).status() != psutil.STATUS_ZOMBIE
        run.kill()
        run.wait()
        until(lambda: pool.poll() == 1)


@pytest.mark.parametrize("over_time", [False, True])
def test_a_mac_without_openmp_gets_the_equation_and_the_remedy(monkeypatch, over_time):
    def no_openmp(name):
        raise ValueError("XGBoost Library (libxgboost.dylib) could not be loaded.")

    monkeypatch.setattr(ensemble, "import_module", no_openmp)
    timed = {
        "outcome": "status",
        "event": "relapse",
        "follow_up": {"time": "years", "censored": "censored", "horizons": [5]},
    }
    table, spec = (time_table(300), timed) if over_time else (cohort(), SPEC)
    with pytest.raises(RiskcoreError, match="brew install libomp"):
        run_study(table, spec, model="ensemble", jobs=1)
    study = run_study(table, spec, model="auto", jobs=1)
    assert study.model.kind.name == "equation"
    assert study.candidates.empty == over_time
    assert "brew install libomp" in study_report(release(study), store.Record(name="On a Mac"))
