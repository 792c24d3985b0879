"""The links between a study and its newer versions."""

import streamlit as st

from riskcore import store
from riskcore.base.formats import shown
from riskcore.ui import access
from riskcore.ui.routes import Route, page_path
from riskcore.ui.text import md

#: The pages on which somebody may be about to rely on the model.
_PAGES = ("model", "evidence", "cut_off", "meeting", "patient", "share")


def draw(entry: access.Entry, route: Route) -> None:
    """Anybody learns that there is a newer version. Only its owner gets its name and a link."""
    if route.name not in _PAGES:
        return
    if newer := store.newer_versions(entry.record):
        latest = list(newer.values())[-1]
        ask = "" if access.owns(latest) else " Ask the owner for its link."
        with st.container(border=True, gap="xxsmall"):
            st.markdown(
                f":material/update: **A newer version of this model exists**, made on"
                f" {shown(latest.created)}. This study’s risks are unchanged.{ask}"
            )
            _links(newer, route, "")
    if route.name in ("model", "evidence"):
        _links(store.earlier_version(entry.record), route, "Updated from ")


def _links(studies: dict[str, store.Record], route: Route, opening: str) -> None:
    for study_id, record in studies.items():
        if access.owns(record):
            st.page_link(
                page_path(route.name),
                label=f"{opening}“{md(record.name)}”",
                icon=":material/history:" if opening else ":material/arrow_forward:",
                query_params={"study": study_id},
            )
