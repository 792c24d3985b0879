"""The Python interface: run a study, keep it, and open it again."""

from pathlib import Path
from typing import Any

from riskcore import store
from riskcore.cohort import Cohort, Source, read_cohort
from riskcore.spec import Spec
from riskcore.studies.prepare import prepare
from riskcore.studies.study import Study
from riskcore.tasks import Runner


def run_study(
    cohort: Cohort | Source,
    spec: Spec | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Study:
    """Fit a study in memory. `settings` are fields of `Spec`, and overrule those of `spec`."""
    from riskcore.studies.run import fit_study

    spec = Spec(**(spec.model_dump() if spec else {}) | settings)
    cohort = cohort if isinstance(cohort, Cohort) else read_cohort(cohort)
    return fit_study(prepare(cohort, spec), Runner(jobs, scheduler))


def save_study(study: Study, name: str | None = None) -> str:
    """Keep a study where the dashboard and the commands find it, and return its id."""
    return store.create(store.Record(name=name or study.summary.cohort), study)


def open_study(reference: str | Path) -> Study:
    """A study by its id, or by the path of an exported one."""
    return store.locate(reference)[0]
