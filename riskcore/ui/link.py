"""The address bar holds the study and the view's settings, so a pasted link opens the same view.

Each function takes a setting's name in the link and returns the key for its widget. The widget starts
from the link, or else from where this session last left it. Nothing about a patient may go through here.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from riskcore.ui.state import hold

T = TypeVar("T")
#: What every link between pages carries along.
_CARRIED = ("study", "share", "present")


def carried() -> dict[str, str]:
    return {name: st.query_params[name] for name in _CARRIED if name in st.query_params}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def key(name: str) -> str:
    return f"view/{st.query_params.get('study', '')}/{name}"


def _bind(name: str, default: T, parse: Callable[[str], T]) -> str:
    own, remembered = key(name), st.session_state.setdefault("remembered", {})
    linked = own not in st.session_state and name in st.query_params
    text = st.query_params[name] if linked else _text(st.session_state.get(own, remembered.get(own, default)))
    try:
        value = parse(text)
    except (KeyError, ValueError):
        value = default
        if linked:
            st.toast(f"The link's setting “{name}” does not fit this study, so its default is shown.")
    remembered[own] = value
    hold(own, value)
    if st.query_params.get(name, "") != _text(value):
        st.query_params[name] = _text(value)
    return own


def choice(name: str, options: Sequence[T], default: T) -> str:
    """For a selectbox, radio or select slider. The default may be None, for no choice yet."""
    return _bind(name, default, {_text(option): option for option in (*options, default)}.__getitem__)


def choices(name: str, options: Sequence[str]) -> str:
    """For a multiselect, whose options must hold no comma."""
    own = key(name)
    if own not in st.session_state:
        st.session_state[own] = st.query_params.get(name, "").split(",")
    hold(own, [each for each in st.session_state[own] if each in options])
    if st.query_params.get(name, "") != (text := ",".join(st.session_state[own])):
        st.query_params[name] = text
    return own


def number(name: str, low: float, high: float, default: float) -> str:
    def parse(text: str) -> float:
        if not low <= float(text) <= high:
            raise ValueError
        return float(text)

    return _bind(name, default, parse)


def flag(name: str, default: bool = False) -> str:
    return choice(name, (False, True), default)


def put(name: str, value: Any) -> None:
    """Change a setting, from a callback."""
    st.session_state[key(name)] = value


def tabs(name: str, titles: Mapping[str, str]) -> str:
    """A row of views, of which only the chosen one is to be drawn. The name must be the page's own."""
    options = list(titles)
    own = choice(name, options, options[0])
    chosen = st.segmented_control(
        "View", options, format_func=titles.__getitem__, key=own, required=True, label_visibility="collapsed"
    )
    return str(chosen)


def presenting() -> bool:
    return st.query_params.get("present") == "1"
