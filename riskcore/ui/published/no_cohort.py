"""What pages say of a published equation, where they would show a cohort."""

import streamlit as st

from riskcore.actions.jobs import equations
from riskcore.output.wording import published, words
from riskcore.ui import link, show
from riskcore.ui.access import View, viewer
from riskcore.ui.routes import go, page_path


def unlock(view: View, what: str) -> None:
    """`what` is what a cohort would give, as the object of a sentence."""
    if not view.is_owner:
        show.note(f"For {what}, its owner can update it to a cohort.")
        return
    st.markdown(
        f"For {what}, check the equation on a file of your own patients, and update it to them. That makes a"
        " new study, with those patients as its cohort."
    )
    st.page_link(
        page_path("evidence"),
        label="Check it on a cohort",
        icon=":material/fact_check:",
        query_params=link.carried() | {"evidence": "external"},
    )


def cohort_page(view: View) -> None:
    study = view.study
    show.answer(f"This study is a published equation for {words.outcome(study)}, with no cohort behind it.")
    show.note(published.NO_COHORT)
    unlock(view, "a table of patients and an average risk")
    st.header("What a file of patients needs", anchor=False)
    show.table(published.input_cells(study), words=3)
    show.note(published.outcome_columns(study))
    correct_button(view)


def correct_button(view: View) -> None:
    """A correction is a new study, so that no link's risks ever change."""
    if not view.is_owner or view.study.has_cohort:
        return
    if (typed := equations.to_correct(view.id, view.study)) is None:
        show.note("To change it, download its equation file on the Model page, edit that, and import it.")
    elif st.button(
        "Correct a copy",
        icon=":material/edit:",
        help="This study keeps its risks, and says that a newer version exists.",
    ):
        name = f"{view.record.name} (corrected)"
        go("equation", equations.create(viewer(), typed.with_(name=name), view.id))
