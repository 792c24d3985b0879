"""The evidence for risks that were made elsewhere: by anybody's model, or by ours for another cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from riskcore.cohort import Cohort, Override, ReadOptions, Source, as_text, read_cohort
from riskcore.cohort.rereading import corrected
from riskcore.cohort.visits.repeats import SIGNS, numbered
from riskcore.errors import RiskcoreError
from riskcore.evidence import curves
from riskcore.evidence import figures as evidence
from riskcore.evidence.figures import Tables
from riskcore.evidence.held_out import centres_of
from riskcore.formats import count
from riskcore.metrics.figures import HEADLINES
from riskcore.metrics.intervals import patient_numbers
from riskcore.metrics.sample_size import EVENTS_TO_CHECK
from riskcore.notices import Notice
from riskcore.prepare.outcomes import (
    Outcomes,
    check_horizons,
    read_outcomes,
    rows_named,
    settle_outcome,
)
from riskcore.prepare.patients import disagreeing, repeats_in
from riskcore.prepare.predictors import likely_id
from riskcore.prepare.prepared import eligible
from riskcore.risk.model import roots
from riskcore.spec import Spec
from riskcore.study import Table, plain


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Public are `patients`, `events`, `notices`, `performance` and `intervals`."""

    patients: int
    events: int
    notices: tuple[Notice, ...] = field(repr=False)
    horizons: tuple[float | None, ...]
    tables: Tables = field(repr=False)

    @property
    def rows(self) -> int:
        """More than the `patients` where a patient has several. The `events` are counted among these."""
        return int(self.tables[Table.COUNTS]["patients"].iloc[0])

    @property
    def performance(self) -> list[dict[str, float | None]]:
        """As `StudyData.performance`, with the calibration `intercept` too."""
        names = (*HEADLINES, "intercept")
        found = {horizon: evidence.estimates(self.tables, horizon) for horizon in self.horizons}
        return [
            {"horizon": horizon} | {name: plain(figures[name].value) for name in names if name in figures}
            for horizon, figures in found.items()
        ]

    @property
    def intervals(self) -> pd.DataFrame:
        """Each `figure` at each `horizon`: its `value`, 95% interval `low` to `high`, and the `method`."""
        table = self.tables[Table.INTERVALS]
        columns = ["horizon", "figure", "value", "low", "high", "method"]
        return table.loc[table["model"] == "risk", columns].reset_index(drop=True)


def patients_of(cohort: Cohort, spec: Spec) -> np.ndarray:
    """Rows of one patient share a number."""
    if cohort.patient is not None:
        return numbered(cohort.patient[cohort.table.index])
    return patient_numbers(as_text(cohort.table[spec.id]) if spec.id else None, len(cohort.table))


def tables_for(
    cohort: Cohort, spec: Spec, outcomes: Outcomes, risks: Mapping[str, np.ndarray], seed: int = 0
) -> Tables:
    """`risks` are each model's patients by horizons, with the one to judge named "risk"."""
    horizons, patient = spec.horizons, patients_of(cohort, spec)
    centre = centres_of(cohort.table[spec.centre], cohort.column(spec.centre)) if spec.centre else None
    parts, replicates = [], evidence.replicates_for(len(patient), len(horizons))
    for i, horizon in enumerate(horizons):
        scored = evidence.scored_at(outcomes, risks["risk"][:, i], patient, horizon)
        others = {name: risks[name][:, i] for name in evidence.COMPARED if name in risks}
        parts.append(evidence.evidence_at(scored, horizon, others, centre, seed, replicates))
        cutoffs = curves.cutoffs(scored).assign(horizon=np.nan if horizon is None else horizon)
        parts.append({Table.CUTOFFS: cutoffs})
    tables = evidence.stacked(parts)
    # Where a recipe made one row of each patient's, it had no rule for an outcome that the study had once.
    columns = {column.name: column for column in cohort.columns}
    targets = {root for name in (spec.outcome, spec.time) if name for root in roots(name, columns)}
    differ = (n.facts["number"] for n in cohort.notices if n.code == "visits_differ" and n.column in targets)
    if number := max((disagreeing(outcomes, patient), *differ)):
        tables[Table.COUNTS] = tables[Table.COUNTS].assign(disagreeing=number)
    if patient.max() + 1 < len(patient):
        tables[Table.COUNTS] = tables[Table.COUNTS].assign(people=patient.max() + 1)
    return tables


def cautions(cohort: Cohort, spec: Spec, tables: Tables) -> list[Notice]:
    found, events = [], int(tables[Table.COUNTS]["events"].min())
    if events < EVENTS_TO_CHECK:
        horizons = len(tables[Table.COUNTS])
        found.append(Notice.of("few_events", events=events, horizons=horizons, needed=EVENTS_TO_CHECK))
    if (patients := patients_of(cohort, spec).max() + 1) < len(cohort.table):
        by_id = spec.id is not None and cohort.table[spec.id].nunique() == patients
        entry = "repeated_patients.judged" if by_id else "repeated_patients.found"
        found.append(Notice.of(entry, spec.id if by_id else None, rows=len(cohort.table), patients=patients))
    if "disagreeing" in tables[Table.COUNTS]:
        number = tables[Table.COUNTS]["disagreeing"].iloc[0]
        found.append(Notice.of("outcome_disagrees", spec.outcome, number=number))
    if (tables[Table.INTERVALS].query("model == 'risk' and figure == 'auc'")["high"] < 0.5).any():
        found.append(Notice.of("reversed", spec.outcome, event=spec.event))
    return found


