"""A study is made ready to leave, as a file, a download or a shared view."""

from riskcore.actions.opened import OpenStudy
from riskcore.analysis.release import release
from riskcore.analysis.study import ReleasedStudy


def released(opened: OpenStudy, exact_counts: bool = False) -> ReleasedStudy:
    """The study with nothing about fewer than five people, unless its owner asks for `exact_counts`."""
    return release(opened.study, opened.record.cutoffs, exact_counts)
