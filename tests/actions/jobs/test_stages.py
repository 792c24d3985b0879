"""The risk model comes first, and the candidates are added to the saved study."""

import os
from importlib.metadata import version

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from riskcore import RiskcoreError, open_study, store
from riskcore.actions import jobs
from riskcore.actions.jobs import control, launch, worker
from riskcore.actions.jobs.workspace import (
    SavedResults,
    Status,
    has_request,
    live_worker,
    save_request,
    save_state,
    work,
)
from riskcore.analysis.release import release
from riskcore.analysis.validation.comparison import TABLES, rivals_at
from riskcore.base.tasks import Runner
from riskcore.output.reports.study import study_report
from tests.actions.jobs.runs import SPEC, assert_same, cohort, started, until
from tests.cohorts import yes_no_table
from tests.later import predict
from tests.ui.conftest import faults_fail, visit  # noqa: F401
from tests.ui.users import words_on


@pytest.fixture
def early():
    study_id = store.create(store.Record(name="Early"))
    save_request(study_id, cohort(), SPEC)
    worker.fit_risk_model(study_id, Runner(jobs=1))
    return study_id


def test_a_stop_between_the_two_loses_nothing_and_no_risk_changes(early, unbroken):
    first, new = store.load(early), yes_no_table(20, seed=5)
    assert (jobs.status(early).state, jobs.candidates_status(early).state) == ("finished", "interrupted")
    assert first.candidates.empty
    assert not has_request(early)
    assert "candidate classifiers had not all been fitted" in study_report(
        release(first), store.record(early)
    )
    store.share(early, "meanwhile")

    def stop(progress):
        if progress.fraction > 0.3:
            raise RiskcoreError("Stopped.")

    with pytest.raises(RiskcoreError):
        worker.fit(early, Runner(jobs=1), stop)
    assert jobs.candidates_status(early).state == "failed"
    assert store.load(early).performance == first.performance

    worker.fit(early, Runner(jobs=1))
    whole = store.load(early)
    assert jobs.candidates_status(early).state == "finished"
    assert_same(whole, unbroken)
    assert_frame_equal(predict(whole, new).table, predict(first, new).table, check_exact=True)
    assert len(store.record(early).shares) == 1


def test_a_rival_that_is_changed_while_the_candidates_arrive_stays_changed(early):
    study = open_study(early)
    study.compare(study, keep=True)

    def remove(_):
        for name in rivals_at(store.tables(early, TABLES), None)["rival"]:
            store.keep_comparison(early, {}, without=[name])

    worker.fit(early, Runner(jobs=1), remove)
    assert rivals_at(store.tables(early, TABLES), None).empty
    assert rivals_at(store.load(early).tables, None).empty


def test_tasks_that_a_run_of_format_1_finished_are_done_again():
    study_id = store.create(store.Record(name="Interrupted"))
    (left := work(study_id) / "results" / version("riskcore")).mkdir(parents=True)
    np.savez(left / "encode%2Feveryone.npz", mean=np.zeros(3))
    assert not SavedResults(study_id)


def test_every_page_opens_before_the_candidates_and_compare_is_live(early, unbroken, visit):  # noqa: F811
    stopped = words_on(visit("compare", study=early))
    assert "Go on with them" in stopped
    assert "What was fitted is kept" in stopped
    for page in ("studies", "cohort", "predictors", "model", "evidence", "cut_off", "patient", "share"):
        assert not visit(page, study=early).error

    control.claim(early, os.getpid())
    rows = tuple(unbroken.candidates.head(4).to_dict("records"))
    save_state(early, Status(state="running", fraction=0.4, seconds_left=120, early=rows))
    for exhibit in ("trade-off", "radars"):
        app = visit("compare", study=early, exhibit=exhibit)
        assert "40% done, with about 2 minutes left" in words_on(app)
        assert "Candidates so far: 2" in words_on(app)
        assert app.get("plotly_chart")
    (store.folder(early) / "work" / "worker.json").unlink()


def test_a_waiting_worker_takes_the_next_study_and_only_the_dashboard_keeps_one(monkeypatch):
    jobs.keep_warm()
    assert not launch._spare
    monkeypatch.setenv(launch.KEEP_WARM, "1")
    jobs.keep_warm()
    jobs.keep_warm()
    ((process, _),) = launch._spare
    study_id = started()
    assert live_worker(study_id).pid == process.pid
    assert not launch._spare
    until(lambda: jobs.status(study_id).state == "running")
