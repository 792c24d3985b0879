"""Calibration (Van Calster et al. 2016): whether predicted risks are the right size, each as one figure."""

import numpy as np
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import counted, ratio, weights_or_ones
from riskcore.stats.metrics.logistic import fit_logistic, logit


def observed_risk(label: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The weighted event rate. Under censoring weights it is the Aalen-Johansen cumulative incidence."""
    label = np.asarray(label) == 1
    weight = weights_or_ones(weight, len(label))
    return float(ratio(weight[label].sum(), weight.sum()))


def brier(label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Brier score (Brier 1950): the weighted mean squared difference between outcome and risk."""
    label, risk, weight = counted(label, risk, weight)
    return float(ratio(weight @ (label - risk) ** 2, weight.sum()))


def scaled_brier(label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Scaled Brier score: 1 is perfect, 0 is no better than telling everybody the event rate."""
    rate = observed_risk(label, weight)
    return float(1 - ratio(brier(label, risk, weight), rate * (1 - rate)))


def observed_expected(
    label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None, sampling: ArrayLike | None = None
) -> float:
    """O/E ratio, the observed risk over the mean predicted risk: above 1, the risks are too low.

    A censored patient's outcome is unknown but her predicted risk is not. So the mean is over every patient
    given, those of zero weight too, and is weighted by `sampling` alone. Where `weight` holds sampling
    weights, or is used to leave patients out, give it as `sampling` as well.
    """
    _, risk, sampling = counted(label, risk, sampling)
    return float(ratio(observed_risk(label, weight), ratio(sampling @ risk, sampling.sum())))


def calibration_line(
    label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None
) -> tuple[float, float]:
    """Logistic calibration (Cox 1958): a and b in logit P = a + b logit(risk), with no penalty.

    Both are NaN where the risk is constant, or parts the outcomes completely, so that no slope is best.
    """
    label, risk, weight = counted(label, risk, weight)
    odds = logit(risk)
    if not _overlap(odds[label], odds[~label]):
        return np.nan, np.nan
    centre, spread = odds.mean(), odds.std()
    design = np.column_stack([np.ones(len(odds)), (odds - centre) / spread])
    level, slope = fit_logistic(design, weight * label, weight)
    return float(level - slope * centre / spread), float(slope / spread)


def calibration_slope(label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Calibration slope, the b of `calibration_line`: below 1, the risks are too extreme."""
    return calibration_line(label, risk, weight)[1]


def calibration_intercept(label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Calibration-in-the-large, the a in logit P = a + logit(risk): above 0, the risks are too low.

    NaN without both outcomes.
    """
    label, risk, weight = counted(label, risk, weight)
    return float(fit_logistic(np.ones((len(risk), 1)), weight * label, weight, logit(risk))[0])


def _overlap(cases: np.ndarray, controls: np.ndarray) -> bool:
    """Whether some case is below some control and the reverse, by more than rounding."""
    if not len(cases) or not len(controls):
        return False
    return bool(cases.min() < controls.max() - 1e-9 and controls.min() < cases.max() - 1e-9)
