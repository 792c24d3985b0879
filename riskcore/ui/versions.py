"""A study's newer versions: the links, the earlier decision to review, and the note about the old one."""

import streamlit as st

from riskcore import store
from riskcore.actions.decide import EarlierDecision, carry_over, to_review
from riskcore.analysis.study import StudyData
from riskcore.analysis.validation.updating import changing_sides
from riskcore.base.formats import cutoff_text, shown
from riskcore.output.wording.decision import decision_sentence, labelled
from riskcore.output.wording.versions import note_to_holders, sides_cells, sides_sentence
from riskcore.ui import access, show
from riskcore.ui.routes import Route, page_path
from riskcore.ui.state import remembered
from riskcore.ui.text import md

#: The pages on which somebody may be about to rely on the model.
_PAGES = ("model", "evidence", "cut_off", "meeting", "patient", "share")


def draw(entry: access.Entry, route: Route) -> None:
    """Anybody learns that there is a newer version. Only its owner gets its name and a link."""
    if route.name not in _PAGES:
        return
    if made := store.superseded_on(entry.record):
        newer = store.newer_versions(entry.record)
        ask = (
            ""
            if any(map(access.owns, newer.values()))
            else f" Ask the owner for {'its link' if newer else 'it'}."
        )
        with st.container(border=True, gap="xxsmall"):
            st.markdown(
                f":material/update: **A newer version of this model exists**, made on"
                f" {shown(made)}. This study’s risks are unchanged.{ask}"
            )
            _links(newer, route, "")
    elif route.name != "cut_off" and _awaits_review(entry):
        st.page_link(
            page_path("cut_off"),
            label="The earlier version’s cut-off flags nobody here until the team has reviewed it",
            icon=":material/flag:",
            query_params={"study": entry.id},
        )
    if route.name in ("model", "evidence"):
        _links(store.earlier_version(entry.record), route, "Updated from ")


def _awaits_review(entry: access.Entry) -> bool:
    is_version = entry.record.parent and entry.is_owner and store.is_finished(entry.id)
    return bool(is_version and to_review(entry.record, store.manifest(entry.id).spec.horizons))


def _links(studies: dict[str, store.Record], route: Route, opening: str) -> None:
    for study_id, record in studies.items():
        if access.owns(record):
            st.page_link(
                page_path(route.name),
                label=f"{opening}“{md(record.name)}”",
                icon=":material/history:" if opening else ":material/arrow_forward:",
                query_params={"study": study_id},
            )


def review(view: access.View) -> None:
    """Offer the owner each decision of an earlier version, with what it would do under this one."""
    for earlier in to_review(view.record, view.study.horizons) if view.is_owner else ():
        with st.container(border=True), show.private():
            _review(view, earlier)


def _review(view: access.View, earlier: EarlierDecision) -> None:
    old, study = earlier.decision, view.own
    key = f"carry/{view.id}/{old.horizon}"
    st.subheader("The earlier version’s decision", anchor=False)
    said = f"For “{earlier.name}”: {decision_sentence(study, old)}{labelled('Its reason', old.reason)}"
    st.markdown(md(f"{said} It does not hold for this version until the team says so."))
    if study.patients:
        sides = remembered(
            f"{key}/sides",
            (earlier.study, old.ratio),
            lambda: changing_sides(store.load(earlier.study), study, old),
            "Counting who changes side",
        )
        st.markdown(f"**{md(sides_sentence(study, sides))}**")
        show.table(sides_cells(study, sides))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        who = st.text_input("Reviewed by", old.who, max_chars=200, key=f"{key}/who", width=320)
        if st.button(f"Carry over {cutoff_text(old.risk)} and its action", key=key, type="primary"):
            carry_over(view, earlier, who)
            st.rerun()
    show.note("Or take another decision below.")


def note(study: StudyData, record: store.Record) -> None:
    """On the Share page of either version: what to send to those who have the older one's calculator."""
    newer = list(store.newer_versions(record).values())
    if made := store.superseded_on(record):
        old, new = record, newer[-1] if newer else None
    elif earlier := list(store.earlier_version(record).values()):
        old, new, made = earlier[0], record, record.created.astimezone().date()
    else:
        return
    is_decided = any(new and new.cutoff(each) for each in study.horizons)
    st.markdown("**A note for those who have the old calculator**")
    text = note_to_holders(study, old.name, new.name if new else None, made, is_decided)
    st.code(text, language=None, wrap_lines=True)
