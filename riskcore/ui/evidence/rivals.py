"""The model against its rivals: a column of the file, another study, or a published equation."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from riskcore import store
from riskcore.actions.compare import compare as compare_own
from riskcore.actions.jobs import drafts
from riskcore.actions.keep import of_same_patients
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.harmonise.sought import for_risks
from riskcore.analysis.study import Table
from riskcore.analysis.validation import rivals as scoring
from riskcore.analysis.validation.comparison import TABLES, compare, rivals_at, with_rivals
from riskcore.analysis.validation.rivals import ColumnRival, Rival, ScoredCohort, StudyRival
from riskcore.analysis.validation.scores import holds_risks, numbers_of
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed
from riskcore.data.cohort import Cohort
from riskcore.models.risk.model import roots
from riskcore.output.reports.exhibits.rivals import rival_exhibits
from riskcore.output.wording import words
from riskcore.output.wording.rivals import lead_cells, rival_notes, rival_warnings, rivals_sentence
from riskcore.store.validations import validations
from riskcore.ui import access, link, routes, show, undo
from riskcore.ui.access import View
from riskcore.ui.evidence import own
from riskcore.ui.evidence.on_screen import CohortOnScreen
from riskcore.ui.matching.step import matching_step
from riskcore.ui.state import remembered
from riskcore.ui.text import md


def applies(shown: CohortOnScreen) -> bool:
    return shown.view.is_owner or _has_hero(shown) or len(shown.evidence.tables.get(Table.RIVALS, ())) > 0


def _has_hero(shown: CohortOnScreen) -> bool:
    return shown.own and not shown.view.study.candidates.empty


def rivals_view(shown: CohortOnScreen) -> None:
    view, tables, horizon = shown.view, shown.evidence.tables, shown.evidence.horizon
    earlier = shown.uploaded and of_same_patients(view.study, shown.uploaded)
    if earlier and Table.RIVALS not in tables:
        tables |= with_rivals(earlier.tables, {})
    here = rivals_at(tables, horizon)
    elsewhere = sorted(set(rivals_at(tables, None)["rival"]) - set(here["rival"]))
    if len(here):
        show.answer(rivals_sentence(tables, horizon))
    elif view.is_owner or elsewhere:
        show.answer("No rival is compared here yet. A model is worth having only if it beats what is in use.")
    if elsewhere:
        show.note(f"Compared only at another horizon: {listed(f'“{name}”' for name in elsewhere)}.")
    if view.is_owner:
        with show.refusals():
            _add(shown)
    if len(here):
        _rival(shown, here)
    if _has_hero(shown):
        st.subheader("The best of the candidates", anchor=False)
        own.hero_view(shown)


def _rival(shown: CohortOnScreen, here: pd.DataFrame) -> None:
    evidence, names = shown.evidence, list(here["rival"])
    key = link.choice("rival", names, names[0])
    if len(names) > 1:
        st.pills("Show the rival", names, format_func=md, key=key, required=True)
    rival = next(row for row in here.itertuples() if row.rival == st.session_state[key])
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        st.subheader(f"Against “{md(rival.rival)}”", anchor=False, width="content")
        if shown.view.is_owner:
            st.button(
                "Remove this rival",
                type="tertiary",
                icon=":material/delete:",
                on_click=_remove,
                args=(shown, rival.rival),
            )
    for warning in rival_warnings(evidence.tables, rival, evidence.horizon):
        st.warning(md(warning), icon=":material/warning:")
    show.table(lead_cells(evidence.tables, rival, evidence.horizon, evidence.cutoff))
    show.note(" ".join(rival_notes(evidence.tables, rival, evidence.horizon)))
    exhibits = rival_exhibits(evidence, rival.rival)
    show.exhibits(*exhibits[:2])
    show.exhibits(*exhibits[2:])


def _remove(shown: CohortOnScreen, rival: str) -> None:
    view, tables = shown.view, shown.evidence.tables
    figures: Tables = {
        name: tables[name][tables[name]["rival"] == rival] for name in TABLES if name in tables
    }
    kept_id = next((each.id for each in view.study.validations if each.tables is tables), None)

    def change(added: Tables, without: list[str]) -> None:
        if shown.own:
            store.keep_comparison(view.id, added, without)
        elif shown.uploaded:  # the upload's own switch says whether its tables are kept
            tables.update(with_rivals(tables, added, without))
        for kept in validations(view.id):
            if kept.id == kept_id:
                changed = kept.tables | with_rivals(kept.tables, added, without)
                store.keep_validation(view.id, kept.model_copy(update={"tables": changed}))

    change({}, [rival])
    undo.offer(f"the rival “{rival}”", lambda: change(figures, []))


def _add(shown: CohortOnScreen) -> None:
    view, study = shown.view, shown.view.study
    if shown.uploaded:
        judged, key = (
            scoring.validated_patients(shown.uploaded),
            f"rivals/{view.id}/{shown.uploaded.fingerprint}",
        )
        cohort = shown.uploaded.file.as_given
    elif shown.own and study.patients is not None:
        judged, key = scoring.own_patients(study), f"rivals/{view.id}"
        cohort = judged.cohort
    else:
        how = "Upload its file again" if not shown.own else "Import the study with its patients"
        show.note(f"Adding a rival takes the patients’ rows, which are not kept here. {how} to add one.")
        return
    columns, studies = _columns(judged, cohort), store.study_names(access.viewer())
    titles = {f"column/{name}": f"Column: {title}" for name, title in columns.items()}
    titles |= {
        f"study/{study_id}": f"Study: {name}" for study_id, name in studies.items() if study_id != view.id
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Add a rival",
            list(titles),
            index=None,
            format_func=titles.__getitem__,
            placeholder="A score, a risk, or another study",
            key=f"{key}/rival/{len(shown.evidence.tables.get(Table.RIVALS, ()))}",  # emptied by a new rival
            help="To compare with a published equation, type it in under Studies first.",
            width=420,
        )
        if chosen is None:
            return
        kind, _, name = chosen.partition("/")
        built_in = kind == "column" and not judged.file and name in scoring.predictor_columns(study)
        if kind == "column" and not built_in:
            rival = _column_rival(judged, cohort, name, key)
            pressed = st.button("Compare", type="primary")
    if built_in:
        _offer_without(view, name)
    elif kind == "study":
        _study_rival(shown, judged, name, studies[name], f"{key}/{name}")
    elif pressed:
        _compare(shown, judged, rival)


def _study_rival(shown: CohortOnScreen, judged: ScoredCohort, study_id: str, name: str, key: str) -> None:
    """Its inputs are matched like those of any study that is given a file, and it keeps that mapping."""
    other = remembered("rivals/study", study_id, lambda: store.load(study_id), "Opening the rival")
    source, options, shared = scoring.rivals_source(judged, other)
    found = matching_step(other, study_id, source, options, for_risks(other), key, shared, is_rival=True)[1]
    if st.button("Compare", type="primary"):
        _compare(shown, judged, StudyRival(name, other, file=found.file))


def _compare(shown: CohortOnScreen, judged: ScoredCohort, rival: Rival) -> None:
    with st.spinner("Comparing"):
        if shown.uploaded:
            shown.uploaded.tables.update(with_rivals(shown.uploaded.tables, compare(judged, [rival])))
        else:
            compare_own(shown.view, [rival], keep=True)
    link.put("rival", rival.name)
    st.rerun()


def _columns(judged: ScoredCohort, cohort: Cohort) -> dict[str, str]:
    """The titles of the columns that could be a score, by name. A study's own predictors come last."""
    spec, found = judged.study.spec, {}
    barred = {*scoring.outcome_columns(judged), spec.id, spec.centre, spec.weight}
    built_in = scoring.predictor_columns(judged.study) if not judged.file else set()
    for column in sorted(cohort.columns, key=lambda each: each.name in built_in):
        if column.name not in barred and column.kind in ("numeric", "categorical"):
            with suppress(RiskcoreError):
                numbers_of(column, cohort.table[column.name])
                found[column.name] = column.name + (" (a predictor)" if column.name in built_in else "")
    return found


