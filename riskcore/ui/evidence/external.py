"""External validation: another cohort is matched to the study, compared with it, and scored."""

import pandas as pd
import streamlit as st

from riskcore import store
from riskcore.charts.evidence_rows import differences_chart
from riskcore.metrics.sample_size import EVENTS_TO_CHECK
from riskcore.reports.exhibit import Exhibit
from riskcore.reports.populations import difference_cells, difference_sentence, named_differences
from riskcore.study import StudyData, Table, at_horizon
from riskcore.ui import access, routes, show
from riskcore.ui.access import View
from riskcore.ui.evidence import own, uploads, views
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
from riskcore.validation.recalibration import why_not
from riskcore.wording import words
from riskcore.wording.verdict import checked_on

MOST_DIFFERENCES = 15


def another_cohort(view: View) -> None:
    study, slot = view.study, f"external/{view.id}"
    show.answer(
        "The real test of a model is a cohort from elsewhere. Its risks are made here, with nothing refitted."
    )
    given = uploads.upload("Another cohort, with the model’s inputs and what happened to each patient", slot)
    if given is None:
        show.note("The file is not kept, unless you save a recalibrated copy of the study.")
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
        _results(view, found)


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


def _results(view: View, found: Validation) -> None:
    study = view.study
    st.subheader(f"The frozen model in {md(found.cohort.name)}", anchor=False)
    show.notices(found.notices)
    horizon = show.horizon_picker(study, found.horizons, "other_horizon")
    evidence = own.at_saved_cutoff(view, found.tables, horizon)
    views.verdict(evidence, "other")
    show.note(f"The risk of {words.outcome(study, horizon)}, checked on {checked_on(found.tables, horizon)}.")
    titles = {"populations": "Differences"} | views.TITLES
    titles |= {"centres": "Centres"} if Table.CENTRES in found.tables else {}
    chosen = views.tabs("other", titles | {"recalibrate": "Recalibrate"})
    if chosen == "populations":
        _populations(study, found.differences)
    elif chosen == "centres":
        own.subgroups(at_horizon(found.tables[Table.CENTRES], horizon), "Centre")
    elif chosen == "recalibrate":
        _recalibrate(view, found)
    else:
        views.draw(evidence, chosen)


def _populations(study: StudyData, differences: pd.DataFrame) -> None:
    table = named_differences(study, differences)
    show.answer(difference_sentence(table))
    caption = "The difference of the means, in standard deviations. Within the grey band it is small."
    figure = differences_chart(table.dropna(subset="difference").head(MOST_DIFFERENCES))
    title = "The largest differences from the study’s cohort"
    show.exhibits(Exhibit(figure, table, caption, title, "differences"))
    with st.expander("Every predictor in both cohorts"):
        show.table(difference_cells(table))


def _recalibrate(view: View, found: Validation) -> None:
    st.markdown(
        "A recalibrated copy keeps the model and moves its risks to fit this cohort. It shifts them, and"
        f" with at least {EVENTS_TO_CHECK} events also stretches them. That can mend the calibration, but"
        " does not tell patients apart any better. The copy is a new study that holds these patients, with"
        " cross-validated figures of its own. This study stays as it is."
    )
    if refusal := why_not(found):
        st.info(md(refusal))
        return
    name = st.text_input(
        "Name of the copy", f"{view.record.name}, recalibrated to {found.cohort.name}", width=620
    )
    if st.button("Save a recalibrated copy", type="primary", disabled=not name.strip()):
        with st.spinner("Recalibrating"):
            from riskcore.run import recalibrated

            copy = recalibrated(view.study, found)
        routes.go("evidence", store.create(store.Record(name=name.strip(), owner=access.viewer()), copy))
