"""“Add to the meeting”. The view is stored at once, and the browser then sends a copy of what it shows."""

from typing import Any

import streamlit as st

from riskcore import store
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count
from riskcore.base.paths import ASSETS
from riskcore.store import meeting
from riskcore.store.kept_view import KeptView, Part, packed
from riskcore.ui import access, link, state
from riskcore.ui.routes import Route
from riskcore.ui.text import md

LONGEST_NOTE = 500
#: These views are of a file that is only in the uploader, so no link leads back to them.
_UPLOADS = ("external", "evaluate")
_AWAITED = "meeting/awaited"


def add_button(entry: access.Entry, route: Route) -> None:
    # A new key after each addition closes the panel and empties the note.
    key = f"meeting/add/{route.name}/{st.session_state.get('meeting/added', 0)}"
    with (
        st.popover("Add to the meeting", icon=":material/playlist_add:", type="tertiary", key=key),
        st.form(f"{key}/form", border=False, width=340),
    ):
        st.text_input(
            "Note", key=f"{key}/note", max_chars=LONGEST_NOTE, placeholder="What this view shows the team"
        )
        kept = (
            "The view is kept with its settings and a copy of what it shows."
            if route.meeting == "copied"
            else "Only the way to this page is kept, and nothing that is on it."
        )
        st.caption(f"{kept} The note goes wherever the study does, so name no patient in it.")
        st.form_submit_button("Add this view", type="primary", on_click=_add, args=(entry.id, route, key))


def _add(study_id: str, route: Route, key: str) -> None:
    settings = link.settings()
    title = ": ".join(filter(None, [route.title, state.session().tab]))
    view = KeptView(
        page=route.name, settings=settings, title=title, note=st.session_state[f"{key}/note"].strip()
    )
    try:
        if settings.get("evidence") in _UPLOADS:
            raise RiskcoreError(
                "An uploaded file is not kept, so this view could not be shown again. Keep the validation,"
                " choose it under “Evidence from”, and add that."
            )
        meeting.add_view(study_id, view)
    except RiskcoreError as error:
        st.session_state["meeting/refused"] = str(error)
        return
    st.session_state["meeting/added"] = st.session_state.get("meeting/added", 0) + 1
    st.session_state[_AWAITED] = study_id, view


def finish_adding(entry: access.Entry, route: Route) -> None:
    """Once the page is drawn, copy the view just added. If the user has moved on, it stays without a copy."""
    if refused := st.session_state.pop("meeting/refused", None):
        st.toast(md(refused), icon=":material/error:", duration="long")
    study_id, view = st.session_state.get(_AWAITED, (None, None))
    if view is None:
        return
    if route.meeting == "copied" and (study_id, view.page, view.settings) == (
        entry.id,
        route.name,
        link.settings(),
    ):
        copier = st.components.v2.component("copy_view", js=(ASSETS / "copy_view.js").read_text())
        key = f"meeting-copy-{view.id}"
        copied = copier(key=key, on_copied_change=lambda: None).get("copied")
        if not copied:
            return
        meeting.change_view(entry.id, view.id, parts=tuple(map(_part, copied["parts"])))
    del st.session_state[_AWAITED]
    st.toast(f"Added to the meeting, which now has {count(len(store.record(study_id).meeting), 'view')}.")


def _part(fields: dict[str, Any]) -> Part:
    return Part.model_validate(
        fields | ({"text": packed(fields["text"])} if fields["kind"] == "picture" else {})
    )
