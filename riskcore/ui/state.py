"""Widgets whose value is kept elsewhere."""

import streamlit as st


def arrive(page: str) -> None:
    """Each page makes its widgets anew, so what they were told on another page no longer counts."""
    if st.session_state.get("page") != page:
        st.session_state["page"], st.session_state["held"] = page, set()


def hold(key: str, value: object) -> None:
    """Make a widget show this value. Setting it needlessly would wipe whatever is being typed into it."""
    held = st.session_state["held"]
    if key not in held or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
        held.add(key)
