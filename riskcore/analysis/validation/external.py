"""External validation: a study's frozen risk model on another cohort."""

import hashlib
import secrets
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from riskcore.analysis.evidence.figures import scored_at
from riskcore.analysis.evidence.population import (
    compared_columns,
    describe_population,
    differences,
    identifies_patients,
)
from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.analysis.harmonise.follow_up import with_follow_up
from riskcore.analysis.harmonise.outcomes import as_cohort, in_own_values, settle_values, with_repeats
from riskcore.analysis.prepare.censoring import censoring_strata, strata_matter
from riskcore.analysis.prepare.flow import Step, leaving
from riskcore.analysis.prepare.outcomes import Outcomes, check_horizons, endings, read_outcomes
from riskcore.analysis.prepare.prepared import eligible
from riskcore.analysis.prepare.times import time_notices
from riskcore.analysis.study import KeptValidation, Scored, StudyData, Table
from riskcore.analysis.validation.evaluation import Evaluation, cautions, patients_of, tables_for
from riskcore.analysis.validation.known import complete_cases, doubtful_time, require_inputs
from riskcore.analysis.validation.overlap import shared_patients
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, as_text
from riskcore.data.spec import Spec
from riskcore.models.risk.model import RiskModel


@dataclass(frozen=True, eq=False)
class Validation(Evaluation):
    file: HarmonisedFile = field(repr=False)
    #: Every row of the file, and the rows that were judged, with the spec that says how.
    whole: Cohort = field(repr=False)
    cohort: Cohort = field(repr=False)
    spec: Spec = field(repr=False)
    outcomes: Outcomes = field(repr=False)
    flow: tuple[Step, ...] = field(repr=False)
    differences: pd.DataFrame = field(repr=False)
    #: The risk model's, as patients by horizons.
    risks: np.ndarray = field(repr=False)
    #: How many of the file's patients were also in the study, and whether they count in the figures.
    shared: int
    shared_included: bool

    def scored(self, horizon: float | None) -> Scored:
        risk = self.risks[:, self.horizons.index(horizon)]
        return scored_at(self.outcomes, risk, patients_of(self.cohort, self.spec), horizon)

    @property
    def fingerprint(self) -> str:
        """The same for the same risks and outcomes, in whatever order the rows come."""
        rows = np.column_stack([self.risks, self.outcomes.status, self.outcomes.time]).round(8)
        return hashlib.sha256(rows[np.lexsort(rows.T)].tobytes()).hexdigest()[:16]

    def kept_as(self, name: str) -> KeptValidation:
        """All its tables and notices, and nothing about a single patient."""
        return KeptValidation(
            id=secrets.token_hex(4),
            name=name,
            date=datetime.now(UTC),
            cohort=self.cohort.name,
            synthetic=self.cohort.synthetic,
            patients=self.patients,
            events=self.events,
            horizons=self.horizons,
            notices=tuple(notice.without_cells() for notice in self.notices),
            shared_included=self.shared_included,
            fingerprint=self.fingerprint,
            tables=dict(self.tables),
        )


def validate(file: HarmonisedFile) -> Validation:
    """Judge the model on a file that was read with its outcomes."""
    study, mapping, (whole, spec) = file.study, file.mapping, as_cohort(file)
    absences, whole = _absences(file), with_repeats(file, with_follow_up(file, whole, spec))
    cohort, flow, notices = eligible(whole, in_own_values(file, whole, spec))
    notices = [*whole.notices, *absences, *notices]
    values = study.model.values(cohort.table)
    notices += complete_cases(study.model, values)
    shared = _shared(study, cohort, values, mapping.without_shared, notices)
    kept = np.ones(len(values), dtype=bool)
    for rows, code in (
        (
            ~study.model.gives_risk(values),
            "no_inputs" if study.model.estimates_unknowns else "inputs_unknown",
        ),
        (shared & mapping.without_shared, "shared_left_out"),
    ):
        if (rows & kept).any():
            event = endings(cohort, in_own_values(file, cohort, spec))[0]
            step, said_of = leaving(code, rows[kept], None if event is None else event[kept])
            kept &= ~rows
            flow.append(step)
            notices += said_of
    if not kept.any():
        raise RiskcoreError(f"No patient is left to validate on. {flow[-1].reason}. Give another cohort.")
    cohort, values = replace(cohort, table=cohort.table[kept]), values[kept]
    spec = settle_values(study, cohort, spec, mapping)
    spec, outcomes = _followed(study.model, values, spec, read_outcomes(cohort, spec), notices)
    notices += time_notices(cohort, spec, outcomes.event)
    notices += [] if study.has_cohort else doubtful_time(study.spec, outcomes.time)
    at = [study.horizons.index(horizon) for horizon in spec.horizons]
    risks = {name: each[:, at] for name, each in study.model.named_risks(values).items()}
    tables = tables_for(cohort, spec, outcomes, risks)
    compared = differences(study.population, describe_population(cohort.table, compared_columns(study)))
    said = {(each.code, each.column) for each in notices}
    strange = _strange_values(study, cohort, values, compared)
    notices += [
        *(each for each in strange if (each.code, each.column) not in said),
        *cautions(cohort, spec, tables),
    ]
    return Validation(
        patients=int(patients_of(cohort, spec).max()) + 1,
        events=int(outcomes.event.sum()),
        notices=tuple(notices),
        horizons=spec.horizons,
        tables=tables | ({Table.DIFFERENCES: compared} if study.has_cohort else {}),
        file=file,
        whole=whole,
        cohort=cohort,
        spec=spec,
        outcomes=outcomes,
        flow=tuple(flow),
        differences=compared,
        risks=risks["risk"],
        shared=int(shared.sum()),
        shared_included=bool(shared[kept].any()),
    )


