"""Whatever is removed can be brought back, for as long as the user stays on the page."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st
from pydantic import BaseModel

from riskcore.base.errors import RiskcoreError
from riskcore.ui import state
from riskcore.ui.text import md

T = TypeVar("T")


def offer(what: str, bring_back: Callable[[], object]) -> None:
    """Say that `what`, such as "the view “Radars”", has been removed, beside a button that undoes it."""
    session = state.session()
    session.removals.append(state.Removal(what, bring_back))
    session.just_removed = True


def remove(what: str, update: Callable[[Callable[[T], T]], object], change: Callable[[T], T]) -> None:
    """Make a change that removes `what` from something stored, which `update` changes under its lock."""
    states: list[T] = []

    def noted(before: T) -> T:
        states[:] = before, change(before)
        return states[1]

    update(noted)
    if states and states[0] != states[1]:
        offer(what, lambda: update(lambda now: restored(states[0], states[1], now)))


def restored(before: Any, after: Any, now: Any) -> Any:
    """`now`, with what went between `before` and `after` back in its place. Later changes are kept."""
    if before == after:
        return now
    if now == after:
        return before
    if isinstance(now, BaseModel) and type(before) is type(after) is type(now):
        fields = {name: restored(getattr(before, name), getattr(after, name), own) for name, own in now}
        return now.model_copy(update=fields)
    if all(isinstance(each, tuple) for each in (before, after, now)) and all(e in before for e in after):
        items = list(now)
        for at, item in enumerate(before):
            if item not in after and item not in now:
                items.insert(at, item)
        return tuple(items)
    raise RiskcoreError("That cannot be undone, since the same setting has been changed again.")


def bar() -> None:
    """The latest removal, at the window's foot. The viewer must be known to have the study still."""
    session = state.session()
    session.just_removed = False
    if not session.removals:
        return
    with st.container(horizontal=True, vertical_alignment="center", width="content", key="undo"):
        st.markdown(md(f"Removed {session.removals[-1].what}."), width="content")
        undone = st.button("Undo", "undo-removal", type="tertiary", icon=":material/undo:")
        st.button("Close", "keep-removal", type="tertiary", on_click=session.removals.clear)
    if undone:
        try:
            session.removals.pop().bring_back()
        except RiskcoreError as error:
            state.toast(md(error))
        st.rerun()
