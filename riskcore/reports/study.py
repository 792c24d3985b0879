"""A study as one HTML file that opens offline, prints well and holds no patient's row."""

from base64 import b64encode
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.io import to_json
from plotly.offline import get_plotlyjs

from riskcore.charts.theme import CONFIG
from riskcore.cohort import to_csv
from riskcore.reports import cohort, methods, results, scrutiny
from riskcore.reports.evidence import study_evidence_at
from riskcore.reports.exhibit import Exhibit
from riskcore.reports.model import model_section
from riskcore.reports.tables import html_table
from riskcore.reports.tripod import checklist
from riskcore.store import Record, aggregate_only
from riskcore.study import StudyData, Table, at_horizon
from riskcore.wording import words
from riskcore.wording.verdict import QUESTIONS

#: The width of the text in pixels, which fits A4 and Letter. Charts are drawn to it, on screen too.
WIDTH = 700


def study_report(study: StudyData, record: Record) -> str:
    study = aggregate_only(study)
    horizon = record.main_horizon(study.horizons)
    saved = record.cutoff(horizon)
    evidence = study_evidence_at(study, study.tables, horizon, saved.risk if saved else None)
    centres = None
    if study.spec.centre and Table.CENTRES in study.tables:
        table = at_horizon(study.tables[Table.CENTRES], horizon)
        centres = scrutiny.subgroup_sentence(table), scrutiny.forest(table, "centre")
    environment = Environment(
        loader=PackageLoader("riskcore.reports"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"drawn": _drawn, "csv": _csv, "table": _table}
    return environment.get_template("study.html").render(
        study=study,
        name=record.name,
        horizon=horizon,
        evidence=evidence,
        with_short_form=study_evidence_at(
            study, study.tables, horizon, None, also=["short"] if methods.short_form(study) else []
        ),
        questions=QUESTIONS,
        centres=centres,
        flow=Markup(cohort.flow_html(study)),
        checklist=checklist(study, record, horizon),
        model_section=model_section(study, horizon),
        plotly=Markup(get_plotlyjs()),
        config=CONFIG,
        width=WIDTH,
        cohort=cohort,
        methods=methods,
        results=results,
        scrutiny=scrutiny,
        words=words,
    )


def _drawn(exhibit: Exhibit, across: int) -> Markup:
    """The figure as JSON, in which Plotly escapes whatever could end a script."""
    figure = exhibit.figure.update_layout(
        width=WIDTH // across - 8 * (across > 1), font_size=12 if across < 3 else 10
    )
    if across > 1:
        figure.update_layout(height=int(0.8 * figure.layout.height))
    return Markup(to_json(figure))


def _csv(table: pd.DataFrame) -> str:
    return f"data:text/csv;base64,{b64encode(to_csv(table)).decode()}"


def _table(cells: pd.DataFrame, *options: Any) -> Markup:
    return Markup(html_table(cells, *options))
