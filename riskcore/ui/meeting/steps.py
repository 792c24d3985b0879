"""In Present, the meeting's views one after another, and then the decision. Each is its live page."""

from html import escape
from typing import NoReturn

import streamlit as st

from riskcore.base.formats import count
from riskcore.store.kept_view import KeptView
from riskcore.ui import link, routes
from riskcore.ui.access import Entry


def open_view(view: KeptView, present: bool = True) -> NoReturn:
    """Go to a meeting's view, with its settings as they were kept, whatever has been tried since."""
    known = view.page in {route.name for route in routes.ROUTES}
    step = {"present": "1", "item": view.id} if present else {}
    query = link.carried() | link.restored(view.settings) | step
    st.switch_page(routes.page_path(view.page if known else "meeting"), query_params=query)


def step_bar(entry: Entry, page: str) -> None:
    views = entry.record.meeting
    ids = [view.id for view in views]
    at = ids.index(step) if (step := st.query_params.get("item")) in ids else -1
    if page == "meeting" and at >= 0:
        at = len(views)
    with st.container(horizontal=True, vertical_alignment="center", key="meeting-steps"):
        back = st.button("Back", key="step-back", icon=":material/arrow_back:", disabled=at <= 0)
        st.html(f"<p>{_caption(views, at, page)}</p>", width="stretch")
        forward = st.button(
            "Next",
            key="step-next",
            icon=":material/arrow_forward:",
            icon_position="right",
            disabled=at == len(views),
        )
    if forward and at == len(views) - 1:
        routes.go("meeting")
    if (back and at > 0) or (forward and at < len(views)):
        open_view(views[at + 1 if forward else at - 1])


def _caption(views: tuple[KeptView, ...], at: int, page: str) -> str:
    if at < 0:
        return f"The meeting has {count(len(views), 'view')}. The arrow keys step through the list."
    if at == len(views):
        return "<b>The decision</b>"
    aside = "" if views[at].page == page else "Away from "
    return f"<b>{aside}{at + 1} of {len(views)}</b> &ensp;{escape(views[at].note or views[at].title)}"
