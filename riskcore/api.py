"""The Python interface: run a study, keep it, and open it again."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from riskcore import store
from riskcore.cohort import Cohort, Source, read_cohort
from riskcore.prepare.prepared import prepare
from riskcore.spec import FollowUp, Spec
from riskcore.study import Study
from riskcore.tasks import Runner
from riskcore.validation.evaluation import Evaluation, evaluate_risks, read_with_risks


def run_study(
    cohort: Cohort | Source,
    spec: Spec | Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Study:
    """Fit a study in memory. `settings` are fields of `Spec`, and overrule those of `spec`."""
    from riskcore.run import fit_study

    spec = Spec(**dict(spec or {}) | settings)
    cohort = cohort if isinstance(cohort, Cohort) else read_cohort(cohort)
    return fit_study(prepare(cohort, spec), Runner(jobs, scheduler))


def evaluate(
    source: Cohort | Source,
    *,
    outcome: str,
    risk: str | Sequence[str],
    event: str | None = None,
    follow_up: FollowUp | dict[str, Any] | None = None,
    id: str | None = None,
) -> Evaluation:
    """Judge risks from anybody's model. With `follow_up`, `risk` names a column for each horizon."""
    risks = [risk] if isinstance(risk, str) else list(risk)
    follow_up = FollowUp(**follow_up) if isinstance(follow_up, dict) else follow_up
    spec = Spec(outcome=outcome, event=event, follow_up=follow_up, id=id)
    return evaluate_risks(
        source if isinstance(source, Cohort) else read_with_risks(source, risks), spec, risks
    )


def save_study(study: Study, name: str | None = None) -> str:
    """Keep a study where the dashboard and the commands find it, and return its id."""
    return store.create(store.Record(name=name or study.summary.cohort), study)


def open_study(reference: str | Path) -> Study:
    """A study by its id, or by the path of an exported one."""
    return store.locate(reference)[0]
