"""The few things that every page draws. All take plain text, and escape it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from riskcore.charts.theme import CONFIG
from riskcore.cohort import to_csv
from riskcore.errors import RiskcoreError
from riskcore.notices import Notice
from riskcore.reports.tables import html_table
from riskcore.studies import words
from riskcore.studies.study import Study
from riskcore.studies.verdict import caveat
from riskcore.ui import link
from riskcore.ui.text import md


def answer(sentence: str) -> None:
    """The computed sentence with which a page, or a view of it, opens."""
    st.html(f'<p class="answer">{escape(sentence)}</p>')


def note(text: str) -> None:
    st.caption(md(text))


def chart(figure: go.Figure, data: pd.DataFrame | None, name: str, **options: Any) -> Any:
    """A chart, with the table behind it to download. `name` names both files, and is unique on the page."""
    if link.presenting():
        figure.update_layout(font_size=19, height=int(figure.layout.height * 1.2))
    config = CONFIG | {"toImageButtonOptions": CONFIG["toImageButtonOptions"] | {"filename": name}}
    with st.container(gap=None):
        event = st.plotly_chart(figure, theme=None, config=config, key=f"chart-{name}", **options)
        if data is not None:
            download(data, name)
    return event


def download(data: pd.DataFrame, name: str) -> None:
    if not link.presenting():
        with st.container(horizontal=True, horizontal_alignment="right"):
            st.download_button(
                "CSV",
                lambda: to_csv(data),
                f"{name}.csv",
                "text/csv",
                key=f"csv-{name}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
                size="small",
            )


def table(cells: pd.DataFrame, words: int = 1, marked: Collection[int] = ()) -> None:
    st.html(html_table(cells, words, marked))


def notices(found: Iterable[Notice]) -> None:
    """Warnings are in plain sight, and the rest is folded away."""
    found = list(found)
    for notice in found:
        if notice.severity == "warning":
            st.warning(md(notice.message), icon=":material/warning:")
    if notes := [notice for notice in found if notice.severity == "info"]:
        with st.expander(f"{len(notes)} note{'s' * (len(notes) > 1)} on what was decided"):
            st.markdown("\n".join(f"- {md(notice.message)}" for notice in notes))


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal in place, and go on with the rest of the page."""
    try:
        yield
    except RiskcoreError as error:
        st.error(md(error), icon=":material/error:")


def doubt(study: Study, horizon: float | None) -> None:
    """For a page that acts on the model's risks."""
    if found := caveat(study.tables, horizon):
        st.warning(f"{found} The Evidence page says more.", icon=":material/warning:")


def horizon_picker(study: Study) -> float | None:
    """The horizon that the page is about, shared by all pages. A yes/no study draws nothing."""
    horizons = [each for each in study.horizons if each is not None]
    if len(horizons) < 2:
        return study.horizons[0]
    key = link.choice("horizon", horizons, horizons[len(horizons) // 2])
    chosen = st.select_slider(
        "Risk by when", horizons, key=key, format_func=lambda each: words.horizon(study, each)
    )
    return float(chosen)
