"""A copy of a study whose risks are recalibrated to another cohort.

At each horizon the log-odds are shifted and, where events allow, stretched. The copy is a study of the new
cohort: none of the old study's figures or candidates is carried over, and its own are cross-validated.
"""

import time
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.cohort import as_text
from riskcore.errors import RiskcoreError
from riskcore.evidence import aggregates as tables
from riskcore.evidence.held_out import study_evidence
from riskcore.evidence.verdict import EVENTS_TO_CHECK
from riskcore.metrics import calibration_intercept, calibration_line, logit
from riskcore.metrics.bootstrap import draws
from riskcore.notices import Notice
from riskcore.prepare.outcomes import Outcomes, outcome_counts
from riskcore.prepare.prepared import FEWEST_EVENTS
from riskcore.prepare.splits import stratified_folds
from riskcore.risk.ensemble import Settings, linear_risk, linear_view
from riskcore.risk.model import RiskModel
from riskcore.study import Patients, Step, StudyData, Summary
from riskcore.tasks import Result, Runner, seed_for
from riskcore.validation.evaluation import patients_of
from riskcore.validation.external import Validation, frozen_risks, short_values
from riskcore.wording import words

FOLDS = 10
#: As for a study's own recalibration: the slope never turns the order of patients round.
SLOPES = (0.2, 3.0)


def why_not(validation: Validation) -> str | None:
    """What stands in the way of a copy."""
    if validation.shared_included:
        return "The model has partly memorised the patients who are in both cohorts. Leave them out first."
    if not _usable_horizons(validation):
        return f"Recalibration takes at least {FEWEST_EVENTS} patients with the event and as many without."
    return None


def _rarer(validation: Validation) -> dict[float | None, int]:
    counts = validation.tables["counts"][["events", "non_events"]].min(axis=1)
    return dict(zip(validation.horizons, counts, strict=True))


def _usable_horizons(validation: Validation) -> tuple[float | None, ...]:
    return tuple(horizon for horizon, rarer in _rarer(validation).items() if rarer >= FEWEST_EVENTS)


def recalibrated(study: StudyData, validation: Validation) -> StudyData:
    if refusal := why_not(validation):
        raise RiskcoreError(refusal)
    started, horizons = time.monotonic(), _usable_horizons(validation)
    cohort, outcomes, model = validation.cohort, validation.outcomes, study.model
    values, patient = model.values(cohort.table), patients_of(cohort, validation.spec)
    at = [study.horizons.index(horizon) for horizon in horizons]
    odds = {"risk": _odds(model, values)[:, at], "short": _odds(model, short_values(model, values))[:, at]}
    # Whether to fit a slope goes by the count of events, and never by how the result looks.
    sloped = {horizon: _rarer(validation)[horizon] >= EVENTS_TO_CHECK for horizon in horizons}
    stratum = 2 * outcomes.at(horizons[0])[0] + outcomes.at(horizons[-1])[0]
    fold = stratified_folds(stratum, patient, FOLDS, seed_for(study.spec.seed, "recalibration"))
    frozen = frozen_risks(model, values)
    scores = _cross_fitted(odds, outcomes, fold, sloped)
    scores |= {
        name: frozen[name][:, at] for name in ("baseline", "xgboost")[: 1 + bool(study.spec.follow_up)]
    }
    patients = Patients(
        cohort=validation.whole.table,
        rows=pd.DataFrame({"fold": fold, "patient": patient, **vars(outcomes)}, index=cohort.table.index),
        scores=tables.score_table(cohort.table.index, fold, scores, horizons),
    )
    follow_up = validation.spec.follow_up and validation.spec.follow_up.model_copy(
        update={"horizons": horizons}
    )
    kept = {"event_words": words.event(study), "follow_up": follow_up}
    spec = validation.spec.model_copy(update=kept | {"validation": "cv", "folds": FOLDS, "date": None})
    lines = _lines(odds["risk"], outcomes, sloped)
    aggregates = tables.risk_tables(patients, list(scores), horizons) | {
        "table_one": tables.table_one(cohort.table, model.predictors, as_text(cohort.table[spec.outcome])),
        "recalibration": (
            pd.DataFrame(lines, columns=["intercept", "slope"]).assign(
                horizon=np.array(horizons, dtype=float), slope_fitted=list(sloped.values())
            )
        ),
    }
    copy = _model(
        model, at, lines, _resampled_lines(odds["risk"], outcomes, patient, sloped, len(model.replicates))
    )
    average = tuple(float(np.average(label, weights=weight)) for label, weight in map(outcomes.at, horizons))
    copy = replace(copy, metadata=copy.metadata.model_copy(update={"average": average}))
    if follow_up:
        aggregates["incidence"] = tables.incidence_table(outcomes, follow_up.horizons)
        incidence = aggregates["incidence"][["time", "event", "competing"]].to_numpy().T
        competing = _competing(model, values, outcomes, at)
        copy = replace(copy, arrays=copy.arrays | {"incidence": incidence, "competing": competing})
    summary = _summary(study, validation)
    notices = (*_explanations(study, validation, horizons), *validation.notices)
    made = StudyData(spec, summary, notices, validation.whole.columns, copy.sealed(), aggregates, patients)
    evidence = study_evidence(made, Runner(1))
    del evidence[
        "sample_size"
    ]  # Riley's size is about building a model, and none was built on these patients
    summary = summary.model_copy(update={"seconds": time.monotonic() - started})
    return replace(made, tables=aggregates | evidence, summary=summary)


def _odds(model: RiskModel, values: np.ndarray) -> np.ndarray:
    """Patients by horizons, before the running maximum, which is where the recalibration acts."""
    members = model.fit.members(model.encoder.fill(values))
    return logit(
        np.column_stack([each.combine(m) for each, m in zip(model.fit.ensembles, members, strict=True)])
    )


