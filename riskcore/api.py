"""The Python interface: run a study, keep it, and open it again."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from riskcore import store
from riskcore.cohort import Cohort, ReadOptions, Source, read_cohort
from riskcore.explanation.document import equation_document
from riskcore.patient.predict import predict
from riskcore.prepare.prepared import prepare
from riskcore.spec import FollowUp, Spec, one_or_several
from riskcore.study import StudyData
from riskcore.tasks import Runner
from riskcore.validation.evaluation import Evaluation, evaluate_risks, read_with_risks
from riskcore.validation.external import validate
from riskcore.validation.matching import Matching

if TYPE_CHECKING:
    from riskcore.refit import Refitted


class Study(StudyData):
    """A finished study, from `run_study` or `open_study`.

    Its public attributes are `spec`, `notices`, `performance`, `candidates` and `hero`.
    """

    def predict(self, source: Source, options: ReadOptions | None = None) -> pd.DataFrame:
        """Each patient's id, `risk` (or `risk_<horizon>`) and `notices`.

        The result has the index of a DataFrame, or of a Cohort's table.
        """
        table = predict(self, source, options).table
        if isinstance(source, Cohort):
            return table.set_axis(source.table.index) if len(table) == len(source.table) else table
        if isinstance(source, pd.DataFrame):
            return table.set_axis(source.index[table.index - 1])
        return table.reset_index(drop=True)

    def validate(
        self,
        source: Source,
        options: ReadOptions | None = None,
        *,
        columns: dict[str, str] | None = None,
        event: str | None = None,
        censored: str | Sequence[str] = (),
    ) -> Evaluation:
        """The risk model on another cohort. The keywords give that file's own names and outcome values."""
        matching = Matching(columns=columns or {}, event=event, censored=one_or_several(censored))
        return validate(self, source, matching, options)

    def equation(self) -> dict[str, Any]:
        """The risk model's equation, as `riskcore equation --json` gives it. An ensemble is refused."""
        return equation_document(self)

    def refit(self, name: str) -> "Refitted":
        """A candidate, such as "rf/cost60", fitted again on the training patients."""
        from riskcore.refit import refit_candidate

        return refit_candidate(self, name)


def _public(data: StudyData) -> Study:
    return Study(**{field.name: getattr(data, field.name) for field in fields(data)})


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
    return _public(fit_study(prepare(cohort, spec), Runner(jobs, scheduler)))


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


def save_study(study: StudyData, name: str | None = None) -> str:
    """Keep a study where the dashboard and the commands find it, and return its id."""
    return store.create(store.Record(name=name or study.summary.cohort), study)


def open_study(reference: str | Path) -> Study:
    """A study by its id, or by the path of an exported one."""
    return _public(store.locate(reference)[0])