def _absences(file: HarmonisedFile) -> list[Notice]:
    lacking, inputs, weight = require_inputs(file), len(file.study.model.inputs), file.study.spec.weight
    found = [Notice.of("absent_weight", weight)] if weight in file.absent else []
    if lacking:
        found.insert(
            0, Notice.of("absent_inputs", lacking[0], names=lacking, number=len(lacking), inputs=inputs)
        )
    return found


def _shared(
    study: StudyData, cohort: Cohort, values: np.ndarray, left_out: bool, notices: list[Notice]
) -> np.ndarray:
    """Who is among those that the model learnt from, which for a recalibrated copy are its original's too."""
    shared, source = np.zeros(len(values), dtype=bool), study
    while True:
        if source.patients is None:
            entry = "overlap_unchecked" if source is study else "overlap_unchecked.original"
            notices.append(Notice.of(entry if source.has_cohort else "overlap_unchecked.published"))
            break
        name, own = source.spec.id, source.patients.table
        own_ids, ids = (as_text(table[name]) if name else None for table in (own, cohort.table))
        own_values, has_ids = source.model.values(own), ids is not None and ids.notna().any()
        shared |= shared_patients(own_values, values, own_ids, ids)
        patient = source.patients.rows["patient"].to_numpy()
        if source is study and not (has_ids or shared.any() or identifies_patients(own_values, patient)):
            notices.append(Notice.of("overlap_unchecked.alike"))
        if source.origin.learnt_here:
            break
        if (original := source.original) is None:
            notices.append(Notice.of("overlap_unchecked.original"))
            break
        source = original
    if shared.any() and not left_out:
        notices.append(Notice.of("shared_patients", shared=shared.sum(), patients=len(shared)))
    return shared


def _followed(
    model: RiskModel, values: np.ndarray, spec: Spec, outcomes: Outcomes, notices: list[Notice]
) -> tuple[Spec, Outcomes]:
    """Only the horizons that this cohort can judge, and censoring weights guarded as a study's are."""
    if spec.follow_up is None:
        return spec, outcomes
    refusals: dict[float, RiskcoreError] = {}
    for horizon in spec.follow_up.horizons:
        try:
            check_horizons(outcomes, [horizon])
        except RiskcoreError as error:
            refusals[horizon] = error
    usable = tuple(horizon for horizon in spec.follow_up.horizons if horizon not in refusals)
    if refusals:
        first = next(iter(refusals.values()))
        if not usable:
            raise RiskcoreError(f"{first} Check that the time is in {spec.follow_up.unit}, as in the study.")
        notices.append(Notice.of("horizon_skipped", horizons=list(refusals), refusal=str(first)))
    stratum, found = censoring_strata(model.encoder.fill(values), outcomes, usable[-1])
    if found.size and strata_matter(outcomes, stratum, usable):
        names = [model.metadata.predictors[j] for j in np.unique(model.encoder.owner[found])]
        notices.append(Notice.of("dependent_censoring.judged", names[0], names=names))
        outcomes = outcomes.stratified(stratum)
    return spec.with_follow_up(horizons=usable), outcomes


def strange_inputs(model: RiskModel, table: pd.DataFrame, values: np.ndarray) -> list[Notice]:
    """Signs that a column of the same name means something else here."""
    found = []
    for column, coded in zip(model.predictors, values.T, strict=True):
        profile, name = model.metadata.profiles[column.name], column.name
        known = coded[~np.isnan(coded)]
        if unseen := int(table[name].notna().sum()) - len(known):
            found.append(Notice.of("unseen_level", name, number=unseen))
        if profile.low is not None and profile.high is not None and len(known):
            outside = ((known < profile.low) | (known > profile.high)).mean()
            if outside >= 0.25:
                found.append(Notice.of("outside_range", name, share=outside))
    return found


def _strange_values(
    study: StudyData, cohort: Cohort, values: np.ndarray, compared: pd.DataFrame
) -> list[Notice]:
    found, follow_up = strange_inputs(study.model, cohort.table, values), study.spec.follow_up
    for row in compared[compared["column"] == study.spec.time].itertuples():
        if follow_up and not row.mean / 5 <= row.mean_new <= row.mean * 5:
            found.append(
                Notice.of("time_unit", row.column, mean=row.mean_new, own_mean=row.mean, unit=follow_up.unit)
            )
    return found
