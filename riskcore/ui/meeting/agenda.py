"""The Meeting page: the decision, the list of views, and their file."""

import streamlit as st

from riskcore.reports.meeting import decision
from riskcore.reports.model import Cells, Paragraph
from riskcore.ui import show
from riskcore.ui.access import View
from riskcore.ui.text import md


def decisions(view: View) -> None:
    for block in decision.decision_blocks(view.study, view.record):
        match block:
            case Paragraph():
                (st.caption if block.quiet else st.markdown)(md(block.text))
            case Cells():
                st.markdown(f"**{md(block.title)}**")
                show.table(block.table, block.words)
