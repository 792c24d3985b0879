"""The headline figures of a risk model."""

from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import counted
from riskcore.stats.metrics.calibration import (
    brier,
    calibration_slope,
    observed_expected,
    observed_risk,
    scaled_brier,
)
from riskcore.stats.metrics.discrimination import Ranking


def performance(
    label: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None, sampling: ArrayLike | None = None
) -> dict[str, float]:
    """Every headline figure. Give every patient, censored ones too: see `observed_expected`."""
    known_label, known_risk, known_weight = counted(label, risk, weight)
    auc, ap = Ranking(known_label, known_risk).auc_and_ap(known_weight)
    return {
        "observed_risk": observed_risk(label, weight),
        "auc": float(auc),
        "ap": float(ap),
        "brier": brier(label, risk, weight),
        "scaled_brier": scaled_brier(label, risk, weight),
        "oe": observed_expected(label, risk, weight, sampling),
        "slope": calibration_slope(label, risk, weight),
    }
