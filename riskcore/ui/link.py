"""The address bar holds the study and the view's settings, so a pasted link opens the same view.

The session's store is the truth about a setting. A link writes to it on arrival, a widget when the user
changes it, and a callback through `put`. Each run then makes the widget and the address bar agree with it.

Each function takes a setting's name in the link, and returns the key for its widget, under which
`st.session_state` has its value. Nothing about a patient may go through here.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from riskcore.ui import state

T = TypeVar("T")
#: What every link between pages carries along. `item` is the meeting's view that is being presented.
_CARRIED = ("study", "share", "present", "item")
#: The settings that several pages go by. Every page's link holds them, so that no reload loses them.
_SHARED = ("lower", "upper", "horizon")


def carried() -> dict[str, str]:
    return {name: st.query_params[name] for name in _CARRIED if name in st.query_params}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, list):
        return ",".join(value)
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def key(name: str) -> str:
    return f"view/{st.query_params.get('study', '')}/{name}"


def begin_run(page: str) -> None:
    """Take into the store what the user has changed since the last run."""
    session = state.session()
    # A slide draws some settings with other widgets, which know nothing yet.
    if state.begin_run(f"{page} slide" if presenting() else page, st.query_params.get("study", "")):
        linked = {key(name): text for name, text in st.query_params.items() if name not in _CARRIED}
        session.settings |= linked
        session.unchecked |= linked.keys()
    for own in list(session.settings):
        _read_widget(own)
    for name in _SHARED:
        _write_link(name, session.settings.get(key(name), ""))


def _read_widget(own: str) -> None:
    session = state.session()
    if own in session.given and own in st.session_state and st.session_state[own] != session.given[own]:
        session.given[own] = st.session_state[own]
        session.settings[own] = _text(st.session_state[own])


def _write_link(name: str, text: str) -> None:
    if not text:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != text:
        st.query_params[name] = text


def _bind(name: str, default: T, parse: Callable[[str], T]) -> str:
    own, session = key(name), state.session()
    _read_widget(own)  # a fragment runs without `begin_run`
    try:
        value = parse(session.settings.get(own, _text(default)))
    except (KeyError, ValueError):
        value = default
        if own in session.unchecked:
            st.toast(f"The link's setting “{name}” does not fit this study, so its default is shown.")
    session.unchecked.discard(own)
    session.settings[own] = _text(value)
    state.hold(own, value)
    _write_link(name, _text(value))
    return own


def choice(name: str, options: Sequence[T], default: T) -> str:
    """For a selectbox, radio or select slider. The default may be None, for no choice yet."""
    return _bind(name, default, {_text(option): option for option in (*options, default)}.__getitem__)


def number(name: str, low: float, high: float, default: float | None, optional: bool = False) -> str:
    """An `optional` one may be unset, which gives None."""

    def parse(text: str) -> float | None:
        if optional and not text:
            return None
        if not low <= float(text) <= high:
            raise ValueError
        return float(text)

    return _bind(name, default, parse)


def per_horizon(name: str, horizon: float | None) -> None:
    """Keep a setting apart for each horizon. The link has that of the horizon on screen."""
    session, own = state.session(), key(name)
    last, aside = st.session_state.get(f"{own}/by horizon", (horizon, {}))
    if last != horizon and own not in session.unchecked:
        aside[last] = session.settings.pop(own, None)
        if aside.get(horizon) is not None:
            session.settings[own] = aside[horizon]
    st.session_state[f"{own}/by horizon"] = horizon, aside


def arrived_number(name: str, low: float, high: float) -> float | None:
    """A number that a link has just brought, and that no later link is to have."""
    if key(name) not in state.session().unchecked:
        return None
    value: float | None = st.session_state[number(name, low, high, None)]
    del state.session().settings[key(name)]
    _write_link(name, "")
    return value


def flag(name: str, default: bool = False) -> str:
    return choice(name, (False, True), default)


def put(name: str, value: Any) -> None:
    """Change a setting, from a callback."""
    state.session().settings[key(name)] = _text(value)
    st.session_state[key(name)] = value


def tabs(name: str, titles: Mapping[str, str]) -> str:
    """A row of views, of which only the chosen one is to be drawn. The name must be the page's own."""
    options = list(titles)
    own = choice(name, options, options[0])
    common: dict[str, Any] = {"format_func": titles.__getitem__, "key": own, "label_visibility": "collapsed"}
    if presenting():  # a slide has one row for all its controls
        chosen = st.selectbox("View", options, **common)
    else:
        chosen = st.segmented_control("View", options, required=True, **common)
    state.session().tab = titles[str(chosen)]
    return str(chosen)


def settings() -> dict[str, str]:
    """Those of the view on screen. One that is unset is empty, and so is in no link."""
    session, start = state.session(), key("")
    checked = {
        own.removeprefix(start): text
        for own, text in session.settings.items()
        if own.startswith(start) and own not in session.unchecked
    }
    return {name: text for name, text in checked.items() if name in st.query_params or not text}


def restored(kept: Mapping[str, str]) -> dict[str, str]:
    """Take up what `settings` once gave, on this page too. Returns its part of the link to go to."""
    session, own = state.session(), {name: text for name, text in kept.items() if name not in _CARRIED}
    session.settings |= {key(name): text for name, text in own.items()}
    session.place = None
    return {name: text for name, text in own.items() if text}


def presenting() -> bool:
    return st.query_params.get("present") == "1"
