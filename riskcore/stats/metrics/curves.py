"""Tables for the charts of discrimination, small enough to store and to draw."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import counted, ratio
from riskcore.stats.metrics.decisions import confusion

POINTS = 200


def roc_curve(
    label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None, points: int = POINTS
) -> pd.DataFrame:
    """ROC curve: `cutoff`, `fpr` and `tpr`, from the highest cut-off down. Empty without both outcomes."""
    cutoff, tp, fp, fn, tn = _every_cutoff(label, score, weight)
    curve = pd.DataFrame({"cutoff": cutoff, "fpr": ratio(fp, fp + tn), "tpr": ratio(tp, tp + fn)}).dropna()
    return _thinned(curve, curve["fpr"] + curve["tpr"], points)


def precision_recall_curve(
    label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None, points: int = POINTS
) -> pd.DataFrame:
    """Precision-recall curve: `cutoff`, highest first, `recall` and `precision`. Empty without a case."""
    cutoff, tp, fp, fn, _ = _every_cutoff(label, score, weight)
    curve = pd.DataFrame({"cutoff": cutoff, "recall": ratio(tp, tp + fn), "precision": ratio(tp, tp + fp)})
    curve = curve.dropna()
    return _thinned(curve, curve["recall"] + curve["precision"].diff().abs().fillna(0).cumsum() / 4, points)


def _every_cutoff(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None) -> np.ndarray:
    label, score, weight = counted(label, score, weight)
    distinct = np.unique(score)[::-1]
    cutoffs = np.concatenate([np.nextafter(distinct[:1], np.inf), distinct])
    return confusion(label, score, cutoffs, weight).to_numpy().T


def _thinned(curve: pd.DataFrame, distance: pd.Series, points: int) -> pd.DataFrame:
    """Points of the curve itself, evenly spread along it. Both ends of a long step are kept."""
    if len(curve) > points:
        along = distance.to_numpy()
        after = np.searchsorted(along, np.linspace(along[0], along[-1], points - 1)[1:-1])
        long_step = along[after] - along[after - 1] > 2 * (along[-1] - along[0]) / points
        curve = curve.iloc[np.unique([0, *after, *(after[long_step] - 1), len(curve) - 1])]
    return curve.reset_index(drop=True)


def risk_histogram(
    label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None, bins: int = 40
) -> pd.DataFrame:
    """The weight of `cases` and of `controls` with a risk from `low` to `high`, also as shares of each.

    The bins are equal, and run from 0 to the highest risk, rounded up to a tenth.
    """
    label, risk, weight = counted(label, risk, weight)
    top = np.ceil(10 * np.nanmax(risk, initial=0.1)) / 10
    edges = np.linspace(0, top, bins + 1).round(12)
    cases, controls = (np.histogram(risk[side], edges, weights=weight[side])[0] for side in (label, ~label))
    return pd.DataFrame(
        {
            "low": edges[:-1],
            "high": edges[1:],
            "cases": cases,
            "controls": controls,
            "case_share": ratio(cases, cases.sum()),
            "control_share": ratio(controls, controls.sum()),
        }
    )
