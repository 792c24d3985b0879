"""Guided updating: the closed test's advice, and a new study that follows it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from riskcore import store
from riskcore.actions import jobs
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.study import KeptValidation
from riskcore.analysis.validation.external import Validation
from riskcore.analysis.validation.recalibration import why_not
from riskcore.analysis.validation.updating import (
    Advice,
    Change,
    advise,
    kept_advice,
    lineage,
    obstacle,
    refit_definition,
)
from riskcore.output.wording import words
from riskcore.output.wording.updating import (
    CHANGES,
    SHOULD_UPDATE,
    advice_sentence,
    new_name,
    step_cells,
    steps_note,
)
from riskcore.ui import access, routes, show
from riskcore.ui.access import View
from riskcore.ui.state import remembered
from riskcore.ui.text import md


def offer(view: View, found: Validation) -> None:
    """The advice is in plain sight, and the means to act on it are folded away."""
    if refusal := why_not(found):
        show.note(f"The model cannot be updated on these patients. {refusal}")
        return
    key = f"update/{view.id}/{found.fingerprint}"
    advice = remembered(f"update/{view.id}", found.fingerprint, lambda: advise(view.study, found))
    found.tables.update(advice.tables)
    with _advice(view, advice, "The test, and making a newer version"), show.refusals():
        _choose(view, found, advice, key)


def recall(view: View, kept: KeptValidation) -> None:
    """The advice as it was given. Acting on it takes the patients."""
    if advice := kept_advice(kept.tables):
        with _advice(view, advice, "The test"):
            if view.is_owner:
                show.note("To make a newer version, upload the file again with “Check on another cohort”.")


def _advice(view: View, advice: Advice, title: str) -> DeltaGenerator:
    """Returns the fold that holds the test."""
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{SHOULD_UPDATE}** {md(advice_sentence(advice))}")
        with (fold := st.expander(title)):
            show.table(step_cells(advice), words=3)
            show.note(steps_note(view.study, advice))
    return fold


def _choose(view: View, found: Validation, advice: Advice, key: str) -> None:
    obstacles = {change: obstacle(view.study, found, change) for change in CHANGES}
    possible = [change for change, why in obstacles.items() if not why]
    change = st.radio(
        "What to do",
        possible,
        index=None if advice.method == "none" else possible.index(advice.method),
        format_func=lambda each: CHANGES[each][0] + (" (advised)" if each == advice.method else ""),
        captions=[CHANGES[each][1] for each in possible],
        key=f"{key}/change",
    )
    for why in dict.fromkeys(filter(None, obstacles.values())):
        show.note(why)
    if change is None:
        return
    suggested = new_name(view.record.name, change, found.cohort.name)
    name = st.text_input(
        "Name of the new study", suggested, 200, key=f"{key}/name/{change}", width=620
    ).strip()
    show.note(
        "The newer version is a study of its own, which holds these patients and has cross-validated figures."
        " This study says that it exists, and keeps its own risks, validations and decisions."
    )
    if st.button("Make the newer version", type="primary", disabled=not name):
        with st.spinner("Updating"):
            page, made = _make(view, found, advice, change, store.Record(name=name, owner=access.viewer()))
        routes.go(page, made)


def _make(
    view: View, found: Validation, advice: Advice, change: Change, record: store.Record
) -> tuple[str, str]:
    """The page to go to, and the new study. A fit runs in a worker, as any study's does."""
    if change in ("intercept", "slope"):
        from riskcore.actions.fit import updated

        study = updated(view.study, found, change, advice, view.record.name)
        return "evidence", store.create_version(view.id, record, study)
    origin = lineage(view.record.name, found, change, advice)
    cohort, spec = refit_definition(view.study, found, change, origin, words.event(view.study))
    prepare(cohort, spec)  # so that a refusal leaves no study behind
    made = store.create_version(view.id, record)
    jobs.start(made, cohort, spec)
    return "cohort", made
