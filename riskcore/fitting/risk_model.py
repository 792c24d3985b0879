"""The risk model: its whole procedure once for each fold, to be scored, and once on everyone, to be kept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskcore.cohort import Column
from riskcore.cohort.derived.recipes import Regimen
from riskcore.evidence.aggregates import incidence_arrays
from riskcore.fitting import tune_binary, tune_horizons
from riskcore.fitting.folds import Fold, fit_seconds, make_folds
from riskcore.learners.elastic_net import elastic_net
from riskcore.metrics import logit
from riskcore.prepare.censoring import censoring_strata
from riskcore.prepare.prepared import Prepared
from riskcore.prepare.splits import parts
from riskcore.risk.encoder import coded
from riskcore.risk.ensemble import Ensemble, Settings, fit_horizon
from riskcore.risk.model import ModelMetadata, RiskModel, decided_by, named_risks
from riskcore.risk.profiles import implied_values, linked_groups, profiles, short_form
from riskcore.study import Findings, StudyData, Table
from riskcore.tasks import Result, Runner, Task, seed_for

REFITS = 30


def expected_seconds(prepared: Prepared) -> float:
    spec = prepared.spec
    fits = (
        (tune_horizons.search_fits(spec) if spec.follow_up else tune_binary.TUNING) + len(spec.horizons) + 2
    )
    return fits * sum(fit_seconds(prepared, train) for train, _ in parts(prepared.fold).values())


def fit_risk_model(prepared: Prepared, runner: Runner) -> tuple[RiskModel, Findings]:
    spec, folds = prepared.spec, make_folds(prepared, runner)
    tables: dict[str, pd.DataFrame] = {}
    if spec.follow_up:
        settings, tables[Table.SEARCH] = tune_horizons.tune_horizons(folds, spec, runner)
    else:
        settings = tune_binary.tune_binary(folds, spec.seed, runner)
    tasks = [
        Task(
            key := f"fit/{fold.name}/{i}",
            _fit,
            (fold, i, horizon, chosen[i], seed_for(spec.seed, key)),
            fold.seconds,
        )
        for fold, chosen in zip(folds, settings, strict=True)
        for i, horizon in enumerate(spec.horizons)
    ]
    arrays = {fold.name: {"interactions": fold.interactions} for fold in folds}
    for key, result in runner.run("Fitting the risk model", tasks).items():
        arrays[key.split("/")[1]] |= result
    columns = {column.name: column for column in (*prepared.cohort.columns, *prepared.predictors)}
    names = [column.name for column in prepared.predictors]
    tasks = [
        Task(
            f"score/{fold.name}",
            _score,
            (fold, arrays[fold.name], spec.horizons, names, columns),
            fold.seconds,
        )
        for fold in folds
    ]
    *scored, final = runner.run("Scoring patients that the model has not seen", tasks).values()
    order = np.argsort(np.concatenate([fold.test for fold in folds]))
    scores = {name: np.vstack([result[name] for result in scored])[order] for name in scored[0]}
    return _kept_model(prepared, columns, folds[-1], arrays["everyone"] | final), Findings(scores, tables)


def _fit(fold: Fold, index: int, horizon: float | None, settings: Settings, seed: int) -> Result:
    return fit_horizon(str(index), settings, *fold.views(), *fold.outcomes.at(horizon), seed)


def _score(
    fold: Fold, arrays: Result, horizons: Sequence[float | None], names: list[str], columns: dict[str, Column]
) -> Result:
    encoder, ensemble = fold.encoder, Ensemble(fold.encoder, arrays)
    sample = encoder.fill(fold.values[fold.train[:: len(fold.train) // 5000 + 1]])
    short = [names[j] for j in short_form(encoder, sample, logit(ensemble.risks(sample)).mean(axis=1))]
    if not fold.test.size:
        return _extras(fold, horizons) | {"short_form": np.array(short)}
    return named_risks(ensemble, encoder, fold.values[fold.test], decided_by(short, names, columns))


def _extras(part: Fold, horizons: Sequence[float | None]) -> Result:
    """For the kept model alone: the cohort's strangest values, and a ridge model of competing events."""
    linear, outcomes = part.views()[0], part.outcomes
    competing = np.zeros((len(horizons), linear.shape[1] + 1))
    for line, horizon in zip(competing, horizons, strict=True):
        label, weight = outcomes.competing_at(horizon or 0)
        line[0] = -np.inf
        if label.any():
            line[:] = elastic_net(linear, label, weight, 0, [linear.shape[1] / len(linear) + 1e-3])[0]
    return {"competing": competing, "surprise": part.encoder.surprise(part.values).max(axis=0)}


