"""Pure functions of (label, score, weight), for yes/no and time-to-event outcomes alike.

Patients of zero weight are ignored, ties are handled, and a figure that is undefined is NaN. Only NumPy,
pandas and `scipy.special` are imported, because the dashboard loads this package as it starts.
"""

from riskcore.metrics.calibration import (
    brier,
    calibration_intercept,
    calibration_line,
    calibration_slope,
    observed_expected,
    observed_risk,
    scaled_brier,
)
from riskcore.metrics.censoring import (
    censoring_reweigher,
    censoring_weights,
    cumulative_incidence,
    horizon_labels,
)
from riskcore.metrics.decisions import confusion, decision_curve, net_benefit
from riskcore.metrics.discrimination import auc, average_precision
from riskcore.metrics.logistic import logit
from riskcore.metrics.selection import Choice, choose, rank_settings
from riskcore.metrics.summary import performance

__all__ = [
    "Choice",
    "auc",
    "average_precision",
    "brier",
    "calibration_intercept",
    "calibration_line",
    "calibration_slope",
    "censoring_reweigher",
    "censoring_weights",
    "choose",
    "confusion",
    "cumulative_incidence",
    "decision_curve",
    "horizon_labels",
    "logit",
    "net_benefit",
    "observed_expected",
    "observed_risk",
    "performance",
    "rank_settings",
    "scaled_brier",
]
