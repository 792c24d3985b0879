"""The one way out: a study becomes a `ReleasedStudy`, from which every file and shared view is made."""

from collections.abc import Sequence
from dataclasses import fields

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.release.definition import aggregate_only
from riskcore.analysis.safe_model import with_safe_model
from riskcore.analysis.study import ReleasedStudy, StudyData


def release(
    study: StudyData, decisions: Sequence[Decision] = (), exact_counts: bool = False
) -> ReleasedStudy:
    """The study with nothing about fewer than five people."""
    study = aggregate_only(with_safe_model(study))
    return ReleasedStudy(**{each.name: getattr(study, each.name) for each in fields(StudyData)})
