"""A study's evidence on its own held-out patients."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from riskcore.evidence import overlay
from riskcore.evidence.figures import Tables, stacked
from riskcore.evidence.held_out import selection_evidence
from riskcore.metrics.selection import LOWER, UPPER
from riskcore.reports import hero, methods
from riskcore.reports.downloads import named
from riskcore.reports.evidence import Evidence
from riskcore.reports.subgroups import forest, subgroup_cells, subgroup_sentence
from riskcore.study import Table, at_horizon
from riskcore.ui import lines, link, show
from riskcore.ui.access import View, worked_out
from riskcore.ui.evidence import views
from riskcore.wording import words
from riskcore.wording.verdict import checked_on

_INTERVALS = "Working out the intervals"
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
        short_form = methods.short_form(study)
        views.draw(replace(evidence, also="short") if short_form else evidence, chosen)
        if short_form:
            show.note(short_form)
    else:
        views.draw(_with_overlay(view, evidence), chosen)


def at_saved_cutoff(view: View, tables: Tables, horizon: float | None) -> Evidence:
    saved = view.record.cutoff(horizon)
    return Evidence(tables, view.study, horizon, saved.risk if saved else None)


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
        format_func=evidence.title,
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
    other = worked_out(view, _INTERVALS, overlay.overlay_evidence, model, evidence.horizon)
    if (other[Table.INTERVALS]["model"] == "risk").any():
        show.note(
            "Both were fitted to the training patients here, and are scored on the validation patients."
        )
        return replace(evidence, tables=other, also=model)
    own = study.tables | {Table.INTERVALS: study.tables[Table.INTERVALS].query("model != @model")}
    return replace(evidence, tables=stacked([own, other]), also=model)


def _subgroups(view: View, horizon: float | None) -> None:
    study, centre = view.study, view.study.spec.centre
    names = [column.name for column in overlay.subgroup_columns(study)]
    if study.patients is None:
        names = [centre] if centre else []
        show.note(f"{'Groups other than centres' if centre else 'Groups'} need {_NO_ROWS}")
    if names:
        key = link.choice("group", names, names[0])
        name = st.selectbox("Split the patients by", names, format_func=study.label, key=key, width=420)
        if name == centre:
            table = at_horizon(study.tables[Table.CENTRES], horizon)
        else:
            table = worked_out(view, _INTERVALS, overlay.subgroups_by, name, horizon)
        subgroups(table, study.column(name).title)


def subgroups(table: pd.DataFrame, title: str) -> None:
    show.answer(subgroup_sentence(table))
    show.exhibits(forest(table, f"“{title}”"))
    with st.expander("The figures"):
        show.table(subgroup_cells(table), marked=[0])


def _hero(view: View) -> None:
    study, at, paper = view.study, lines.lines(), (LOWER, UPPER)
    sentence = st.container()
    lines.sliders()
    if at != paper and study.patients is None:
        with sentence:
            show.answer(hero.winner_sentence(study, at))
        st.info(
            f"Correcting for a pick at these lines needs {_NO_ROWS} The figures below are those kept with"
            f" the study: for “{words.candidate(hero.winner(study, paper)[0])}”, as picked with"
            f" {hero.lines_words(paper)}."
        )
    else:
        with sentence:
            if at != paper:
                picked = worked_out(view, "Correcting for the pick", selection_evidence, *at)
                study = replace(study, tables=study.tables | picked)
            show.answer(hero.hero_sentence(study, at))
    show.table(hero.hero_cells(study))
    show.note(hero.hero_note(study))
    tied = hero.tie_cells(study)
    if not tied.empty:
        show.table(tied)
    show.note(hero.TIES_NOTE)
    show.download(named(study.tables[Table.TIES]), "ties")
