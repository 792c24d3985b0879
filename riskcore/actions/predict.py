"""A risk for each patient of a list."""

from riskcore.analysis.patient.predict import predict

__all__ = ["predict"]
