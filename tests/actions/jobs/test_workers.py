"""Where the tasks run makes no difference to the result."""

import socket

import pytest
from distributed import LocalCluster

from riskcore import RiskcoreError, run_study
from riskcore.base import tasks
from tests.actions.jobs.runs import SPEC, assert_same, cohort


def cluster_of(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def test_two_jobs_give_what_one_does(unbroken):
    assert_same(run_study(cohort(), SPEC, jobs=2), unbroken)


def test_a_dask_cluster_gives_what_this_machine_does(unbroken):
    with cluster_of(2) as cluster:
        study = run_study(cohort(), SPEC, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 10
    assert_same(study, unbroken)


def test_a_cluster_without_workers_is_named(monkeypatch):
    monkeypatch.setattr(tasks, "_WAIT_FOR_WORKERS", 0.1)
    with cluster_of(0) as cluster, pytest.raises(RiskcoreError, match="has no workers"):
        run_study(cohort(), SPEC, scheduler=cluster.scheduler_address)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(tasks, "_WAIT_FOR_SCHEDULER", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(RiskcoreError, match="No Dask scheduler answers"):
            run_study(cohort(), SPEC, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
