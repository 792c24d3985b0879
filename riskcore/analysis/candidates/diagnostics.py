"""What the candidates lean on: information gain, projections, importances and the simplified hero."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from riskcore.analysis.candidates.folds import DesignMatrix, PreparedFold, row_limit, sample, sample_by_class
from riskcore.analysis.candidates.resampling import treated
from riskcore.analysis.candidates.scoring import Candidate, FitPlan, Scoring
from riskcore.base.errors import RiskcoreError
from riskcore.base.tasks import Result, Runner, Task, seed_for
from riskcore.data.spec import Spec
from riskcore.stats.learners.discretise import information_gains
from riskcore.stats.learners.projection import Projection
from riskcore.stats.learners.table import TrainingTable
from riskcore.stats.metrics import auc

HALVES, STAGES = ("training", "validation"), ("before", "after")
#: The most points drawn for a resampler.
MAX_POINTS = 1500
#: Each predictor is shuffled so many times, among at most so many held-out patients and cells.
SHUFFLES, MAX_SHUFFLED_ROWS, MAX_SHUFFLED_CELLS = 5, 5000, 500_000


@dataclass(frozen=True)
class Diagnostics:
    #: predictor, half (training, validation), stage (before, after filling gaps), gain in bits.
    information_gain: pd.DataFrame
    #: resampler, half, label, x, y, z. A resampler that failed has no rows here, nor in `class_counts`.
    projection: pd.DataFrame
    #: resampler, events, non_events. "none" is always there, as the counts before resampling.
    class_counts: pd.DataFrame
    #: predictor, impurity (shares that sum to 1), permutation (AUC lost), permutation_sd; highest first.
    importance: pd.DataFrame
    #: The predictors of zero impurity importance in the forest fitted to all training rows.
    dropped: tuple[str, ...]
    #: The hero without such predictors, under its own name. Each fold drops those of its own forest.
    simplified: Candidate


def _gains(design: DesignMatrix, part: PreparedFold, seed: int) -> Result:
    """Halves x stages x predictors; there is one half where nothing is held back."""
    seed = seed_for(seed, "diagnostics/gains")
    kept, weight = sample_by_class(design.label[part.test.rows], row_limit(design), seed)
    gains = []
    for half, weights in [(part.train, part.weight), (part.test.take(part.test.rows[kept]), weight)]:
        if len(half.rows):
            gains += [
                information_gains(
                    TrainingTable.of(values, design.categorical, design.label[half.rows]), weights
                )
                for values in (design.values[half.rows], half.table(design))
            ]
    return {"gains": np.reshape(gains, (-1, len(STAGES), len(design.names)))}


def _project(design: DesignMatrix, resampler: str, part: PreparedFold, seed: int) -> Result:
    """Rows of (half, label, x, y, z), and the class counts after resampling."""
    try:
        values, label, weight, _ = treated(design, part, resampler, seed)
    except RiskcoreError:
        return {"points": np.empty((0, 5)), "counts": np.empty(0, int)}
    project = Projection.learn(TrainingTable.of(values, design.categorical, label), weight)
    seed, limit = seed_for(seed, "diagnostics/points"), MAX_POINTS // (2 if len(part.test.rows) else 1)
    shown = sample(len(label), limit, seed)
    test = part.test.take(part.test.rows[sample(len(part.test.rows), limit, seed)])
    halves = np.repeat([0, 1], [len(shown), len(test.rows)])
    labels = np.append(label[shown], design.label[test.rows])
    points = project(np.vstack([values[shown], test.table(design)]))
    return {"points": np.column_stack([halves, labels, points]), "counts": np.bincount(label, minlength=2)}


def _importance(design: DesignMatrix, forest: FitPlan, parts: Sequence[PreparedFold]) -> Result:
    """Mean decrease in impurity, and permutation importance (Breiman 2001).

    The first is from all training rows. The second is AUC lost on the validation half, or the pooled folds.
    """
    random = np.random.default_rng(seed_for(forest.seed, "diagnostics/shuffles"))
    has_validation = (design.fold < 0).any()
    held_out = np.flatnonzero(design.fold < 0) if has_validation else np.arange(len(design.fold))
    limit = row_limit(design, MAX_SHUFFLED_ROWS, MAX_SHUFFLED_CELLS)
    kept, _ = sample_by_class(design.label[held_out], limit, forest.seed)
    held_out = held_out[kept]
    # Cells are swapped among all held-out rows: within a fold that is one centre, some would not vary.
    tests = [part.test.take(np.intersect1d(part.test.rows, held_out)) for part in parts]
    table = np.vstack([test.table(design) for test in tests])
    label = np.concatenate([design.label[test.rows] for test in tests])
    donors = np.array([random.permutation(len(table)) for _ in range(SHUFFLES)])
    plain, shuffled = np.empty(len(table)), np.empty((len(design.names), SHUFFLES, len(table)))
    lost, impurity, start = np.full(shuffled.shape[:2], np.nan), np.full(len(design.names), np.nan), 0
    try:
        whole = forest.fit(design, parts[-1])
        impurity = whole.feature_importances_
        for part, test in zip(parts, tests, strict=True):
            own, start = slice(start, start + len(test.rows)), start + len(test.rows)
            if len(test.rows):
                model = whole if has_validation else forest.fit(design, part)
                plain[own] = model.predict_proba(table[own])[:, 1]
                shuffled[:, :, own] = model.swapped_scores(table[own], table[donors[:, own]])
        area, lost = auc(label, plain), np.zeros(lost.shape)
        for column, shuffle in np.argwhere((shuffled != plain).any(axis=2)):
            lost[column, shuffle] = area - auc(label, shuffled[column, shuffle])
    except RiskcoreError:
        pass  # no forest can be fitted, as its candidate's failure says; the figures stay unknown
    return {"impurity": impurity, "lost": lost}


def _used_columns(design: DesignMatrix, forest: FitPlan, part: PreparedFold) -> np.ndarray:
    used = forest.fit(design, part).feature_importances_ > 0
    return used if used.any() else ~used


def _seconds(design: DesignMatrix) -> tuple[float, float, float]:
    """The rough CPU times of the importances, the simplified hero and one view, whoever the hero is."""
    forest, whole, width = FitPlan.named("rf/none", 0), design.sizes[-1], len(design.names)
    fits = forest.seconds_for(design, whole) if whole.scored else forest.seconds(design)
    shuffled = min(
        whole.scored or len(design.label), row_limit(design, MAX_SHUFFLED_ROWS, MAX_SHUFFLED_CELLS)
    )
    view = 0.005 + 8e-8 * whole.rows * width
    return fits + 2e-4 * shuffled + 1e-4 * width, 1.5 * forest.seconds(design), view


def diagnostics_seconds(design: DesignMatrix, spec: Spec) -> float:
    """The sum of `Task.seconds` that `diagnose` will submit."""
    ranking, refitting, view = _seconds(design)
    return ranking + refitting + (1 + len(spec.grid_resamplers)) * view


def diagnose(
    design: DesignMatrix, spec: Spec, parts: Sequence[PreparedFold], hero: str, forest: str, runner: Runner
) -> Diagnostics:
    """`hero` and `forest` are candidates' names. The forest ranks, and need not be in the grid."""
    chosen, ranker = FitPlan.named(hero, spec.seed), FitPlan.named(forest, spec.seed)
    ranking, refitting, quick = _seconds(design)
    key, choose = f"diagnostics/simplified/{hero}/{forest}", partial(_used_columns, design, ranker)
    simplified = Scoring(key, design, [chosen], parts, refitting, choose)
    tasks = [
        Task(f"diagnostics/importance/{forest}", _importance, (design, ranker, parts), ranking),
        Task("diagnostics/gains", _gains, (design, parts[-1], spec.seed), quick),
    ]
    for name in spec.grid_resamplers:
        tasks.append(
            Task(f"diagnostics/projection/{name}", _project, (design, name, parts[-1], spec.seed), quick)
        )
    results = runner.run("Ranking the predictors", [tasks[0], *simplified.tasks, *tasks[1:]])
    importance, gain, *views = (results[task.key] for task in tasks)

    by_resampler = dict(zip(spec.grid_resamplers, views, strict=True))
    unused = importance["impurity"] == 0
    return Diagnostics(
        _gain_table(design, gain["gains"]),
        pd.concat(
            [_point_table(name, view["points"]) for name, view in by_resampler.items()], ignore_index=True
        ),
        _count_table(design, {name: view["counts"] for name, view in by_resampler.items()}),
        _importance_table(design, importance),
        () if unused.all() else tuple(design.names[column] for column in np.flatnonzero(unused)),
        simplified.candidates(results)[0],
    )


