"""A study is made ready to leave, as a file, a download or a shared view."""

from riskcore.actions.opened import OpenStudy
from riskcore.analysis.release import release
from riskcore.analysis.study import ReleasedStudy
from riskcore.store import Record


def released(opened: OpenStudy, exact_counts: bool = False) -> ReleasedStudy:
    """The study with nothing about fewer than five people, unless its owner asks for `exact_counts`."""
    return release(opened.study, opened.record.cutoffs, exact_counts)


def report_file(study: ReleasedStudy, record: Record, name: str) -> bytes:
    """The report as HTML or, for a `name` that ends in .docx, its text and tables for Word."""
    from riskcore.output.reports.study import study_report
    from riskcore.output.reports.word import word_report

    return (
        word_report(study, record) if name.lower().endswith(".docx") else study_report(study, record).encode()
    )
