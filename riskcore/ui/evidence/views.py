"""The verdict and its four views, alike for a study, another cohort and anybody's risks."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from riskcore.charts.theme import GREEN, MUTED, ORANGE
from riskcore.reports.evidence import Evidence
from riskcore.reports.exhibit import Exhibit
from riskcore.studies.study import at_horizon
from riskcore.studies.verdict import QUESTIONS
from riskcore.ui import link, show
from riskcore.ui.text import md

TITLES = {
    "data": "Data",
    "discrimination": "Telling apart",
    "calibration": "Calibration",
    "benefit": "Benefit",
}
_MARKS = {"yes": ("✓", GREEN), "partly": ("≈", "#8A6100"), "no": ("✕", ORANGE), "unsure": ("?", MUTED)}


def verdict(evidence: Evidence, tabs: str) -> None:
    """Each question is a button that opens its view in the row of `tabs`."""
    with st.container(gap="xsmall", border=True):
        for name, line in evidence.verdict().items():
            mark, colour = _MARKS[line.grade]
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(width=290 if link.presenting() else 225):
                    st.button(
                        f":primary[**{QUESTIONS[name]}**]",
                        key=f"{tabs}-{name}",
                        type="tertiary",
                        icon=":material/south:",
                        on_click=link.put,
                        args=(tabs, name),
                    )
                st.html(
                    f'<b style="color:{colour}">{mark} {escape(line.answer)}.</b> {escape(line.reason)}',
                    width="stretch",
                )


def exhibits(*shown: Exhibit) -> None:
    """Side by side, where the screen is wide enough."""
    with st.container(horizontal=True, gap="medium"):
        for exhibit in shown:
            with st.container(gap="xsmall", key=f"exhibit-{exhibit.name}"):
                st.markdown(f"**{md(exhibit.title)}**")
                show.chart(exhibit.figure, exhibit.data, exhibit.name)
                show.note(exhibit.caption)
    st.html('<style>div:has(> [class*="st-key-exhibit-"]) { flex: 1 1 26rem; min-width: 0 }</style>')


def figures(evidence: Evidence, names: Sequence[str]) -> None:
    show.table(evidence.figures(names))
    show.note(evidence.methods(names))


def data(evidence: Evidence) -> None:
    exhibits(evidence.sample_size())
    figures(
        Evidence(evidence.tables, evidence.horizon, {"risk": "In the patients who check it"}),
        ["observed_risk"],
    )
    show.download(at_horizon(evidence.tables["intervals"], evidence.horizon), "intervals")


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
