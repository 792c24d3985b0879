"""The verdict and its four views, alike for a study, another cohort and anybody's risks."""

from collections.abc import Callable, Mapping, Sequence
from html import escape

import streamlit as st

from riskcore.charts.theme import GREEN, MUTED, ORANGE
from riskcore.paths import ASSETS
from riskcore.reports.downloads import named
from riskcore.reports.evidence import FIGURES, Evidence
from riskcore.reports.exhibit import Exhibit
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


def exhibits(*shown: Exhibit) -> None:
    """Side by side, where the screen is wide enough."""
    with st.container(horizontal=True, gap="medium"):
        for exhibit in shown:
            with st.container(gap="xsmall", key=f"exhibit-{exhibit.name}"):
                st.markdown(f"**{md(exhibit.title)}**")
                show.chart(exhibit.figure, exhibit.data, exhibit.name)
                show.note(exhibit.caption)


def figures(evidence: Evidence, names: Sequence[str]) -> None:
    show.table(evidence.figures(names))
    show.note(evidence.methods(names))


def data(evidence: Evidence) -> None:
    exhibits(evidence.sample_size())
    st.markdown("**All the figures**")
    figures(evidence, list(FIGURES))
    table = at_horizon(evidence.tables[Table.INTERVALS], evidence.horizon)
    shown = table.replace(
        {"model": dict(evidence.models), "figure": {key: own[2] for key, own in FIGURES.items()}}
    )
    show.download(named(shown[table["model"].isin(evidence.models)]), "intervals")


def discrimination(evidence: Evidence) -> None:
    sentences = [
        evidence.against_baseline() if "baseline" in evidence.models else None,
        evidence.moved_cutoff(),
    ]
    if any(sentences):
        st.markdown(md(" ".join(filter(None, sentences))))
    exhibits(evidence.roc(), evidence.precision_recall())
    figures(evidence, ["auc", "auc_gain", "ap"])


def calibration(evidence: Evidence) -> None:
    exhibits(evidence.calibration(), evidence.distribution())
    figures(evidence, ["oe", "slope", "intercept", "brier", "scaled_brier"])


def benefit(evidence: Evidence) -> None:
    exhibits(evidence.decision())


VIEWS: dict[str, Callable[[Evidence], None]] = {
    "data": data,
    "discrimination": discrimination,
    "calibration": calibration,
    "benefit": benefit,
}
