"""The risk model: its whole procedure once for each fold, to be scored, and once on everyone, to be kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskcore.cohort import Column
from riskcore.cohort.derived.recipes import Regimen
from riskcore.evidence.aggregates import incidence_table
from riskcore.fitting import tune_binary, tune_horizons
from riskcore.fitting.folds import Part, encoding_tasks, make_parts, size
from riskcore.learners.elastic_net import elastic_net
from riskcore.metrics import logit
from riskcore.prepare.censoring import censoring_strata
from riskcore.prepare.outcomes import horizons_of
from riskcore.prepare.prepared import Prepared
from riskcore.prepare.splits import parts
from riskcore.risk.encoder import coded
from riskcore.risk.ensemble import Ensemble, Fit, Settings
from riskcore.risk.model import ModelMetadata, RiskModel, roots
from riskcore.risk.profiles import implied_values, linked_groups, profiles, short_form
from riskcore.study import StudyData
from riskcore.tasks import Result, Runner, Task, seed_for

REFITS = 30


@dataclass(frozen=True)
class RiskFit:
    model: RiskModel
    #: Patients by horizons, each from a fit that had not seen the patient. "risk" is the model, "short" the
    #: model given only its short form, "baseline" its linear member and, over time, "xgboost" its other one.
    scores: dict[str, np.ndarray]
    tables: dict[str, pd.DataFrame]


def _fit_seconds(size: float) -> float:
    return 0.04 + 0.8 * size


def _score_seconds(size: float, horizons: int) -> float:
    return 0.05 + 0.15 * size * horizons


def expected_seconds(prepared: Prepared) -> float:
    spec, horizons = prepared.spec, len(horizons_of(prepared.spec))
    total = sum(task.seconds for task in encoding_tasks(prepared))
    for cells in (size(prepared, train) for train, _ in parts(prepared.fold).values()):
        total += (
            tune_horizons.tuning_seconds(spec, cells) if spec.follow_up else tune_binary.tuning_seconds(cells)
        )
        total += horizons * _fit_seconds(cells) + _score_seconds(cells, horizons)
    return total


def fit_risk_model(prepared: Prepared, runner: Runner) -> RiskFit:
    spec, horizons = prepared.spec, horizons_of(prepared.spec)
    fits = make_parts(prepared, runner)
    sizes = [size(prepared, part.train) for part in fits]
    tables = {}
    if spec.follow_up:
        settings, tables["search"] = tune_horizons.tune_horizons(fits, sizes, spec, runner)
    else:
        settings = tune_binary.tune_binary(fits, sizes, spec.seed, runner)
    tasks = [
        Task(
            key := f"fit/{part.name}/{i}",
            _fit,
            (part, i, horizon, chosen[i], seed_for(spec.seed, key)),
            _fit_seconds(cells),
        )
        for part, chosen, cells in zip(fits, settings, sizes, strict=True)
        for i, horizon in enumerate(horizons)
    ]
    fitted = runner.run("Fitting the risk model", tasks)
    arrays = [
        {k: v for i in range(len(horizons)) for k, v in fitted[f"fit/{part.name}/{i}"].items()}
        for part in fits
    ]
    columns = {column.name: column for column in (*prepared.cohort.columns, *prepared.predictors)}
    needs = [frozenset(roots(column.name, columns)) for column in prepared.predictors]
    tasks = [
        Task(f"score/{part.name}", _score, (part, own, horizons, needs), _score_seconds(cells, len(horizons)))
        for part, own, cells in zip(fits, arrays, sizes, strict=True)
    ]
    *scored, final = runner.run("Scoring patients that the model has not seen", tasks).values()
    order = np.argsort(np.concatenate([part.test for part in fits[:-1]]))
    names = ("risk", "short", "baseline", *(["xgboost"] if spec.follow_up else []))
    scores = {name: np.vstack([result[name] for result in scored])[order] for name in names}
    return RiskFit(_assemble(prepared, columns, fits[-1], arrays[-1], final), scores, tables)


def _fit(part: Part, index: int, horizon: float | None, settings: Settings, seed: int) -> Result:
    return Ensemble.fit(settings, *part.views(), *part.outcomes.at(horizon), seed).to_arrays(str(index))


def _score(
    part: Part, arrays: Result, horizons: Sequence[float | None], needs: list[frozenset[str]]
) -> Result:
    """`needs` names the inputs behind each predictor: the short form knows all that its inputs decide."""
    encoder = part.encoder
    fit = Fit(
        encoder, part.interactions, tuple(Ensemble.from_arrays(arrays, str(i)) for i in range(len(horizons)))
    )
    sample = encoder.fill(part.values[part.train[:: len(part.train) // 5000 + 1]])
    chosen = short_form(encoder, sample, logit(fit.risks(sample)).mean(axis=1))
    if not part.test.size:
        return _extras(part, horizons) | {"short_form": np.array(chosen)}
    asked = frozenset().union(*(needs[j] for j in chosen))
    values = part.values[part.test]
    x = encoder.fill(values)
    members = np.maximum.accumulate(np.stack(fit.members(x), axis=1), axis=1)
    short = fit.risks(encoder.fill(np.where([need <= asked for need in needs], values, np.nan)))
    return {"risk": fit.risks(x), "short": short, "baseline": members[..., 0], "xgboost": members[..., -1]}


def _extras(part: Part, horizons: Sequence[float | None]) -> Result:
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


def _assemble(
    prepared: Prepared, columns: dict[str, Column], part: Part, ensembles: Result, final: Result
) -> RiskModel:
    spec, table, horizons = prepared.spec, prepared.cohort.table, horizons_of(prepared.spec)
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
        average=tuple(
            float(np.average(label, weights=weight)) for label, weight in map(prepared.outcomes.at, horizons)
        ),
        short_form=tuple(names[j] for j in final["short_form"]),
        profiles=profiles(table, kept, prepared.outcomes.sampling, part.encoder, prepared.predictors),
        groups=linked_groups(part.encoder, prepared.predictors, columns),
        implied=implied_values(table, [column for column in kept if not column.sources]),
    )
    arrays = (
        part.encoder.to_arrays()
        | ensembles
        | {
            "interactions": part.interactions,
            "surprise": final["surprise"],
        }
    )
    if spec.follow_up:
        incidence = incidence_table(prepared.outcomes, spec.follow_up.horizons)[
            ["time", "event", "competing"]
        ]
        arrays |= {"competing": final["competing"], "incidence": incidence.to_numpy().T}
    return RiskModel(metadata, arrays).sealed()


def refit_on_samples(study: StudyData, runner: Runner) -> Result:
    """The kept model's ensembles refitted on bootstrap samples of the patients, with all settings frozen."""
    model, patients, spec = study.model, study.needs_patients(), study.spec
    values, outcomes = coded(patients.table, model.predictors), patients.outcomes
    if spec.follow_up:
        outcomes = outcomes.stratified(
            censoring_strata(model.encoder.fill(values), outcomes, spec.follow_up.horizons[-1])[0]
        )
    rows, patient = np.arange(len(values)), patients.rows["patient"].to_numpy()
    part = Part(
        "everyone", values, rows, rows[:0], model.encoder, model.arrays["interactions"], outcomes, patient
    )
    settings = dict(zip(study.horizons, (each.settings for each in model.fit.ensembles), strict=True))
    seconds = len(settings) * _fit_seconds(values.size / 1e6)
    tasks = [
        Task(key := f"refit{k}", _refit, (part, settings, key, seed_for(spec.seed, key)), seconds)
        for k in range(REFITS)
    ]
    results = runner.run("Refitting, to say how sure each risk is", tasks)
    return {name: array for result in results.values() for name, array in result.items()}


def _refit(part: Part, settings: dict[float | None, Settings], key: str, seed: int) -> Result:
    patients = part.patient.max() + 1
    times_drawn = np.bincount(
        np.random.default_rng(seed).integers(patients, size=patients), minlength=patients
    )
    rows = np.repeat(part.train, times_drawn[part.patient])
    sample = replace(part, train=rows, outcomes=part.outcomes[rows])
    views = sample.views()
    arrays: Result = {}
    for i, (horizon, chosen) in enumerate(settings.items()):
        arrays |= Ensemble.fit(chosen, *views, *sample.outcomes.at(horizon), seed).to_arrays(f"{key}/{i}")
    return arrays
