"""What a session keeps from one run of a page to the next."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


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


def remembered(
    slot: str, inputs: object, work: Callable[[], T], doing: str = "Working out the evidence"
) -> T:
    """The last result, while its inputs are unchanged. Unlike a cache, it ends with the session."""
    if slot not in st.session_state or st.session_state[slot][0] != inputs:
        with st.spinner(doing):
            st.session_state[slot] = inputs, work()
    return st.session_state[slot][1]
