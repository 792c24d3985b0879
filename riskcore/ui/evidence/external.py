"""External validation: another cohort is matched to the study, compared with it, and scored."""

from dataclasses import replace

import streamlit as st

from riskcore.actions.keep import of_same_patients
from riskcore.actions.validate import validate
from riskcore.analysis.harmonise.outcomes import as_cohort, proposed_values
from riskcore.analysis.harmonise.sought import for_validation
from riskcore.analysis.release import release_validation
from riskcore.analysis.study import ReleasedStudy, StudyData
from riskcore.analysis.validation.external import Validation, answered, is_asked
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort
from riskcore.ui import show
from riskcore.ui.access import View
from riskcore.ui.evidence import kept, tabs, update, uploads
from riskcore.ui.matching.editor import MappingEditor
from riskcore.ui.matching.step import matching_step, not_yet_shown
from riskcore.ui.state import remembered


def another_cohort(view: View) -> None:
    study, slot = view.own, f"external/{view.id}"
    show.answer(
        "The real test of a model is a cohort from elsewhere. Its risks are made here, with nothing refitted."
    )
    given = uploads.upload("Another cohort, with the model’s inputs and what happened to each patient", slot)
    if given is None:
        show.note(
            "Its figures and charts are kept with the study. Its rows are not, unless you update the model."
        )
        return
    file, options, key = given
    with show.refusals():
        editor, review = matching_step(study, view.id, file, options, for_validation(study), key)
        if any(doubt.refuses for doubt in review.doubts):
            return
        cohort = remembered(f"{slot}/cohort", review.file, lambda: as_cohort(review.file)[0])
        event, censored = _outcome_values(study, cohort, editor)
        leave = f"{key}/without shared"
        without = bool(st.session_state.get(leave))
        if event is None:
            st.info("Say which value means the event.")
            return
        if without:  # drawn first, so that it can be unticked if leaving them out is refused
            st.checkbox("Leave out the patients who are in both cohorts", key=leave)
        mapping = review.file.mapping.model_copy(
            update={"event": event, "censored": censored, "without_shared": without}
        )
        found = remembered(
            f"{slot}/found", (review.file, mapping), lambda: validate(replace(review.file, mapping=mapping))
        )
        if is_asked(found):
            found = _as_answered(view, found, f"{key}/independent")
        if found.shared and not without:
            st.checkbox("Leave out the patients who are in both cohorts", key=leave)
        _results(view, found, key, not_yet_shown(found.notices, review))


def _outcome_values(
    study: StudyData, cohort: Cohort, editor: MappingEditor
) -> tuple[str | None, tuple[str, ...]]:
    """Ask for the event and the censored values."""
    spec, (values, event, censored) = study.spec, proposed_values(study, cohort, editor.whole)

    def say(**values: object) -> None:
        editor.change(editor.whole.model_copy(update={"event": event, "censored": censored} | values))

    with st.container(horizontal=True):
        label = "The value that means the event"
        editor.field(
            st.selectbox, label, "event", event, lambda v: say(event=v), options=values, index=None, width=320
        )
        if spec.time:
            editor.field(
                st.multiselect,
                "The values that mean censored",
                "censored",
                list(censored),
                lambda chosen: say(censored=tuple(chosen)),
                options=values,
                help=uploads.CENSORED_HELP,
            )
    return event, censored


def _as_answered(view: View, found: Validation, key: str) -> Validation:
    """Ask whom the model was built on. An answer that is kept with these patients stands."""
    if key not in st.session_state and (earlier := of_same_patients(view.own, found)):
        st.session_state[key] = {"none": True, "most": False}.get(earlier.overlap)
    said = st.session_state.get(key)
    found = remembered(f"{key}/found", (found, said), lambda: answered(found, said))
    kept.ask(found.overlap, f"{key}/asked", lambda independent: st.session_state.update({key: independent}))
    return found


def _results(view: View, found: Validation, key: str, notices: list[Notice]) -> None:
    if isinstance(
        view.study, ReleasedStudy
    ):  # for a download, which is of the validation as it would be kept
        if check := release_validation(found.kept_as(found.cohort.name), view.study, view.record.cutoffs):
            tabs.draw(kept.opening(view, check, check.name))
        return
    keeping = st.container(gap="xsmall")
    shown = kept.opening(view, found, found.cohort.name, notices)
    said = shown.evidence.advice()
    update.offer(shown, found)
    with show.refusals():
        tabs.draw(shown)
    with keeping:
        kept.keep(view, found, key)
    if replace(shown.evidence).advice() != said:  # a date was chosen, and its drift bears on the verdict
        st.rerun()
