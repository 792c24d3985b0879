"""A study's manuscript as text, with no file made."""

from riskcore.analysis.release import release
from riskcore.output.reports.model import TextTable
from riskcore.output.reports.paper.draft import Plate
from riskcore.output.reports.paper.manuscript import manuscript
from riskcore.store import Record


def paper_of(study, **record):
    record = Record(**{"name": "A study"} | record)
    return manuscript(release(study, record.cutoffs), record)


def lines_of(paper):
    """Its title, and each paragraph, caption and row of a table."""
    lines = [paper.title]
    for part in paper.parts:
        if isinstance(part, TextTable):
            lines += [part.title, *(" ".join(row) for row in part.table.astype(str).to_numpy())]
        else:
            lines.append(f"{part.heading} {part.caption}" if isinstance(part, Plate) else part.text)
    return lines


def text_of(study, **record):
    return "\n".join(lines_of(paper_of(study, **record)))
