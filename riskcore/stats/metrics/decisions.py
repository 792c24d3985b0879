"""Decision curve analysis: what follows from flagging every patient whose score reaches a cut-off."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import counted, ratio, running_total


def confusion(
    label: ArrayLike, score: ArrayLike, cutoffs: ArrayLike, weight: ArrayLike | None = None
) -> pd.DataFrame:
    """Confusion matrix: weighted `tp`, `fp`, `fn` and `tn` at each `cutoff`. NaN if a score is missing."""
    label, score, weight = counted(label, score, weight)
    cutoffs = np.atleast_1d(np.asarray(cutoffs, dtype=float))
    order = np.argsort(score)
    below = np.searchsorted(score[order], cutoffs, "left")
    cases, controls = running_total((weight * label)[order]), running_total((weight * ~label)[order])
    if np.isnan(score).any():
        cases[:] = controls[:] = np.nan
    fn, tn = cases[below], controls[below]
    return pd.DataFrame(
        {"cutoff": cutoffs, "tp": cases[-1] - fn, "fp": controls[-1] - tn, "fn": fn, "tn": tn}
    )


def net_benefit(
    label: ArrayLike, risk: ArrayLike, thresholds: ArrayLike, weight: ArrayLike | None = None
) -> np.ndarray:
    """Net benefit (Vickers and Elkin 2006): TP/n - FP/n x t / (1 - t) at each threshold t. NaN at t = 1."""
    threshold, tp, fp, fn, tn = confusion(label, risk, thresholds, weight).to_numpy().T
    return ratio(tp - fp * ratio(threshold, 1 - threshold), tp + fp + fn + tn)


def decision_curve(
    label: ArrayLike, risk: ArrayLike, thresholds: ArrayLike | None = None, weight: ArrayLike | None = None
) -> pd.DataFrame:
    """The net benefit of the `model`, of flagging `everybody` and of flagging `nobody`, by `threshold`.

    The thresholds are by default 1% to 99%.
    """
    thresholds = np.arange(1, 100) / 100 if thresholds is None else np.atleast_1d(thresholds)
    return pd.DataFrame(
        {
            "threshold": thresholds,
            "model": net_benefit(label, risk, thresholds, weight),
            "everybody": net_benefit(label, np.ones(np.shape(label)), thresholds, weight),
            "nobody": 0.0,
        }
    )
