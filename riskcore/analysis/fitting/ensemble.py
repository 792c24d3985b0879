"""The ensemble, tuned and fitted in each fold."""

from collections.abc import Mapping, Sequence

import numpy as np

from riskcore.analysis.fitting import tune_binary, tune_horizons
from riskcore.analysis.fitting.folds import LIGHT, Fold
from riskcore.analysis.study import Table, as_arrays
from riskcore.base.tasks import Result, Runner, Task, seed_for
from riskcore.data.cohort import Column
from riskcore.data.spec import Spec
from riskcore.models.risk.ensemble import Ensemble, Settings, fit_horizon
from riskcore.stats.learners.elastic_net import elastic_net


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
    arrays = {fold.name: fold.layout for fold in folds}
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
    return fit_horizon(str(index), settings, *fold.views(), *fold.labelled(index, seed), seed)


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
