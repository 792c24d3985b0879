"""A cohort and a spec become a study."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd
import xgboost

from riskcore.candidates.contest import Contest, OnCandidate, contest_seconds, run_contest
from riskcore.cohort import as_text
from riskcore.evidence import aggregates as tables
from riskcore.evidence import held_out
from riskcore.fitting import risk_model
from riskcore.prepare.outcomes import horizons_of, outcome_counts
from riskcore.prepare.prepared import Prepared
from riskcore.prepare.splits import VALIDATION
from riskcore.study import Patients, StudyData, Summary
from riskcore.tasks import Runner

_LIBRARIES = ("riskcore", "numpy", "pandas", "scipy", "scikit-learn", "imbalanced-learn", "numba")


def expected_seconds(prepared: Prepared) -> float:
    """Rough CPU seconds for the whole run."""
    contest = 0 if prepared.spec.follow_up else contest_seconds(prepared)
    return contest + risk_model.expected_seconds(prepared) + held_out.expected_seconds(prepared)


def fit_study(prepared: Prepared, runner: Runner, on_candidate: OnCandidate | None = None) -> StudyData:
    started, spec, horizons = time.monotonic(), prepared.spec, horizons_of(prepared.spec)
    runner.expected_seconds = expected_seconds(prepared)
    contest = Contest() if spec.follow_up else run_contest(prepared, runner, on_candidate)
    risk = risk_model.fit_risk_model(prepared, runner)
    runner.report("Summing up")
    outcomes, table = prepared.outcomes, prepared.cohort.table
    # Names, contact details and free text are not kept, unless the spec needs them.
    needed = {spec.id, spec.centre, spec.outcome, *(s for c in prepared.whole.columns for s in c.sources)}
    needed |= {spec.follow_up.time, spec.follow_up.entry, spec.follow_up.weight} if spec.follow_up else set()
    needed |= {condition.column for rule in spec.exclusions for condition in rule.conditions}
    columns = tuple(
        c for c in prepared.whole.columns if c.kind not in ("identifier", "text") or c.name in needed
    )
    patients = Patients(
        cohort=prepared.whole.table[[column.name for column in columns]],
        rows=pd.DataFrame(
            {"fold": prepared.fold, "patient": prepared.patient, **vars(outcomes)}, index=table.index
        ),
        scores=tables.score_table(table.index, prepared.fold, risk.scores | contest.scores, horizons),
        tables=contest.points,
    )
    aggregates = risk.tables | contest.tables | tables.risk_tables(patients, list(risk.scores), horizons)
    aggregates["table_one"] = tables.table_one(table, prepared.predictors, as_text(table[spec.outcome]))
    if spec.follow_up:
        aggregates["incidence"] = tables.incidence_table(outcomes, spec.follow_up.horizons)
    summary = _summary(prepared).model_copy(update=contest.summary)
    study = StudyData(
        spec, summary, (*prepared.notices, *contest.notices), columns, risk.model, aggregates, patients
    )
    study = replace(study, tables=aggregates | held_out.study_evidence(study, runner))
    return replace(study, summary=summary.model_copy(update={"seconds": time.monotonic() - started}))


def _summary(prepared: Prepared) -> Summary:
    spec, event, held = prepared.spec, prepared.outcomes.event, prepared.fold == VALIDATION
    return Summary(
        cohort=prepared.cohort.name,
        synthetic=prepared.cohort.synthetic,
        patients=len(event),
        people=int(prepared.patient.max()) + 1,
        events=int(event.sum()),
        outcome_values=outcome_counts(prepared.cohort, spec.outcome).to_dict(),
        centres=prepared.cohort.table[spec.centre].nunique() if spec.centre else None,
        held_out="validation" if held.any() else "cv",
        held_out_patients=int(held.sum()) or len(event),
        held_out_events=int((event[held] if held.any() else event).sum()),
        held_out_words=prepared.held_out_words,
        flow=prepared.flow,
        finished=datetime.now(UTC),
        seconds=0.0,
        versions={name: version(name) for name in _LIBRARIES} | {"xgboost": xgboost.__version__},
    )
