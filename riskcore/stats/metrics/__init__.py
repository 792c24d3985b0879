"""Pure functions of (label, score, weight), for yes/no and time-to-event outcomes alike.

Patients of zero weight are ignored, ties are handled, and a figure that is undefined is NaN. Only NumPy,
pandas and `scipy.special` are imported, because the dashboard loads this package as it starts.
"""

from riskcore.stats.metrics.bootstrap import auc_difference, auc_interval, performance_intervals
from riskcore.stats.metrics.calibration import (
    brier,
    calibration_intercept,
    calibration_line,
    calibration_slope,
    observed_expected,
    observed_risk,
    scaled_brier,
)
from riskcore.stats.metrics.censoring import (
    censoring_reweigher,
    censoring_weights,
    cumulative_incidence,
    horizon_labels,
    incidence_influence,
)
from riskcore.stats.metrics.curves import precision_recall_curve, risk_histogram, roc_curve
from riskcore.stats.metrics.decisions import confusion, decision_curve, net_benefit
from riskcore.stats.metrics.discrimination import auc, average_precision
from riskcore.stats.metrics.intervals import Estimate, delong_interval, risk_interval, wilson_interval
from riskcore.stats.metrics.logistic import logit
from riskcore.stats.metrics.optimism import selection_optimism, tied_with
from riskcore.stats.metrics.reliability import calibration_curve, risk_groups
from riskcore.stats.metrics.sample_size import SampleSize, riley_sample_size
from riskcore.stats.metrics.selection import Choice, choose, rank_settings
from riskcore.stats.metrics.summary import performance