def read_with_risks(source: Source, risks: Sequence[str], options: ReadOptions | None = None) -> Cohort:
    """Risks are numbers, even where they take so few values that they would be read as categories."""
    options = options or ReadOptions()
    numeric = {
        name: (options.columns.get(name) or Override()).model_copy(update={"kind": "numeric"})
        for name in risks
    }
    return read_cohort(source, options.model_copy(update={"columns": options.columns | numeric}))


def evaluate_risks(cohort: Cohort, spec: Spec, risks: Sequence[str]) -> Evaluation:
    """`risks` names a column for each horizon, earliest first. Rows without a risk are left out."""
    mistyped = (name for name in risks if cohort.column(name).kind != "numeric")
    cohort = corrected(cohort, dict.fromkeys(mistyped, Override(kind="numeric")))
    spec = spec.model_copy(update={"id": spec.id or likely_id(cohort)})
    horizons, times = spec.horizons, (spec.time, spec.entry, spec.weight)
    used = {cohort.column(name).name for name in (spec.outcome, spec.id, spec.centre, *times, *risks) if name}
    notices = [
        notice
        for notice in cohort.notices
        if notice.column in (None, *used) and notice.code not in ("identifier", *SIGNS)
    ]
    repeats = repeats_in(cohort, spec)
    cohort, notices = replace(cohort, patient=repeats.patient), [*notices, *repeats.notices]
    risks = _one_a_horizon(risks, len(horizons), notices)
    if spec.outcome in risks:
        raise RiskcoreError(f'"{spec.outcome}" cannot be both the outcome and the risk. Choose another.')
    for name in risks:
        _check_risks(cohort, name)
    if (cohort.table[risks[-1]] < cohort.table[risks[0]]).mean() > 0.5:
        raise RiskcoreError(
            f'"{risks[-1]}" is mostly below "{risks[0]}", but a risk grows with time. Give the risk columns '
            "in the order of their horizons, earliest first."
        )
    cohort, _, left_out = eligible(_with_risks(cohort, risks, notices), spec)
    spec = settle_outcome(cohort, spec)
    outcomes = read_outcomes(cohort, spec)
    if spec.follow_up:
        check_horizons(outcomes, spec.follow_up.horizons)
    tables = tables_for(cohort, spec, outcomes, {"risk": cohort.table[risks].to_numpy(float)}, spec.seed)
    notices += [*left_out, *cautions(cohort, spec, tables)]
    patients = int(patients_of(cohort, spec).max()) + 1
    return Evaluation(patients, int(outcomes.event.sum()), tuple(notices), horizons, tables)


def _one_a_horizon(risks: Sequence[str], horizons: int, notices: list[Notice]) -> list[str]:
    if len(risks) == horizons:
        return list(risks)
    if len(risks) != 1:
        raise RiskcoreError(
            f"There are {count(len(risks), 'risk column')} for {count(horizons, 'horizon')}. Give one for"
            " each, earliest first."
        )
    notices.append(Notice.of("one_risk_column", risks[0], horizons=horizons))
    return list(risks) * horizons


def _check_risks(cohort: Cohort, name: str) -> None:
    column, values = cohort.column(name), cohort.table[name]
    if column.question:
        raise RiskcoreError(f'The decimal mark of "{name}" is in doubt. Write its risks as 0.125.')
    if column.kind != "numeric" or values.isna().all():
        raise RiskcoreError(f'The risk column "{name}" holds no numbers. Choose one with risks from 0 to 1.')
    outside = (values < 0) | (values > 1)
    if not outside.any() and column.unit != "%":
        return
    if values.min() >= 0 and values.max() <= 100 and (column.unit == "%" or outside.mean() > 0.2):
        remedy = "They look like percentages: if so, divide them by 100."
    elif outside.mean() > 0.2:
        remedy = "They look like scores or log-odds: turn them into risks first."
    else:
        remedy = "Correct them, or empty those cells if they stand for an unknown risk."
    fault = f"is outside that in {rows_named(outside)}" if outside.any() else "is marked with %"
    raise RiskcoreError(
        f'A risk lies between 0 and 1, but "{name}" {fault}. Its values run from {values.min():g} to'
        f" {values.max():g}. {remedy}"
    )


def _with_risks(cohort: Cohort, risks: list[str], notices: list[Notice]) -> Cohort:
    gaps = cohort.table[risks].isna().any(axis=1)
    if gaps.any():
        notices.append(Notice.of("no_risk", rows=gaps.index[gaps], number=gaps.sum()))
    return replace(cohort, table=cohort.table[~gaps])
