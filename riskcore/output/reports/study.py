"""A study as one HTML file that opens offline and prints well."""

from base64 import b64encode
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.io import to_json
from plotly.offline import get_plotlyjs

from riskcore.analysis.evidence.ranking import with_standing
from riskcore.analysis.study import ReleasedStudy, Table, at_horizon, require_released
from riskcore.base.paths import ASSETS
from riskcore.data.cohort import to_csv
from riskcore.output.charts.radar import key_html
from riskcore.output.charts.theme import CONFIG
from riskcore.output.reports import cohort, hero, methods, subgroups
from riskcore.output.reports.elsewhere.cohorts import elsewhere_section
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibit import Exhibit
from riskcore.output.reports.exhibits import in_section
from riskcore.output.reports.meeting.decision import decision_section
from riskcore.output.reports.model import model_section
from riskcore.output.reports.published import published_sections
from riskcore.output.reports.rivals import rivals_section, versions_sentence
from riskcore.output.reports.tables import html_table
from riskcore.output.reports.tripod import checklist
from riskcore.output.wording import words
from riskcore.output.wording.checks import where_checked
from riskcore.output.wording.verdict import QUESTIONS
from riskcore.output.wording.withheld import what_it_holds
from riskcore.store import Record

#: The width of the text in pixels, which fits A4 and Letter. Charts are drawn to it, on screen too.
WIDTH = 700


def study_report(study: ReleasedStudy, record: Record) -> str:
    require_released(study)
    horizon = record.main_horizon(study.horizons)
    saved = record.cutoff(horizon)
    evidence = Evidence(study.tables, study, horizon, saved.risk if saved else None)
    environment = Environment(
        loader=PackageLoader("riskcore.output.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"drawn": _drawn, "csv": _csv, "table": _table}
    render = partial(
        environment.get_template("study.html").render,
        study=study,
        name=record.name,
        holds=what_it_holds(study),
        horizon=horizon,
        versions=versions_sentence(study, record),
        plotly=Markup(get_plotlyjs()),
        config=CONFIG,
        width=WIDTH,
        radar_style=Markup((ASSETS / "radars.css").read_text()),
        words=words,
    )
    if not study.has_cohort:
        return render(sections=published_sections(study, record))
    return render(
        evidence=evidence,
        with_short_form=replace(evidence, also="short") if methods.short_form(study) else evidence,
        section=partial(in_section, evidence),
        questions=QUESTIONS,
        centres=at_horizon(study.tables[Table.CENTRES], horizon) if Table.CENTRES in study.tables else None,
        flow=Markup(cohort.flow_html(study)),
        checklist=checklist(study, record, horizon),
        model_section=model_section(study, horizon, evidence.cutoff, ratios=record.ratios),
        decision_section=decision_section(study, record),
        where_checked=where_checked(study, horizon),
        elsewhere_section=elsewhere_section(study, record),
        rivals_section=list(rivals_section(study, record)),
        cohort=cohort,
        methods=methods,
        hero=hero,
        subgroups=subgroups,
        radar_key=_radar_key,
    )


def _radar_key(evidence: Evidence) -> Markup:
    table = with_standing(evidence.study.contest()[0], *evidence.lines)
    return Markup(key_html(table["standing"], *evidence.lines))


def _drawn(exhibit: Exhibit, width: int) -> Markup:
    """The figure as JSON, in which Plotly escapes whatever could end a script."""
    figure = exhibit.figure.update_layout(width=width, font_size=12)
    if width < WIDTH:
        figure.update_layout(height=int(0.8 * figure.layout.height))
    return Markup(to_json(figure))


def _csv(table: pd.DataFrame) -> str:
    return f"data:text/csv;base64,{b64encode(to_csv(table)).decode()}"


def _table(cells: pd.DataFrame, *options: Any) -> Markup:
    return Markup(html_table(cells, *options))
