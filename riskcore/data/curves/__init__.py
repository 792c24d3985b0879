"""Dose-volume curves and their metrics, whether they come from a plan or from a cohort's columns."""

from riskcore.data.curves.curve import Curve
from riskcore.data.curves.curve_set import CurveKey, CurveSet
from riskcore.data.curves.metrics import SPREAD, CurveStack, Metric, curve_through

__all__ = ["SPREAD", "Curve", "CurveKey", "CurveSet", "CurveStack", "Metric", "curve_through"]
