"""The two threshold lines. They are settings of the view, so every page names the same hero."""

import streamlit as st

from riskcore.stats.metrics.selection import LOWER, UPPER
from riskcore.ui import link


def lines() -> tuple[float, float]:
    """The lower and the upper line, as in the link."""
    lower, upper = (
        st.session_state[link.number(name, 0, 1, at)] for name, at in (("lower", LOWER), ("upper", UPPER))
    )
    return lower, upper


def sliders() -> None:
    """A slider for each line. The page must have asked for `lines` first."""
    labels = {"lower": "Lower line: both rates must reach", "upper": "Upper line: one of them must reach"}
    for column, (name, label) in zip(st.columns(2, gap="large"), labels.items(), strict=True):
        column.slider(label, 0.0, 1.0, step=0.01, format="percent", key=link.key(name))