def _lines(odds: np.ndarray, outcomes: Outcomes, sloped: dict[float | None, bool]) -> np.ndarray:
    """An intercept and a slope for each horizon. A sample without both outcomes changes nothing."""
    lines = []
    for own, (horizon, with_slope) in zip(odds.T, sloped.items(), strict=True):
        label, weight = outcomes.at(horizon)
        slope = calibration_line(label, expit(own), weight)[1] if with_slope else 1.0
        slope = float(np.clip(slope, *SLOPES)) if np.isfinite(slope) else 1.0
        centre = float(np.mean(own)) * (1 - slope)  # keeps the stretched log-odds clear of the clipping
        intercept = centre + calibration_intercept(label, expit(centre + slope * own), weight)
        lines.append((intercept, slope) if np.isfinite(intercept) else (0.0, 1.0))
    return np.array(lines)


def _cross_fitted(
    odds: dict[str, np.ndarray], outcomes: Outcomes, fold: np.ndarray, sloped: dict[float | None, bool]
) -> dict[str, np.ndarray]:
    scores = {name: np.empty_like(each) for name, each in odds.items()}
    for held in (fold == k for k in np.unique(fold)):
        intercept, slope = _lines(odds["risk"][~held], outcomes[~held], sloped).T
        for name, each in odds.items():
            scores[name][held] = np.maximum.accumulate(expit(intercept + slope * each[held]), axis=1)
    return scores


def _resampled_lines(
    odds: np.ndarray, outcomes: Outcomes, patient: np.ndarray, sloped: dict[float | None, bool], count: int
) -> list[np.ndarray]:
    """One for each bootstrap refit, so that a patient's range also shows how unsure the recalibration is."""
    return [
        _lines(odds, replace(outcomes, sampling=outcomes.sampling * times), sloped)
        for block in draws(patient, count, seed=0)
        for times in block
    ]


def _model(model: RiskModel, at: list[int], lines: np.ndarray, resampled: list[np.ndarray]) -> RiskModel:
    """With only the horizons `at`. It has yet to be sealed."""
    shared = {name: array for name, array in model.arrays.items() if not name.partition(".")[0].isdigit()}
    refits: Result = {}
    for prefix, own in zip(sorted({name.partition("/")[0] for name in model.refits}), resampled, strict=True):
        refits |= _ensembles(dict(model.refits), f"{prefix}/", at, own)
    horizons = tuple(model.metadata.horizons[i] for i in at)
    metadata = model.metadata.model_copy(update={"horizons": horizons})
    return RiskModel(metadata, shared | _ensembles(model.arrays, "", at, lines), refits)


def _ensembles(arrays: Result, prefix: str, at: list[int], lines: np.ndarray) -> Result:
    found: Result = {}
    for new, (old, (intercept, slope)) in enumerate(zip(at, lines, strict=True)):
        before, after = f"{prefix}{old}.", f"{prefix}{new}."
        found |= {
            after + name.removeprefix(before): a for name, a in arrays.items() if name.startswith(before)
        }
        settings = Settings.model_validate_json(str(arrays[f"{before}settings"]))
        line = float(intercept + slope * settings.calibration[0]), float(slope * settings.calibration[1])
        found[f"{after}settings"] = np.array(
            settings.model_copy(update={"calibration": line}).model_dump_json()
        )
    return found


def _competing(model: RiskModel, values: np.ndarray, outcomes: Outcomes, at: list[int]) -> np.ndarray:
    """The model of competing events, shifted to how common they are here."""
    linear = linear_view(model.encoder, model.encoder.fill(values), model.arrays["interactions"])
    lines = model.arrays["competing"][at].copy()
    for line, horizon in zip(lines, (model.metadata.horizons[i] or 0 for i in at), strict=True):
        label, weight = outcomes.competing_at(horizon)
        line[0] = line[0] if np.isfinite(line[0]) else 0.0
        shift = calibration_intercept(label, linear_risk(line, linear), weight)
        line[0] = line[0] + shift if np.isfinite(shift) else -np.inf
    return lines


def _origin(study: StudyData) -> str:
    return study.summary.recalibrated or words.built_on(study)


def _summary(study: StudyData, validation: Validation) -> Summary:
    cohort, spec, predictors = validation.cohort, validation.spec, len(study.model.predictors)
    return Summary(
        cohort=cohort.name,
        synthetic=cohort.synthetic,
        patients=validation.patients,
        people=int(patients_of(cohort, spec).max()) + 1,
        events=validation.events,
        outcome_values=outcome_counts(cohort, spec.outcome).to_dict(),
        centres=cohort.table[spec.centre].nunique() if spec.centre else None,
        held_out="cv",
        held_out_patients=validation.patients,
        held_out_events=validation.events,
        held_out_words=(
            f"every patient, each scored by a recalibration that had not seen them ({FOLDS} folds)"
        ),
        flow=(
            *validation.flow,
            Step.of("columns", "frozen", 0, predictors),
        ),
        recalibrated=_origin(study),
        original_synthetic=study.summary.built_on_synthetic,
        finished=datetime.now(UTC),
        seconds=0.0,
        versions=study.summary.versions,
    )


def _explanations(
    study: StudyData, validation: Validation, horizons: tuple[float | None, ...]
) -> list[Notice]:
    dropped = [f"{horizon:g}" for horizon in study.horizons if horizon not in horizons]
    found = [
        Notice.of(
            "recalibrated",
            patients=validation.patients,
            cohort=validation.cohort.name,
            origin=_origin(study),
            dropped=dropped or None,
        )
    ]
    if study.summary.built_on_synthetic and not validation.cohort.synthetic:
        found.append(Notice.of("recalibrated.synthetic"))
    return found
