"""The ensemble, tuned and fitted in each fold, and refitted on bootstrap samples for the range of a risk."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from riskcore.analysis.fitting import tune_binary, tune_horizons
from riskcore.analysis.fitting.folds import LIGHT, Fold
from riskcore.analysis.prepare.censoring import censoring_strata
from riskcore.analysis.study import StudyData, Table, as_arrays
from riskcore.base.tasks import Result, Runner, Task, seed_for
from riskcore.data.cohort import Column
from riskcore.data.spec import Spec
from riskcore.models.risk.encoder import coded
from riskcore.models.risk.ensemble import Ensemble, Settings, fit_horizon
from riskcore.stats.learners.elastic_net import elastic_net

REFITS = 30
#: The error of a risk changes slowly from one horizon to the next, so at most so many are refitted.
MOST_REFITTED = 8


def fits_in_a_fold(spec: Spec) -> float:
    """About how many fits the whole procedure takes."""
    return (
        (tune_horizons.search_fits(spec) if spec.follow_up else tune_binary.TUNING)
        + len(spec.horizons)
        + LIGHT
    )


def fit_ensembles(folds: Sequence[Fold], columns: Mapping[str, Column], runner: Runner) -> list[Result]:
    """Each fold's scores. The fit on everyone gives the model's arrays and tables."""
    spec, tables = folds[0].spec, {}
    if spec.follow_up:
        settings, search = tune_horizons.tune_horizons(folds, spec, runner)
        tables = as_arrays({Table.SEARCH: search})
    else:
        settings = tune_binary.tune_binary(folds, spec.seed, runner)
    tasks = [
        Task(
            key := f"fit/{fold.name}/{i}", _fit, (fold, i, chosen[i], seed_for(spec.seed, key)), fold.seconds
        )
        for fold, chosen in zip(folds, settings, strict=True)
        for i in range(len(spec.horizons))
    ]
    arrays = {fold.name: {"interactions": fold.interactions} for fold in folds}
    for key, result in runner.run("Fitting the ensemble", tasks).items():
        arrays[key.split("/")[1]] |= result
    tasks = [
        Task(f"scores/{fold.name}", _score, (fold, arrays[fold.name], columns), LIGHT * fold.seconds)
        for fold in folds
    ]
    results = runner.run("Scoring patients that the ensemble has not seen", tasks).values()
    return [
        found if fold.test.size else found | arrays[fold.name] | tables
        for fold, found in zip(folds, results, strict=True)
    ]


def _fit(fold: Fold, index: int, settings: Settings, seed: int) -> Result:
    return fit_horizon(
        str(index), settings, *fold.views(), *fold.outcomes.at(fold.spec.horizons[index]), seed
    )


def _score(fold: Fold, arrays: Result, columns: Mapping[str, Column]) -> Result:
    found = fold.scores(Ensemble(fold.encoder, arrays), columns)
    return found if fold.test.size else found | {"competing": _competing(fold)}


def _competing(fold: Fold) -> np.ndarray:
    """At each horizon, a ridge model of competing events among those without the event."""
    linear = fold.views()[0].x
    lines = np.zeros((len(fold.spec.horizons), linear.shape[1] + 1))
    for line, horizon in zip(lines, fold.spec.horizons, strict=True):
        label, weight = fold.outcomes.competing_at(horizon or 0)
        line[0] = -np.inf
        if label.any():
            line[:] = elastic_net(linear, label, weight, 0, [linear.shape[1] / len(linear) + 1e-3])[0]
    return lines


def with_refits(study: StudyData) -> StudyData:
    """The study with the refits that its model's range awaits, if they can be made. Nothing is stored."""
    if not (study.patients and study.awaits_refits):
        return study
    return replace(study, model=replace(study.model, refits=refit_on_samples(study, Runner(jobs=1))))


def refit_on_samples(study: StudyData, runner: Runner) -> Result:
    """The kept ensemble refitted on bootstrap samples of the patients, with all settings frozen."""
    model, patients, spec = study.model, study.needs_patients(), study.spec
    values, outcomes = coded(patients.table, model.predictors), patients.outcomes
    if (until := spec.horizons[-1]) is not None:
        outcomes = outcomes.stratified(censoring_strata(model.encoder.fill(values), outcomes, until)[0])
    rows, patient = np.arange(len(values)), patients.rows["patient"].to_numpy()
    fold = Fold("everyone", spec, model.predictors, values, rows, rows[:0], model.encoder, outcomes, patient)
    settings = Ensemble(model.encoder, model.arrays).settings
    tasks = [
        Task(key := f"refit{k}", _refit, (fold, settings, key, seed_for(spec.seed, key)))
        for k in range(REFITS)
    ]
    results = runner.run("Refitting, to say how sure each risk is", tasks)
    return {name: array for result in results.values() for name, array in result.items()}


def _refit(fold: Fold, settings: list[Settings], key: str, seed: int) -> Result:
    patients = fold.patient.max() + 1
    times_drawn = np.bincount(
        np.random.default_rng(seed).integers(patients, size=patients), minlength=patients
    )
    rows = np.repeat(fold.train, times_drawn[fold.patient])
    sample = replace(fold, train=rows, outcomes=fold.outcomes[rows])
    views = sample.views()
    arrays: Result = {}
    for i in np.unique(np.linspace(0, len(settings) - 1, MOST_REFITTED).round().astype(int)):
        arrays |= fit_horizon(
            f"{key}/{i}", settings[i], *views, *sample.outcomes.at(fold.spec.horizons[i]), seed
        )
    return arrays
