"""Guided updating: the closed test's advice, and a new study that follows it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from riskcore.actions.update import update
from riskcore.analysis.evidence.answers import Method
from riskcore.analysis.validation.external import Validation
from riskcore.analysis.validation.recalibration import why_not
from riskcore.analysis.validation.updating import (
    Advice,
    kept_advice,
    obstacle,
)
from riskcore.output.wording.updating import (
    CHANGES,
    SHOULD_UPDATE,
    advice_sentence,
    new_name,
    step_cells,
    steps_note,
)
from riskcore.store.records import LONGEST_NAME, study_name
from riskcore.ui import routes, show
from riskcore.ui.access import View
from riskcore.ui.evidence.on_screen import CohortOnScreen
from riskcore.ui.text import md


def offer(shown: CohortOnScreen, found: Validation) -> None:
    """Show the advice on updating, with the means to act on it folded away."""
    if refusal := why_not(found):
        show.note(f"The model cannot be updated on these patients. {refusal}")
    elif advice := kept_advice(found.tables):
        with _advice(shown, advice, "The test, and making a newer version"), show.refusals():
            _choose(shown.view, found, shown.evidence.finding.advised or "none")


def recall(shown: CohortOnScreen) -> None:
    """Show a kept validation's advice. Acting on it takes the patients."""
    if not shown.evidence.finding.is_void and (advice := kept_advice(shown.evidence.tables)):
        with _advice(shown, advice, "The test"):
            if shown.view.is_owner:
                show.note("To make a newer version, upload the file again with “Check on another cohort”.")


def _advice(shown: CohortOnScreen, advice: Advice, title: str) -> DeltaGenerator:
    """Show the advice, and return the fold that holds the test."""
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{SHOULD_UPDATE}** {md(advice_sentence(shown.evidence.finding))}")
        with (fold := st.expander(title)):
            show.table(step_cells(advice), words=3)
            show.note(steps_note(shown.view.study, advice))
    return fold


def _choose(view: View, found: Validation, advised: Method) -> None:
    key = f"update/{view.id}/{found.fingerprint}/{advised}"
    obstacles = {change: obstacle(view.study, found, change) for change in CHANGES}
    possible = [change for change, why in obstacles.items() if not why]
    # A refit that keeps what the model knows is about as good as the better of the two, at any size.
    offered = "borrow" if advised == "refit" and "borrow" in possible else advised
    change = st.radio(
        "What to do",
        possible,
        index=None if offered == "none" else possible.index(offered),
        format_func=lambda each: CHANGES[each][0] + (" (advised)" if each == offered else ""),
        captions=[CHANGES[each][1] for each in possible],
        key=f"{key}/change",
    )
    for why in dict.fromkeys(filter(None, obstacles.values())):
        show.note(why)
    if change is None:
        return
    suggested = study_name(None, new_name(view.record.name, change, found.cohort.name))
    name = st.text_input(
        "Name of the new study", suggested, LONGEST_NAME, key=f"{key}/name/{change}", width=620
    ).strip()
    show.note(
        "The newer version is a study of its own, which holds these patients and has cross-validated figures."
        " This study says that it exists, and keeps its own risks, validations and decisions."
    )
    if st.button("Make the newer version", type="primary", disabled=not name):
        with st.spinner("Updating"):
            made = update(view, found, change, runner=None, keep=True, name=name)
        routes.go("evidence" if made.study else "cohort", made.id)
