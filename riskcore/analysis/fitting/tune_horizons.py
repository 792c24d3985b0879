"""The random search for EN-ALR and XGBoost at each horizon, inside one part's training rows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from riskcore.analysis.fitting.folds import Fold
from riskcore.base.tasks import Result, Runner, Task, seed_for
from riskcore.data.spec import Spec
from riskcore.models.risk.ensemble import (
    Linear,
    Settings,
    Trees,
    fit_linear,
    fit_trees,
    linear_risk,
    tree_risk,
)
from riskcore.stats.metrics import auc, average_precision, brier, rank_settings, scaled_brier

METRICS = {"auc": auc, "ap": average_precision, "scaled_brier": scaled_brier}
#: Settings a task, which is the most that a cancelled search loses.
CHUNK = 10


def draw_settings(spec: Spec) -> tuple[list[Linear], list[Trees]]:
    """Random settings, one from each equal slice of every range, so that even a few cover it."""
    published = spec.protocol == "published"
    count = 3 if spec.quick else 50 if published else 8
    random = np.random.default_rng(seed_for(spec.seed, "settings"))

    def spread(low: float, high: float) -> np.ndarray:
        return low + (high - low) * (random.permutation(count) + random.random(count)) / count

    if published:
        nets = zip(spread(0.05, 0.3), spread(0.05, 0.3), strict=True)
        trees = zip(spread(5, 31), spread(0.1, 0.5), spread(10, 151), strict=True)
        options: dict[str, float] = {"bins": 256}
    else:
        nets = zip(spread(0.05, 1), np.exp(spread(np.log(0.0003), np.log(0.3))), strict=True)
        trees = zip(spread(1, 5), spread(0.02, 0.15), spread(30, 201), strict=True)
        options = {"subsample": 0.7, "columns": 0.7, "bins": 32}
    return (
        [Linear(alpha=alpha, penalty=penalty) for alpha, penalty in nets],
        [
            Trees.model_validate({"depth": int(depth), "eta": eta, "rounds": int(rounds)} | options)
            for depth, eta, rounds in trees
        ],
    )


def tuned_horizons(spec: Spec) -> tuple[float, ...]:
    """Every horizon as published. Otherwise three, whose neighbours share their settings."""
    assert spec.follow_up
    horizons = spec.follow_up.horizons
    if spec.protocol == "published" or len(horizons) <= 3:
        return horizons
    return tuple(horizons[len(horizons) * sixth // 6] for sixth in (1, 3, 5))


def inner_folds(spec: Spec) -> int:
    return 5 if spec.protocol == "published" else 3


def _chunks(spec: Spec) -> Iterator[tuple[float, str, Sequence[Linear | Trees]]]:
    nets, trees = draw_settings(spec)
    families: dict[str, Sequence[Linear | Trees]] = {"enalr": nets, "xgboost": trees}
    for horizon in tuned_horizons(spec):
        for family, settings in families.items():
            for start in range(0, len(settings), CHUNK):
                yield horizon, f"{family}/{start}", settings[start : start + CHUNK]


def search_fits(spec: Spec) -> float:
    """About how many fits of the ensemble one fold's search takes."""
    return sum(_fits(spec, settings) for _, _, settings in _chunks(spec))


def _fits(spec: Spec, settings: Sequence[Linear | Trees]) -> float:
    return (inner_folds(spec) - 1) * len(settings) / 3


def tune_horizons(
    parts: Sequence[Fold], spec: Spec, runner: Runner
) -> tuple[list[list[Settings]], pd.DataFrame]:
    """Each part's settings at each horizon, and the table of the search that the last part made."""
    assert spec.follow_up
    tasks = [
        Task(
            f"search/{part.name}/{horizon!r}/{chunk}",
            _search,
            (
                part,
                horizon,
                settings,
                inner_folds(spec),
                seed_for(spec.seed, f"search/{part.name}/{horizon!r}"),
                spec.protocol == "standard",
            ),
            _fits(spec, settings) * part.seconds,
        )
        for part in parts
        for horizon, chunk, settings in _chunks(spec)
    ]
    results = runner.run("Searching for the best settings", tasks)
    chosen = []
    for part in parts:
        tuned = {horizon: _choose(part, horizon, spec, results) for horizon in tuned_horizons(spec)}
        nearest = (min(tuned, key=lambda each: abs(each - horizon)) for horizon in spec.follow_up.horizons)
        chosen.append([tuned[horizon][0] for horizon in nearest])
    return chosen, pd.concat([table for _, table in tuned.values()], ignore_index=True)


def _search(
    part: Fold, horizon: float, settings: Sequence[Linear | Trees], folds: int, seed: int, keep_risks: bool
) -> Result:
    linear, trees = part.views()
    label, weight = part.outcomes.at(horizon)
    risks = np.zeros((len(settings), len(label)))
    for fit, held in part.inner_folds(2 * label + (weight > 0), folds, seed):
        for risk, setting in zip(risks, settings, strict=True):
            if isinstance(setting, Linear):
                line = fit_linear(setting, linear.rows(fit), label[fit], weight[fit])
                risk[held] = linear_risk(line, linear.x[held])
            else:
                risk[held] = tree_risk(
                    fit_trees(setting, trees.rows(fit), label[fit], weight[fit], seed), trees.x[held]
                )
    metrics = np.array([[metric(label, risk, weight) for metric in METRICS.values()] for risk in risks])
    return {"metrics": metrics} | ({"risks": risks.astype(np.float32)} if keep_risks else {})


def _choose(
    part: Fold, horizon: float, spec: Spec, results: dict[str, Result]
) -> tuple[Settings, pd.DataFrame]:
    tables, best, risks = [], [], []
    nets, trees = draw_settings(spec)
    for family, settings in (("enalr", nets), ("xgboost", trees)):
        found = [
            results[f"search/{part.name}/{horizon!r}/{family}/{start}"]
            for start in range(0, len(settings), CHUNK)
        ]
        metrics = np.vstack([result["metrics"] for result in found])
        rank = rank_settings(*metrics.T)
        best.append(int(rank.argmax()))
        if spec.protocol == "standard":
            risks.append(np.vstack([result["risks"] for result in found])[best[-1]].astype(float))
        tried = pd.DataFrame(
            [each.model_dump(include={"alpha", "penalty", "depth", "eta", "rounds"}) for each in settings]
        )
        tried[list(METRICS)] = metrics
        tables.append(tried.assign(horizon=horizon, model=family, rank=rank, winner=tried.index == best[-1]))
    share = 0.5
    if risks:
        label, weight = part.outcomes.at(horizon)
        share = min(
            np.linspace(0.1, 0.9, 9).round(1),
            key=lambda s: brier(label, s * risks[0] + (1 - s) * risks[1], weight),
        )
    winner = Settings(linear=nets[best[0]], trees=(trees[best[1]],), shares=(share, 1 - share))
    return winner, pd.concat(tables, ignore_index=True).assign(linear_share=share)
