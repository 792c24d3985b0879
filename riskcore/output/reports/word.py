"""A study's methods text and tables as a Word file, from which to write the paper."""

import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

import docx
import pandas as pd
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Cm, Pt

from riskcore.analysis.study import ReleasedStudy, StudyData, require_released
from riskcore.output.reports import cohort, methods
from riskcore.output.reports.elsewhere.cohorts import elsewhere_section
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.meeting.decision import decision_section
from riskcore.output.reports.model import Block, Formula, Heading, Paragraph, TextTable, model_section
from riskcore.output.reports.published import published_sections
from riskcore.output.reports.rivals import rivals_section, versions_sentence
from riskcore.output.reports.tripod import checklist
from riskcore.output.wording import words
from riskcore.output.wording.checks import where_checked
from riskcore.output.wording.verdict import QUESTIONS
from riskcore.output.wording.withheld import what_it_holds
from riskcore.store import Record

#: Control characters, which XML cannot hold.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
#: Among a Word file's properties.
_LONGEST_TITLE = 255


def word_report(study: ReleasedStudy, record: Record) -> bytes:
    require_released(study)
    document, tables = _blank(record.name), 0
    for block in _blocks(study, record):
        match block:
            case Heading():
                document.add_heading(_text(block.text), 1 if isinstance(block, _Section) else 2)
            case Paragraph():
                document.add_paragraph(_text(block.text), "Note" if block.quiet else None)
            case Formula():
                document.add_paragraph(_text(block.text), "Formula")
            case TextTable():
                tables += 1
                caption = document.add_paragraph(_text(f"Table {tables}. {block.title}"), "Caption")
                caption.paragraph_format.keep_with_next = True
                _table(document, block)
    document.save(file := BytesIO())
    return file.getvalue()


class _Section(Heading):
    """A heading of the first rank."""


def _blocks(study: StudyData, record: Record) -> Iterator[Block]:
    horizon = record.main_horizon(study.horizons)
    saved = record.cutoff(horizon)
    evidence = Evidence(study.tables, study, horizon, saved.risk if saved else None)
    at = "" if horizon is None else f", at {words.horizon(study, horizon)}"
    yield Paragraph(f"The risk of {words.outcome(study, horizon)}. {words.built_on(study)}")
    yield Paragraph(
        f"{words.RESEARCH_ONLY} {what_it_holds(study)} The figures are in the report, each with its data.",
        quiet=True,
    )
    if versions := versions_sentence(study, record):
        yield Paragraph(versions)
    if not study.has_cohort:
        for heading, blocks in published_sections(study, record, with_charts=False).items():
            yield from (_Section(heading), *blocks)
        return
    yield _Section("Methods")
    yield from map(Paragraph, methods.methods(study))
    yield _Section("Results")
    yield TextTable("", "The patients", cohort.table_one(study), 2)
    yield Paragraph("A category’s percentage is of the patients in whom it was recorded.", quiet=True)
    listed = replace(evidence, also="short") if methods.short_form(study) else evidence
    yield TextTable("", f"Performance{at}", listed.figures())
    yield Paragraph(f"Measured on {study.summary.held_out_words}. {listed.methods()}", quiet=True)
    if horizon is not None:
        yield TextTable("", "The risk model at each horizon, with 95% intervals", evidence.by_horizon())
    lines = [(QUESTIONS[key], line.answer, line.reason) for key, line in evidence.verdict().items()]
    yield TextTable("", f"The verdict{at}", pd.DataFrame(lines, columns=["Question", "Answer", "Why"]), 3)
    yield Paragraph(f"{where_checked(study, horizon)} {evidence.advice()}")
    if study.validations:
        yield _Section("External validation")
        yield from elsewhere_section(study, record, with_charts=False)
    if compared := list(rivals_section(study, record, with_charts=False)):
        yield _Section("Comparison with rivals")
        yield from compared
    if decided := decision_section(study, record):
        yield _Section("The team’s decision")
        yield from decided
    yield _Section("The model")
    yield from model_section(study, horizon, evidence.cutoff, with_charts=False, ratios=record.ratios)
    yield _Section("Limits")
    yield from map(Paragraph, methods.limits(study))
    yield _Section("Supplement")
    yield TextTable("", "The study’s settings", cohort.settings_table(study), 2)
    items = pd.DataFrame(checklist(study, record, horizon)).set_axis(
        ["Item", "Topic", "In this study"], axis=1
    )
    yield TextTable("", "TRIPOD+AI checklist. The blanks are for the author", items, 3)


def _text(text: object) -> str:
    return _UNWRITABLE.sub(" ", str(text))


def _blank(title: str) -> Document:
    document = docx.Document()
    about, page = document.core_properties, document.sections[0]
    about.author, about.comments, about.title = "Riskcore", "", _text(title)[:_LONGEST_TITLE]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2)
    document.styles["Normal"].font.name = "Calibri"
    for name, font, size, after in (
        ("Note", None, 9, 10),
        ("Cell", None, 9, 1),
        ("Formula", "Courier New", 8, 10),
    ):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.name, style.font.size = document.styles["Normal"], font, Pt(size)
        style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(after), 1
    document.add_heading(_text(title), 0)
    return document


def _table(document: Document, block: TextTable) -> None:
    rows = [list(map(_text, row)) for row in (block.table.columns, *block.table.to_numpy())]
    table, style = document.add_table(len(rows), len(rows[0]), "Table Grid"), document.styles["Cell"].style_id
    # A column's share of the page grows with its longest cell, though more slowly, since long cells wrap.
    shares = [max(max(map(len, column)), 4) ** 0.6 for column in zip(*rows, strict=True)]
    widths = [Cm(17 * share / sum(shares)) for share in shares]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for i, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        for j, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph, cell.width = cell.paragraphs[0], widths[j]
            # Setting a style by its name searches every style, which takes minutes for a wide cohort.
            paragraph._p.style = style
            paragraph.alignment = None if j < block.words else WD_ALIGN_PARAGRAPH.RIGHT
            paragraph.add_run(text).bold = i == 0 or None
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on each page
    document.add_paragraph(style="Cell")
