"""A risk for each patient of a list."""

from dataclasses import replace

from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.analysis.patient import predict as lists


def predict(file: HarmonisedFile, interval: bool = False) -> lists.Predictions:
    """For an `interval`, an ensemble that still lacks its refits is refitted first."""
    if interval and file.study.model.awaits_refits:
        from riskcore.analysis.fitting.ensemble import with_refits

        file = replace(file, study=with_refits(file.study))
    return lists.predict(file, interval)
