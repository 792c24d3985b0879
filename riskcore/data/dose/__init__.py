"""Treatment plans and their exports become dose-volume curves, and curves become metrics."""

from riskcore.data.dose.curve import Curve
from riskcore.data.dose.curve_set import CurveKey, CurveSet
from riskcore.data.dose.files import DoseSource
from riskcore.data.dose.metrics import SPREAD, CurveStack, Metric, curve_through
from riskcore.data.dose.names import propose_names
from riskcore.data.dose.options import DoseOptions
from riskcore.data.dose.reading import read_curves

__all__ = [
    "SPREAD",
    "Curve",
    "CurveKey",
    "CurveSet",
    "CurveStack",
    "DoseOptions",
    "DoseSource",
    "Metric",
    "curve_through",
    "propose_names",
    "read_curves",
]
