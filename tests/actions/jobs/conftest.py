import pytest

from riskcore import run_study, store
from riskcore.actions import jobs
from tests.actions.jobs.runs import SPEC, cohort


@pytest.fixture(scope="session")
def unbroken():
    return run_study(cohort(), SPEC, jobs=1)


@pytest.fixture(autouse=True)
def _workers_end_with_the_test(home, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # no pool, unless a test asks for one
    yield
    for study_id in store.ids():
        jobs.delete(study_id)