def _lineage(names: Sequence[str], columns: dict[str, Column]) -> set[str]:
    return {each for name in names for each in (name, *_lineage(columns[name].sources, columns))}


def _kept_model(prepared: Prepared, columns: dict[str, Column], part: Fold, arrays: Result) -> RiskModel:
    spec, table, horizons = prepared.spec, prepared.cohort.table, prepared.spec.horizons
    names = [column.name for column in prepared.predictors]
    needed = _lineage(names, columns)
    sources = {source for name in needed for source in columns[name].sources}
    recipes = [
        r for r in spec.derived if (r.column in sources if isinstance(r, Regimen) else r.name in needed)
    ]
    split = {recipe.column for recipe in recipes if isinstance(recipe, Regimen)}
    kept = tuple(
        column for name, column in columns.items() if name in needed or split.intersection(column.sources)
    )
    metadata = ModelMetadata(
        columns=kept,
        predictors=tuple(names),
        recipes=tuple(recipes),
        horizons=horizons,
        average=prepared.outcomes.observed(horizons),
        short_form=tuple(arrays.pop("short_form").tolist()),
        profiles=profiles(table, kept, prepared.outcomes.sampling, part.encoder, prepared.predictors),
        groups=linked_groups(part.encoder, prepared.predictors, columns),
        implied=implied_values(table, [column for column in kept if not column.sources]),
    )
    return RiskModel(metadata, arrays | part.encoder.to_arrays() | incidence_arrays(prepared)).sealed()


def refit_on_samples(study: StudyData, runner: Runner) -> Result:
    """The kept model's ensembles refitted on bootstrap samples of the patients, with all settings frozen."""
    model, patients, spec = study.model, study.needs_patients(), study.spec
    values, outcomes = coded(patients.table, model.predictors), patients.outcomes
    if spec.follow_up:
        outcomes = outcomes.stratified(
            censoring_strata(model.encoder.fill(values), outcomes, spec.follow_up.horizons[-1])[0]
        )
    rows, patient = np.arange(len(values)), patients.rows["patient"].to_numpy()
    part = Fold(
        "everyone", values, rows, rows[:0], model.encoder, model.arrays["interactions"], outcomes, patient, 1
    )
    settings = dict(zip(study.horizons, Ensemble(model.encoder, model.arrays).settings, strict=True))
    tasks = [
        Task(key := f"refit{k}", _refit, (part, settings, key, seed_for(spec.seed, key)))
        for k in range(REFITS)
    ]
    results = runner.run("Refitting, to say how sure each risk is", tasks)
    return {name: array for result in results.values() for name, array in result.items()}


def _refit(part: Fold, settings: dict[float | None, Settings], key: str, seed: int) -> Result:
    patients = part.patient.max() + 1
    times_drawn = np.bincount(
        np.random.default_rng(seed).integers(patients, size=patients), minlength=patients
    )
    rows = np.repeat(part.train, times_drawn[part.patient])
    sample = replace(part, train=rows, outcomes=part.outcomes[rows])
    views = sample.views()
    arrays: Result = {}
    for i, (horizon, chosen) in enumerate(settings.items()):
        arrays |= fit_horizon(f"{key}/{i}", chosen, *views, *sample.outcomes.at(horizon), seed)
    return arrays
