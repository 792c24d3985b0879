"""External validation: another cohort is matched to the study, compared with it, and scored."""

from dataclasses import replace

import streamlit as st

from riskcore.cohort import ReadOptions, Upload
from riskcore.study import StudyData
from riskcore.ui import show
from riskcore.ui.access import View
from riskcore.ui.evidence import kept, tabs, update, uploads
from riskcore.ui.state import remembered
from riskcore.ui.text import md
from riskcore.validation.external import Validation, validate_matched
from riskcore.validation.matching import (
    Matched,
    Matching,
    as_in_study,
    match_file,
    require_targets,
    wanted_columns,
)


def another_cohort(view: View) -> None:
    study, slot = view.study, f"external/{view.id}"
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
        by_name = remembered(f"{slot}/by name", key, lambda: match_file(study, file, Matching(), options))
        columns = _match_columns(study, by_name, key)
        matched = by_name
        if columns:
            matched = remembered(
                f"{slot}/matched",
                (key, columns),
                lambda: match_file(study, file, Matching(columns=columns), options),
            )
        require_targets(study, matched)
        event, censored = _match_values(study, matched, f"{key}/{columns.get(study.spec.outcome)}")
        leave = f"{key}/without shared"
        without = bool(st.session_state.get(leave))
        if event is None:
            st.info("Say which value means the event.")
            return
        if without:  # drawn first, so that it can be unticked if leaving them out is refused
            st.checkbox("Leave out the patients who are in both cohorts", key=leave)
        matching = Matching(columns=columns, event=event, censored=censored, without_shared=without)
        found = remembered(
            f"{slot}/found", (key, matching), lambda: validate_matched(study, matched, matching)
        )
        if found.shared and not without:
            st.checkbox("Leave out the patients who are in both cohorts", key=leave)
        _results(view, found, (file, matching, options), key)


def _match_columns(study: StudyData, by_name: Matched, key: str) -> dict[str, str]:
    titles = {column.name: column.title for column in wanted_columns(study)}
    absent = [name for name in titles if name in by_name.absent]
    label = f"Match columns: {len(titles) - len(absent)} of {len(titles)} were found by name"
    chosen = {}
    with st.expander(label, expanded=0 < len(absent) <= 12 or study.spec.outcome in absent):
        found = [name for name in titles if name not in absent]
        boxes = st.container(horizontal=True)
        again = st.multiselect(
            "Match one of those found to another column",
            found,
            format_func=titles.__getitem__,
            key=f"{key}/again",
        )
        with boxes:
            for name in (*absent, *again):
                chosen[name] = st.selectbox(
                    md(titles[name]),
                    by_name.file_columns,
                    index=None,
                    placeholder="Not in this file" if name in absent else "The column of that name",
                    key=f"{key}/column/{name}",
                    width=250,
                )
    return {name: column for name, column in chosen.items() if column is not None}


def _match_values(study: StudyData, matched: Matched, key: str) -> tuple[str | None, tuple[str, ...]]:
    """Filled in only where every value is one that the study had."""
    spec, meant = study.spec, as_in_study(study, matched.cohort)
    plain = {} if None in meant.values() else meant
    event = next((value for value, same in plain.items() if same == spec.event), None)
    censored = [v for v, same in plain.items() if same in spec.censored] if spec.time else None
    return uploads.outcome_values(key, list(meant), event, censored)


def _results(view: View, found: Validation, file: tuple[Upload, Matching, ReadOptions], key: str) -> None:
    keeping = st.container(gap="xsmall")
    shown = replace(kept.opening(view, found, found.cohort.name), file=file)
    update.offer(view, found)
    with show.refusals():
        tabs.draw(shown)
    with keeping:
        kept.keep(view, found, key)