def _column_rival(judged: ScoredCohort, cohort: Cohort, name: str, key: str) -> ColumnRival:
    """A column as a rival. Only the user knows whether numbers from 0 to 1 are risks, and by when."""
    could_be_risks = False
    with suppress(RiskcoreError):
        could_be_risks = holds_risks(name, numbers_of(cohort.column(name), cohort.table[name]))
    if not could_be_risks:
        return ColumnRival(name)
    meanings = {
        "A risk" if each is None else f"The risk by {words.horizon(judged.study, each)}": ColumnRival(
            name, each
        )
        for each in judged.risks
    }
    score = {"A score, and no risk": ColumnRival(name, "score")}
    meanings = score | meanings if len(judged.study.horizons) > 1 else meanings | score
    return meanings[st.selectbox("What it holds", list(meanings), key=f"{key}/holds/{name}", width=260)]


def _offer_without(view: View, name: str) -> None:
    st.info(md(scoring.is_predictor(name)))
    study = view.study
    if study.origin.learnt_here and st.button("New study without this predictor", type="primary"):
        columns = {column.name: column for column in study.columns}
        gone = [each for each in columns if each == name or name in roots(each, columns)]
        draft, files = drafts.from_study(*study.definition())
        keep = tuple(each for each in draft.spec.keep if each not in gone)
        draft = draft.unshaped(gone).with_spec(
            drop=tuple(dict.fromkeys([*draft.spec.drop, *gone])), keep=keep
        )
        record = store.Record(
            name=store.study_name(None, f"{view.record.name}, without {name}"),
            owner=access.viewer(),
            origin="copy",
        )
        routes.go("cohort", drafts.create(record, draft, files))
