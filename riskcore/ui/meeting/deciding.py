"""Where the team writes down its decision, under the cut-off that is on screen."""

from datetime import date
from typing import Any

import streamlit as st

from riskcore import store
from riskcore.actions.decide import decide
from riskcore.base.formats import count, cutoff_text
from riskcore.output.wording.decision import STANDINGS, decision_sentence, review_sentence
from riskcore.ui import link, show, state
from riskcore.ui.access import View
from riskcore.ui.routes import page_path
from riskcore.ui.text import md


def decision_box(view: View, horizon: float | None, ratio: float) -> None:
    saved, history = view.record.decision(horizon), view.record.cutoffs
    with st.container(border=True), show.private():  # a copy of this view is of the evidence alone
        st.subheader("Our decision", anchor=False)
        st.markdown(md(f"{decision_sentence(view.study, saved)} {review_sentence(saved)}"))
        if view.is_owner:
            decision_form(view, horizon, ratio)
        if history:
            label = f"The Meeting page has the record: {count(len(history), 'decision')}"
            st.page_link(
                page_path("meeting"), label=label, icon=":material/groups:", query_params=link.carried()
            )


def decision_form(view: View, horizon: float | None, ratio: float, yearly: int | None = None) -> None:
    """The form, with this horizon's decision. What is typed outlasts a change of page or of horizon."""
    history, today = view.record.cutoffs, date.today()
    last = view.record.decision(horizon) or store.Decision(
        ratio=ratio, who=history[-1].who if history else ""
    )
    taken = history.index(last) if last in history else None

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"decision/{view.id}/{horizon}/{taken}/{name}", "persist_state": "session"}

    options = list(STANDINGS)
    standing = st.radio(
        "We decide",
        options,
        options.index(last.standing),
        STANDINGS.__getitem__,
        horizontal=True,
        **kept("standing"),
    )
    left, right = st.columns(2)
    action = left.text_input(
        "For a flagged patient",
        last.action,
        max_chars=300,
        placeholder="What is then done. The Patient page shows it",
        disabled=standing != "use",
        **kept("action"),
    )
    # The reason for one decision is none for its opposite.
    before, field = last.reason if standing == last.standing else "", "reason" + (last.reason and standing)
    reason = right.text_input("Reason", before, max_chars=500, **kept(field))
    who = left.text_input("Decided by", last.who, max_chars=200, **kept("who"))
    due = last.review if last.review and last.review >= today else None
    st.session_state.setdefault(kept("review")["key"], due)  # given as its default, it could not be cleared
    review = right.date_input("Review by", None, format="DD/MM/YYYY", min_value=today, **kept("review"))
    decision = store.Decision(
        ratio=ratio,
        horizon=horizon,
        standing=standing,
        action=action.strip() if standing == "use" else "",
        reason=reason.strip(),
        who=who.strip(),
        review=review,
        patients_a_year=yearly or last.patients_a_year,
    )
    label = f"Save {cutoff_text(decision.risk)} as our cut-off" if standing == "use" else "Save the decision"
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled, since a press is also what sends the field that is still being typed.
        pressed = st.button(label, type="primary", key=f"decision/{view.id}/save")
        every = standing == "do_not_use" and len(view.study.horizons) > 1
        show.note(
            ("It holds at every horizon. " if every else "")
            + "The decision goes wherever the study does, and earlier ones are kept."
        )
    if pressed and not state.session().slips:
        if decide(view.id, decision):
            st.rerun()
        st.toast("That is the decision in force already.")
