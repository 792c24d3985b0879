"""The one row of views, alike for a study's own patients, an uploaded cohort and a kept validation."""

from collections.abc import Callable

import streamlit as st

from riskcore.analysis.study import Table
from riskcore.output.charts.evidence_rows import differences_chart
from riskcore.output.reports import methods
from riskcore.output.reports.exhibit import Exhibit
from riskcore.output.reports.populations import difference_cells, difference_sentence, named_differences
from riskcore.ui import link, show, slide
from riskcore.ui.evidence import drift, groups, own, rivals, views
from riskcore.ui.evidence.on_screen import CohortOnScreen

MOST_DIFFERENCES = 15


def draw(shown: CohortOnScreen) -> None:
    """The row of those views that apply, and the chosen one."""
    offered: dict[str, tuple[str, Callable[[CohortOnScreen], None], bool]] = {
        "performance": ("Performance", _performance, True),
        "subgroups": ("By group and over time", _where_and_when, True),
        "rivals": ("Rivals", rivals.rivals_view, rivals.applies(shown)),
    }
    with st.container(key="evidence-tabs", gap=None):
        chosen = link.tabs("view", {name: title for name, (title, _, applies) in offered.items() if applies})
    offered[chosen][1](shown)


def _where_and_when(shown: CohortOnScreen) -> None:
    st.subheader("By group", anchor=False)
    groups.groups(shown)
    st.subheader("Does it still hold?", anchor=False)
    drift.still_holds(shown)


def _about_data(shown: CohortOnScreen) -> None:
    if Table.DIFFERENCES in shown.evidence.tables:
        _differences(shown)
    if shown.own and (short_form := methods.short_form(shown.view.study)):
        show.note(short_form)


def _differences(shown: CohortOnScreen) -> None:
    table = named_differences(shown.view.study, shown.evidence.tables[Table.DIFFERENCES])
    show.answer(difference_sentence(table))
    caption = "The difference of the means, in standard deviations. Within the grey band it is small."
    figure = differences_chart(table.dropna(subset="difference").head(MOST_DIFFERENCES))
    title = "The largest differences from the study’s cohort"
    show.exhibits(Exhibit(figure, table, caption, title, "differences"))
    with st.expander("Every predictor in both cohorts"):
        show.table(difference_cells(table))


def _performance(shown: CohortOnScreen) -> None:
    slide.opens_with("verdict")
    views.performance(own.with_overlay(shown), lambda: _about_data(shown))
