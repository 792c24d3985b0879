"""The settings of the risk model for a yes/no outcome, from one part's training rows alone."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from riskcore.analysis.fitting.folds import Fold
from riskcore.base.tasks import Result, Runner, Task, seed_for
from riskcore.models.risk.ensemble import Linear, Settings, Trees, fit_trees, linear_risk, tree_risk
from riskcore.stats.learners.elastic_net import elastic_net
from riskcore.stats.metrics import logit

PENALTIES = tuple(np.geomspace(3, 1e-3, 12))
#: Half linear and half trees, as in the time-to-event ensemble: ridge, forest, boosted trees.
SHARES = (0.5, 0.25, 0.25)
#: The prior for the recalibration slope, which few events barely move. A mean of shrunken learners is
#: timid: on large test sets, the slope that it needs is typically 1.2.
SLOPE_MEAN, SLOPE_SD = 1.2, 0.35
#: Tuning takes about as long as so many fits.
TUNING = 5


def tree_members(rows: int, columns: int) -> tuple[Trees, Trees]:
    """Slow learners, since events are few. A large cohort bears deeper and faster ones."""
    share, large = columns**-0.5, rows >= 5000
    forest = Trees(depth=8 if large else 6, rounds=100, subsample=0.5, columns=share, forest=True)
    return forest, Trees(depth=2, rounds=200, eta=0.06 if large else 0.02, subsample=0.5, columns=share)


def tune_binary(parts: Sequence[Fold], seed: int, runner: Runner) -> list[list[Settings]]:
    tasks = [
        Task(key := f"tune/{part.name}", _tune, (part, seed_for(seed, key)), TUNING * part.seconds)
        for part in parts
    ]
    results = runner.run("Tuning the risk model", tasks).values()
    return [[Settings.model_validate_json(str(result["settings"]))] for result in results]


def _tune(part: Fold, seed: int) -> Result:
    linear, trees = part.views()
    label, weight = part.outcomes.at(None)
    members = tree_members(*trees.x.shape)
    ridges, others = np.empty((len(label), len(PENALTIES))), np.empty((len(label), len(members)))
    for fit, held in part.inner_folds(label, 5 if len(label) < 5000 else 3, seed):
        ridges[held] = linear_risk(
            elastic_net(linear.x[fit], label[fit], weight[fit], 0, PENALTIES, linear.signs), linear.x[held]
        )
        for i, member in enumerate(members):
            others[held, i] = tree_risk(
                fit_trees(member, trees.rows(fit), label[fit], weight[fit], seed), trees.x[held]
            )
    best = int(np.argmin([_log_loss(label, logit(risk)) for risk in ridges.T]))
    odds = logit(np.column_stack([ridges[:, best], others]) @ np.array(SHARES))
    settings = Settings(
        linear=Linear(alpha=0, penalty=PENALTIES[best]),
        trees=members,
        shares=SHARES,
        calibration=_recalibrate(label, odds),
    )
    return {"settings": np.array(settings.model_dump_json())}


def _log_loss(label: np.ndarray, odds: np.ndarray) -> float:
    return float((np.logaddexp(0, odds) - label * odds).sum())


def _recalibrate(label: np.ndarray, odds: np.ndarray) -> tuple[float, float]:
    """The logistic line through out-of-fold log-odds, with its slope drawn toward the usual one."""

    def loss(line: np.ndarray) -> float:
        return _log_loss(label, line[0] + line[1] * odds) + ((line[1] - SLOPE_MEAN) / SLOPE_SD) ** 2 / 2

    intercept, slope = minimize(loss, [0.0, 1.0], bounds=[(None, None), (0.2, 3.0)]).x
    return float(intercept), float(slope)
