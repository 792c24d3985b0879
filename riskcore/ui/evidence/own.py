"""A study's evidence on its own held-out patients."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from riskcore.evidence import overlay
from riskcore.evidence.figures import Tables, stacked
from riskcore.evidence.held_out import selection_evidence
from riskcore.metrics.selection import LOWER, UPPER
from riskcore.reports import scrutiny
from riskcore.reports.downloads import named
from riskcore.reports.evidence import Evidence, model_name, study_evidence_at
from riskcore.study import StudyData, Table, at_horizon
from riskcore.ui import lines, link, show
from riskcore.ui.access import View
from riskcore.ui.evidence import views
from riskcore.wording import words
from riskcore.wording.verdict import checked_on

_NO_ROWS = "the patients’ rows, which a shared view or a study exported without them does not have."


def own_patients(view: View) -> None:
    study = view.study
    horizon = show.horizon_picker(study)
    evidence = at_saved_cutoff(view, study.tables, horizon)
    views.verdict(evidence, "view")
    show.note(
        f"The risk of {words.outcome(study, horizon)}, checked on {checked_on(study.tables, horizon)}:"
        f" {study.summary.held_out_words}. Brackets are 95% intervals."
    )
    show.notices(notice for notice in study.notices if notice.code in ("leak", "recalibrated"))
    titles = (
        views.TITLES | {"subgroups": "Subgroups"} | ({} if study.candidates.empty else {"hero": "The hero"})
    )
    chosen = views.tabs("view", titles)
    if chosen == "subgroups":
        _subgroups(view, horizon)
    elif chosen == "hero":
        _hero(view)
    elif chosen == "data":
        asked = len(study.model.metadata.short_form)
        also = ["short"] if asked < len(study.model.predictors) else []
        views.data(study_evidence_at(study, study.tables, horizon, None, also=also))
        if also:
            show.note(f"The short form is the same model, given only its {asked} leading predictors.")
    else:
        views.VIEWS[chosen](_with_overlay(view, evidence))


def at_saved_cutoff(view: View, tables: Tables, horizon: float | None) -> Evidence:
    saved = view.record.cutoff(horizon)
    return study_evidence_at(view.study, tables, horizon, saved.risk if saved else None)


# The study's id stands for its scores, which never change. Only an owner's study has any.
@st.cache_data(max_entries=64, show_spinner="Working out the intervals")
def _overlaid(study_id: str, _study: StudyData, model: str, horizon: float | None) -> Tables:
    return overlay.overlay_evidence(_study, model, horizon)


@st.cache_data(max_entries=64, show_spinner="Working out the intervals")
def _grouped(study_id: str, _study: StudyData, column: str, horizon: float | None) -> pd.DataFrame:
    return overlay.subgroups_by(_study, column, horizon)


@st.cache_data(max_entries=64, show_spinner="Correcting for the pick")
def _picked(study_id: str, _study: StudyData, at: tuple[float, float]) -> Tables:
    return selection_evidence(_study, *at)


def _with_overlay(view: View, evidence: Evidence) -> Evidence:
    study = view.study
    if study.patients is None:
        show.note(f"Laying another model over these charts needs {_NO_ROWS}")
        return evidence
    choices = overlay.overlay_choices(study)
    model = st.selectbox(
        "Lay another model over the risk model",
        choices,
        index=None,
        format_func=lambda name: model_name(study, name),
        placeholder="None",
        key=link.choice("overlay", choices, None),
        width=420,
    )
    if model is None:
        return evidence
    if "/" in model:
        show.note(
            "A candidate’s score is read here as if it were a risk, to show how far it is from being one."
        )
    own = study.tables | {"intervals": study.tables[Table.INTERVALS].query("model != @model")}
    tables = stacked([own, _overlaid(view.id, study, model, evidence.horizon)])
    return study_evidence_at(study, tables, evidence.horizon, evidence.cutoff, also=[model])


def _subgroups(view: View, horizon: float | None) -> None:
    study, centre = view.study, view.study.spec.centre
    names = [column.name for column in overlay.subgroup_columns(study)]
    if study.patients is None:
        names = [centre] if centre else []
        show.note(f"{'Groups other than centres' if centre else 'Groups'} need {_NO_ROWS}")
    if names:
        key = link.choice("group", names, names[0])
        name = st.selectbox("Split the patients by", names, format_func=study.label, key=key, width=420)
        stored = name == centre
        table = (
            at_horizon(study.tables[Table.CENTRES], horizon)
            if stored
            else _grouped(view.id, study, name, horizon)
        )
        subgroups(table, next(column.title for column in study.columns if column.name == name))


def subgroups(table: pd.DataFrame, title: str) -> None:
    show.answer(scrutiny.subgroup_sentence(table))
    views.exhibits(scrutiny.forest(table, f"“{title}”"))
    with st.expander("The figures"):
        show.table(scrutiny.subgroup_cells(table), marked=[0])


def _hero(view: View) -> None:
    study, at, paper = view.study, lines.lines(), (LOWER, UPPER)
    sentence = st.container()
    lines.sliders()
    if at != paper and study.patients is None:
        with sentence:
            show.answer(scrutiny.winner_sentence(study, at))
        st.info(
            f"Correcting for a pick at these lines needs {_NO_ROWS} The figures below are those kept with"
            f" the study: for “{words.candidate(scrutiny.winner(study, paper)[0])}”, as picked with"
            f" {scrutiny.lines_words(paper)}."
        )
    else:
        with sentence:
            if at != paper:
                study = replace(study, tables=study.tables | _picked(view.id, study, at))
            show.answer(scrutiny.hero_sentence(study, at))
    show.table(scrutiny.hero_cells(study))
    show.note(scrutiny.hero_note(study))
    tied = scrutiny.tie_cells(study)
    if not tied.empty:
        show.table(tied)
    show.note(scrutiny.TIES_NOTE)
    show.download(named(study.tables[Table.TIES]), "ties")