def _gain_table(design: DesignMatrix, gains: np.ndarray) -> pd.DataFrame:
    levels = {"half": HALVES[: len(gains)], "stage": STAGES, "predictor": design.names}
    table = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)
    return table[["predictor", "half", "stage"]].assign(gain=gains.ravel())


def _point_table(resampler: str, points: np.ndarray) -> pd.DataFrame:
    half, label, x, y, z = points.T
    halves = np.array(HALVES)[half.astype(int)]
    return pd.DataFrame(
        {"resampler": resampler, "half": halves, "label": label.astype(int), "x": x, "y": y, "z": z}
    )


def _count_table(design: DesignMatrix, counts: dict[str, np.ndarray]) -> pd.DataFrame:
    before = {"none": np.bincount(design.label[design.fold >= 0], minlength=2)}
    rows = [(name, pair[1], pair[0]) for name, pair in (before | counts | before).items() if len(pair)]
    return pd.DataFrame(rows, columns=["resampler", "events", "non_events"])


def _importance_table(design: DesignMatrix, importance: Result) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "predictor": design.names,
            "impurity": importance["impurity"],
            "permutation": importance["lost"].mean(axis=1),
            "permutation_sd": importance["lost"].std(axis=1, ddof=1),
        }
    )
    return table.sort_values("impurity", ascending=False, kind="stable", ignore_index=True)
