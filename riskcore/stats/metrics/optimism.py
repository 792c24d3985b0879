"""Selection bias (the winner's curse): the best of many candidates looks better than it is.

`scores` has a row for each patient and a column for each candidate. A column with a NaN is a failed
candidate. A candidate flags a patient at a score of `cutoff`.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import ratio
from riskcore.stats.metrics.bootstrap import REPLICATES, draws, percentile_interval
from riskcore.stats.metrics.discrimination import Ranking
from riskcore.stats.metrics.intervals import Estimate, Z, patient_numbers, placements
from riskcore.stats.metrics.selection import LOWER, UPPER, contenders

FIGURES = ("tpr", "tnr", "auc")


def selection_optimism(
    label: ArrayLike,
    scores: ArrayLike,
    lower: float = LOWER,
    upper: float = UPPER,
    *,
    cutoff: float = 0.5,
    groups: ArrayLike | None = None,
    seed: int = 0,
    replicates: int = REPLICATES,
) -> dict[str, Estimate]:
    """Bootstrap bias correction (Tsamardinos et al. 2018): the winner's `tpr`, `tnr` and `auc` to expect.

    Each replicate picks its winner among the patients drawn, by the rule of `choose` (the nearest, where
    none crosses), and scores it on those not drawn. The figure is the mean of these, and the interval their
    percentiles. That interval is on the wide side, since each replicate is scored on a third of the patients.
    """
    label, scores = np.asarray(label) == 1, np.asarray(scores, dtype=float)
    scores = scores[:, ~np.isnan(scores).any(axis=0)]
    right = ((scores >= cutoff) == label[:, None]).astype(np.float32)
    sides = [(np.flatnonzero(side), right[side]) for side in (label, ~label)]
    rankings = [Ranking(label, score) for score in np.ascontiguousarray(scores.T)]

    def held_out(times: np.ndarray, tpr: np.ndarray, tnr: np.ndarray) -> np.ndarray:
        if np.isnan(tpr + tnr).all():
            return np.full(len(FIGURES), np.nan)
        among = contenders(tpr, tnr, lower, upper)
        winner = among[0] if len(among) == 1 else max(among, key=lambda at: rankings[at].auc_and_ap(times)[0])
        left = (times == 0).astype(float)
        rates = [ratio(left[rows] @ marks[:, winner], left[rows].sum()) for rows, marks in sides]
        return np.array([*rates, rankings[winner].auc_and_ap(left)[0]])

    figures = []
    for block in draws(patient_numbers(groups, len(label)), replicates, seed, block=1_000_000):
        # Sums of small whole numbers are exact in single precision.
        drawn = [(block.take(rows, axis=1).astype(np.float32), marks) for rows, marks in sides]
        tpr, tnr = (ratio(times @ marks, times.sum(axis=1, keepdims=True)) for times, marks in drawn)
        figures += [held_out(*replicate) for replicate in zip(block, tpr, tnr, strict=True)]
    method = f"Bootstrap bias correction, {replicates:,} resamples"
    return {
        name: percentile_interval(ratio(np.nansum(values), np.isfinite(values).sum()).item(), values, method)
        for name, values in zip(FIGURES, np.transpose(figures), strict=True)
    }


def tied_with(
    label: ArrayLike, scores: ArrayLike, hero: int, *, cutoff: float = 0.5, groups: ArrayLike | None = None
) -> pd.DataFrame:
    """Each candidate's `tpr`, `tnr` and `auc` less the hero's, and whether it is `tied` with the hero.

    Each difference has a paired 95% interval (`auc_low`, `auc_high` and so on), DeLong's for the AUC. A
    candidate is tied where none of the three shows it to be worse. The hero is tied with itself, and a failed
    candidate with nobody. No allowance is made for the number of comparisons.
    """
    label, scores = np.asarray(label) == 1, np.asarray(scores, dtype=float)
    patients = patient_numbers(groups, len(label))
    sides = [(side, pd.factorize(patients[side])[0]) for side in (label, ~label)]

    def marks(score: np.ndarray) -> np.ndarray:
        right = np.where(np.isnan(score).any(), np.nan, (score >= cutoff) == label)
        return np.array([right, placements(label, score)])

    def mean_and_influence(values: np.ndarray, side: int) -> tuple[float, np.ndarray]:
        """The mean over the cases (0) or the controls (1), and each patient's influence on it."""
        rows, numbers = sides[side]
        mean, count = ratio(values[rows].sum(), len(numbers)).item(), numbers.max(initial=-1) + 1
        scale = ratio(np.sqrt(ratio(count, count - 1)), len(numbers))
        return mean, np.bincount(patients[rows], values[rows] - mean, len(label)) * scale

    of_hero, table = marks(scores[:, hero]), []
    for score in scores.T:
        right, placed = marks(score) - of_hero
        area, of_cases = mean_and_influence(placed, 0)
        figures = (
            mean_and_influence(right, 0),
            mean_and_influence(right, 1),
            (area, of_cases + mean_and_influence(placed, 1)[1]),
        )
        row: dict[str, float] = {}
        for name, (value, influence) in zip(FIGURES, figures, strict=True):
            reach = Z * np.linalg.norm(influence)
            row |= {name: value, f"{name}_low": value - reach, f"{name}_high": value + reach}
        table.append(row | {"tied": all(row[f"{name}_high"] >= 0 for name in FIGURES)})
    return pd.DataFrame(table)
