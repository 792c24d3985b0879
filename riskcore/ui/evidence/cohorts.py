"""The study's own patients and every kept validation, side by side."""

import streamlit as st

from riskcore.reports.elsewhere import cohorts
from riskcore.ui import link, show
from riskcore.ui.access import View
from riskcore.ui.text import md
from riskcore.wording import words
from riskcore.wording.checks import where_checked


def all_cohorts(view: View) -> None:
    study = view.study
    horizon = show.horizon_picker(study)
    show.answer(where_checked(study, horizon))
    show.table(cohorts.side_by_side(study, horizon), 2)
    show.note(f"The risk of {words.outcome(study, horizon)}. Brackets are 95% intervals.")
    st.markdown(md(cohorts.pooled_sentence(study, horizon)))
    show.exhibits(*cohorts.cohort_forests(study, horizon))


def elsewhere(view: View, horizon: float | None) -> None:
    """The verdict's last line, for the study's own patients."""
    question, answer = st.columns([1, 3.6], gap="xsmall")
    target = "all" if view.study.validations else "external" if view.is_owner else "own"
    question.button(
        ":primary[**Does it hold elsewhere?**]",
        key="ask-elsewhere",
        type="tertiary",
        on_click=link.put,
        args=("evidence", target),
    )
    answer.markdown(md(where_checked(view.study, horizon)))
