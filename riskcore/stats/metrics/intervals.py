"""Closed-form 95% confidence intervals: Wilson's for a share, and DeLong's for an AUC."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import counted, ratio

Z = 1.959963984540054


class Estimate(NamedTuple):
    """A figure with its 95% interval, whose ends are NaN where there are too few patients to give one."""

    value: float
    low: float
    high: float
    method: str


def wilson_interval(count: ArrayLike, total: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The ends of Wilson's (1927) score interval for the share `count` / `total`. NaN for a total of 0."""
    count, total = np.asarray(count, dtype=float), np.asarray(total, dtype=float)
    reach = Z * np.sqrt(ratio(count * (total - count), total) + Z**2 / 4)
    low, high = ((count + Z**2 / 2 + sign * reach) / (total + Z**2) for sign in (-1, 1))
    share = ratio(count, total)
    return np.clip(low, 0, share), np.clip(high, share, 1)


def risk_interval(label: ArrayLike, weight: ArrayLike | None = None) -> Estimate:
    """The observed risk with Wilson's interval.

    Unequal weights shrink the sample to the size that has the same variance. They are taken as known, which
    makes the interval a little too wide under censoring weights.
    """
    label, _, weight = counted(label, label, weight)
    share = ratio(weight, weight.sum())
    rate = min(float(ratio(weight[label].sum(), weight.sum())), 1.0)
    if label.any() and not label.all():
        size = rate * (1 - rate) / (share**2 @ (label - rate) ** 2)
    else:
        size = ratio(1, share @ share)
    low, high = wilson_interval(rate * size, size)
    method = "Wilson" if (weight == weight[:1]).all() else "Wilson, on the effective sample size"
    return Estimate(rate, float(low), float(high), method)


def delong_interval(label: ArrayLike, score: ArrayLike, other: ArrayLike | None = None) -> Estimate:
    """The AUC, or its paired difference from that of `other`, with the interval of DeLong et al. (1988).

    It assumes independent patients of equal weight. A score that parts the outcomes completely has an
    estimated variance of 0, which is no evidence of certainty, so its AUC gets no interval.
    """
    label = np.asarray(label) == 1
    if label.all() or not label.any():
        return Estimate(np.nan, np.nan, np.nan, "DeLong")
    placed = placements(label, score)
    if other is not None:
        placed = placed - placements(label, other)
    value = float(placed[label].mean())
    if min(label.sum(), (~label).sum()) < 2 or (other is None and value in (0, 1)):
        return Estimate(value, np.nan, np.nan, "DeLong")
    reach = Z * np.sqrt(sum(placed[side].var(ddof=1) / side.sum() for side in (label, ~label)))
    low, high = np.clip([value - reach, value + reach], 0 if other is None else -1, 1)
    return Estimate(value, float(low), float(high), "DeLong")


def placements(label: np.ndarray, score: ArrayLike) -> np.ndarray:
    """Placement values: by patient, the share of those with the other outcome ranked rightly against her.

    Its mean over the cases, and over the controls, is the AUC.
    """
    score = np.asarray(score, dtype=float)
    if np.isnan(score).any():
        return np.full(len(score), np.nan)
    distinct, slot = np.unique(score, return_inverse=True)
    cases, controls = (np.bincount(slot[side], minlength=len(distinct)) for side in (label, ~label))
    controls_below = ratio(controls.cumsum() - controls / 2, controls.sum())
    cases_above = 1 - ratio(cases.cumsum() - cases / 2, cases.sum())
    return np.where(label, controls_below[slot], cases_above[slot])


def patient_numbers(groups: ArrayLike | None, rows: int) -> np.ndarray:
    """0, 1, 2 ... for the patient of each row. A row with no id is a patient of its own."""
    if groups is None:
        return np.arange(rows)
    numbers, named = pd.factorize(pd.Series(groups))
    unnamed = numbers < 0
    return np.where(unnamed, len(named) + unnamed.cumsum() - 1, numbers)
