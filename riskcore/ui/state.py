"""Widgets whose value is kept elsewhere."""

import streamlit as st


def hold(key: str, value: object) -> None:
    """Make a widget show this value. Setting it needlessly would wipe whatever is being typed into it."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
