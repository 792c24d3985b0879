"""Rows and patients, which are the same only where nobody has two rows."""

from riskcore.analysis.origin import Summary
from riskcore.analysis.study import StudyData
from riskcore.base.formats import count


def noun(summary: Summary) -> str:
    """What the study's counts are of."""
    return "row" if summary.people < summary.patients else "patient"


def analysed(summary: Summary) -> str:
    """ "80 patients", or "240 rows of 80 patients"."""
    people = count(summary.people, "synthetic patient" if summary.synthetic else "patient")
    return people if noun(summary) == "patient" else f"{summary.patients:,} rows of {people}"


def in_file(summary: Summary, noun: str) -> str:
    """How many there were before any was left out, which is withheld where that was only a few."""
    given = summary.flow[0].remaining
    return f"a few more than {count(summary.patients, noun)}" if given is None else count(given, noun)


def visit_rows(study: StudyData) -> int | None:
    """How many rows of visits the study's patients were made from, if all of them were."""
    rows, patients = next((each.collapsed for each in study.columns if each.collapsed), (None, None))
    return rows if patients == study.summary.flow[0].remaining else None
