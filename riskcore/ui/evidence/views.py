"""The verdict and the charts behind it, alike for a study, another cohort and anybody's risks."""

from collections.abc import Callable
from functools import partial
from html import escape
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from riskcore.analysis.study import Table, at_horizon
from riskcore.base.paths import ASSETS
from riskcore.output.charts.theme import GREEN, MUTED, ORANGE
from riskcore.output.reports.downloads import named
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibits import in_view
from riskcore.output.wording.verdict import QUESTIONS, Line
from riskcore.stats.metrics.figures import FIGURES
from riskcore.ui import link, show
from riskcore.ui.text import md

#: The sections of a model's performance, which are named as the verdict's questions are.
_SECTIONS = {
    "discrimination": "Telling apart",
    "calibration": "Calibration",
    "benefit": "Benefit",
    "data": "Data",
}
_MARKS = {"yes": ("✓", GREEN), "partly": ("≈", "#8A6100"), "no": ("✕", ORANGE), "unsure": ("?", MUTED)}


def verdict(evidence: Evidence) -> DeltaGenerator:
    """Show the verdict, whose questions open their sections. Returns a place for one more."""

    def open_view(name: str) -> None:
        link.put("view", "performance")
        st.session_state["scroll to evidence"] = f"section-{name}"

    show.answer(evidence.advice())
    with st.container(gap="xsmall", border=True, key="verdict"):
        for name, line in evidence.verdict().items():
            verdict_row(name, QUESTIONS[name], line, partial(open_view, name))
        further = st.empty()
    st.html(f"<style>{(ASSETS / 'evidence.css').read_text()}</style>")
    return further


def verdict_row(name: str, question: str, line: Line, on_click: Callable[[], None]) -> None:
    mark, colour = _MARKS[line.grade]
    left, right = st.columns([1, 3.6], gap="xsmall")
    left.button(f":primary[**{question}**]", key=f"ask-{name}", type="tertiary", on_click=on_click)
    right.html(f'<b style="color:{colour}">{mark} {escape(line.answer)}.</b> {escape(line.reason)}')


def performance(evidence: Evidence, about_data: Callable[[], None] | None = None) -> None:
    """Draw the charts and figures behind each answer. `about_data` draws what else the cohort has."""
    for name in (each for each in _SECTIONS if each in evidence.verdict()):
        with st.container(key=f"section-{name}"):
            st.subheader(_SECTIONS[name], anchor=False)
            if name == "data" and about_data:
                about_data()
            _section(evidence, name)
    if target := st.session_state.pop("scroll to evidence", None):
        # The comment makes each script a new one, since the browser runs the same one only once.
        script = f"{(ASSETS / 'scroll.js').read_text()}riskcoreScroll('{target}') // {uuid4().hex}"
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _section(evidence: Evidence, view: str) -> None:
    """The exhibits and the figures of merit that are declared for it."""
    if view == "discrimination" and (
        said := f"{evidence.against_baseline()} {evidence.moved_cutoff()}".strip()
    ):
        st.markdown(md(said))
    show.exhibits(*in_view(evidence, view))
    if view == "data":
        st.markdown("**All the figures**")
    if len(figures := evidence.figures(view)):
        show.table(figures)
        show.note(evidence.methods(view))
    if view == "data":
        table = at_horizon(evidence.tables[Table.INTERVALS], evidence.horizon)
        names = {"model": evidence.models, "figure": {key: each.short for key, each in FIGURES.items()}}
        show.download(named(table[table["model"].isin(evidence.models)].replace(names)), "intervals")
