"""The one field for a number. It is typed as text: a browser's own field reads "7,5" as 75, and "2o" as 2.

A slip stays in its field, with the reason beneath, and no button acts until it has been put right.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text
from riskcore.data.cohort.columns.numbers import has_doubtful_comma, to_number
from riskcore.data.cohort.limits import MAX_NUMBER
from riskcore.ui import link, state
from riskcore.ui.text import md


def _read(text: str, low: float | None, high: float | None, whole: bool) -> float:
    bare = text.removesuffix("%").strip() if high and high <= 100 and not whole else text
    if has_doubtful_comma(bare):
        raise RiskcoreError(
            f"“{text}” could be {bare.replace(',', '')} or {bare.replace(',', '.')}. Type one."
        )
    value = to_number(bare)
    least, most = -MAX_NUMBER if low is None else low, MAX_NUMBER if high is None else high
    if value is not None and least <= value <= most and not (whole and value % 1):
        return int(value) if whole else value
    wanted = "a whole number" if whole else "a number"
    if low is not None:
        wanted += f" of {low:g} or more" if high is None else f" from {low:g} to {high:,.10g}"
    raise RiskcoreError(f"“{text}” is not {wanted}. Correct it to go on." if text else f"Type {wanted}.")


def field(
    label: str,
    low: float | None = None,
    high: float | None = None,
    *,
    key: str,
    default: float | None = None,
    whole: bool = False,
    on_change: Callable[[], None] | None = None,
    width: Any = "stretch",
    **options: Any,
) -> Any:
    """The last number that was accepted, which `st.session_state` has under `key`, as for any widget.

    It may be emptied, which gives None, only if a `placeholder` says what that means.
    """
    typed, slips = f"{key}/typed", state.session().slips
    value = st.session_state.setdefault(key, default)

    def changed() -> None:
        text = st.session_state[typed].strip()
        slips.pop(typed, None)
        try:
            is_unset = not text and "placeholder" in options
            st.session_state[key] = None if is_unset else _read(text, low, high, whole)
        except RiskcoreError as error:
            slips[typed] = state.Slip(text, str(error), value)
        else:
            if on_change:
                on_change()

    if typed in slips and slips[typed].in_place_of != value:
        del slips[typed]
    slip = slips.get(typed)
    state.hold(typed, slip.text if slip else "" if value is None else number_text(value))
    with st.container(gap="xsmall", width=width):
        st.text_input(label, key=typed, on_change=changed, autocomplete="off", **options)
        if slip:
            st.html('<span class="slip"></span>')
            st.error(md(slip.reason), icon=":material/error:")
    return value


def setting(label: str, name: str, low: float, high: float, default: float | None, **options: Any) -> Any:
    """A number that is one of the view's settings."""
    key = link.number(name, low, high, default, optional="placeholder" in options)
    return field(
        label, low, high, key=key, on_change=lambda: link.put(name, st.session_state[key]), **options
    )
