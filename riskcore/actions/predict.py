"""A risk for each patient of a list."""

from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.patient import predict as lists
from riskcore.analysis.study import StudyData
from riskcore.data.cohort import ReadOptions, Source


def predict(
    study: StudyData,
    source: Source,
    mapping: FileMapping,
    options: ReadOptions | None,
    interval: bool = False,
) -> lists.Predictions:
    """For an `interval`, an ensemble that still lacks its refits is refitted first."""
    if interval and study.model.awaits_refits:
        from riskcore.analysis.fitting.ensemble import with_refits

        study = with_refits(study)
    return lists.predict(study, source, options, interval, mapping)
