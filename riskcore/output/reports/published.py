"""The report on a published equation, whose only evidence is its kept validations."""

from riskcore.analysis.study import StudyData
from riskcore.output.reports.elsewhere.cohorts import elsewhere_section
from riskcore.output.reports.meeting.decision import decision_section
from riskcore.output.reports.model import Block, Paragraph, model_section
from riskcore.output.reports.rivals import rivals_section
from riskcore.output.wording import published, words
from riskcore.output.wording.checks import where_checked
from riskcore.store import Record

_METHODS = (
    "The equation was applied as it stands, with nothing refitted, to the patients in whom every input was"
    " known (a complete-case analysis)."
)
_UNCHECKED = "For evidence, check it on a file of patients on the Evidence page, and keep that validation."


def published_sections(study: StudyData, record: Record, with_charts: bool = True) -> dict[str, list[Block]]:
    """The sections of a published equation's report that have something to say, by their headings."""
    horizon = record.main_horizon(study.horizons)
    checks = [Paragraph(_METHODS), *elsewhere_section(study, record, with_charts)]
    sections = {
        "Where it has been checked": [
            Paragraph(where_checked(study, horizon)),
            *(checks if study.validations else [Paragraph(_UNCHECKED)]),
        ],
        "Against its rivals": list(rivals_section(study, record, with_charts)),
        "The team’s decision": decision_section(study, record),
        "The model": model_section(study, horizon, with_charts=with_charts, ratios=record.ratios),
        "Limits": [Paragraph(published.NO_COHORT), Paragraph(words.ASSOCIATIONS)],
    }
    return {heading: blocks for heading, blocks in sections.items() if blocks}
