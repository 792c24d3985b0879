"""The verdict and its four views, alike for a study, another cohort and anybody's risks."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from riskcore.charts.theme import GREEN, MUTED, ORANGE
from riskcore.metrics.figures import FIGURES
from riskcore.paths import ASSETS
from riskcore.reports.downloads import named
from riskcore.reports.evidence import Evidence
from riskcore.reports.exhibits import in_view
from riskcore.study import Table, at_horizon
from riskcore.ui import link, show
from riskcore.ui.text import md
from riskcore.wording.verdict import QUESTIONS

TITLES = {
    "data": "Data",
    "discrimination": "Telling apart",
    "calibration": "Calibration",
    "benefit": "Benefit",
}
_MARKS = {"yes": ("✓", GREEN), "partly": ("≈", "#8A6100"), "no": ("✕", ORANGE), "unsure": ("?", MUTED)}


def verdict(evidence: Evidence, tabs: str) -> None:
    """Each question is a button that opens its view in the row of `tabs`, and scrolls to it."""

    def open_view(name: str) -> None:
        link.put(tabs, name)
        st.session_state["scroll to evidence"] = True

    with st.container(gap="xsmall", border=True, key="verdict"):
        for name, line in evidence.verdict().items():
            mark, colour = _MARKS[line.grade]
            question, answer = st.columns([1, 3.6], gap="xsmall")
            label = f":primary[**{QUESTIONS[name]}**]"
            question.button(label, key=f"ask-{name}", type="tertiary", on_click=open_view, args=(name,))
            answer.html(f'<b style="color:{colour}">{mark} {escape(line.answer)}.</b> {escape(line.reason)}')
    st.html(f"<style>{(ASSETS / 'evidence.css').read_text()}</style>")


def tabs(name: str, titles: Mapping[str, str]) -> str:
    with st.container(key="evidence-tabs", gap=None):
        chosen = link.tabs(name, titles)
        if st.session_state.pop("scroll to evidence", False):
            # The comment makes each script a new one, since the browser runs the same one only once.
            scroll = "document.querySelector('.st-key-evidence-tabs').scrollIntoView({behavior: 'smooth'})"
            st.html(
                f"<script>setTimeout(() => {scroll}, 400) // {chosen}</script>", unsafe_allow_javascript=True
            )
    return chosen


def draw(evidence: Evidence, view: str) -> None:
    """One of `TITLES`: the exhibits and the figures of merit that are declared for it."""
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
