"""A study's words for patients: what the handout will say, and the dialog in which they are given."""

from collections.abc import Collection, Sequence
from typing import Any

import streamlit as st

from riskcore import store
from riskcore.actions.wordings import give_wordings
from riskcore.analysis.patient.entry import main_inputs
from riskcore.base.formats import capitalised
from riskcore.base.languages import ENGLISH, Language
from riskcore.data.wordings import LONGEST_PHRASE, LONGEST_STEPS, wording_in
from riskcore.output.wording import words
from riskcore.output.wording.decision import agreed_action
from riskcore.output.wording.handout import subject
from riskcore.ui import access, show
from riskcore.ui.text import md

#: Where a text is in a `Wording`, what staff call the thing, and an English example.
Row = tuple[tuple[str, ...], str, str]


def outcome_note(view: access.View, language: Language) -> None:
    """What the patient will read for the outcome, with the English beside it."""
    wordings = store.wordings_of(view.study, view.record)
    own, english = (wording_in(wordings, each.code).outcome for each in (language, ENGLISH))
    if own:
        beside = "" if language.is_english else f" (in English, “{english or words.event(view.study)}”)"
        show.note(f"The patient reads “{own}”{beside}.")
    else:
        remedy = "Give them under “Words for patients”." if view.is_owner else "Its owner can give them."
        lacking = f"{capitalised(words.event(view.study))} has no words for patients in {language.name}"
        st.info(md(f"{lacking}, so the handout does not name it. {remedy}"), icon=":material/translate:")


def button(views: Sequence[access.View], language: Language, first: Collection[str] = ()) -> None:
    """`first` are the columns that the handout would name, which the dialog opens on."""
    owned = [each for each in views if each.is_owner]
    if owned and st.button("Words for patients", type="tertiary", icon=":material/translate:"):
        st.dialog("Words for patients", width="large")(_dialog)(owned, language, first)


def _dialog(views: Sequence[access.View], language: Language, first: Collection[str]) -> None:
    access.later_check()()
    show.note(
        "The handout uses only these words, and leaves out an input that has none. They are kept with the"
        " study, for all its patients, so write nothing about one patient here."
    )
    languages = [ENGLISH] if language.code == ENGLISH.code else [ENGLISH, language]
    parts = st.tabs([md(each.record.name) for each in views]) if views[1:] else [st.container()]
    given = []
    for view, part in zip(views, parts, strict=True):
        with part:
            given.append(_fields(view, languages, first))
    if st.button("Keep these words", type="primary"):
        with show.refusals():
            for view, own in zip(views, given, strict=True):
                give_wordings(view, own)
            st.rerun()


def _fields(view: access.View, languages: Sequence[Language], first: Collection[str]) -> dict[str, Any]:
    """A row for each thing, and a column for each language. Returns the words, with those not on show."""
    kept = store.wordings_of(view.study, view.record)
    found = {each.code: wording_in(kept, each.code).model_dump() for each in languages}

    def draw(rows: Sequence[Row]) -> None:
        for (*path, last), label, example in rows:
            for column, language in zip(st.columns(len(languages)), languages, strict=True):
                texts = found[language.code]
                for step in path:
                    texts = texts.setdefault(step, {})
                texts[last] = column.text_input(
                    md(f"{label}, in {language.name}" if languages[1:] else label),
                    texts.get(last, ""),
                    LONGEST_STEPS if path == ["actions"] else LONGEST_PHRASE,
                    f"wording/{view.id}/{language.code}/{(*path, last)}",
                    placeholder=f"Such as: {example}" if language.is_english else None,
                )

    draw(_outcome_rows(view))
    inputs, model = _input_rows(view), view.study.model
    opening = [name for name in first if name in model.columns] or main_inputs(view.study)
    chosen = st.multiselect(
        "Inputs to give words for",
        inputs,
        [name for name in dict.fromkeys(subject(model, each) for each in opening) if name in inputs],
        format_func=lambda name: model.columns[name].label if name in model.columns else f"{name} dose",
        key=f"wording/{view.id}/inputs",
    )
    draw([row for name in chosen for row in inputs[name]])
    return found


def _outcome_rows(view: access.View) -> list[Row]:
    study = view.study
    rows: list[Row] = [(("outcome",), f"The outcome: {words.event(study)}", "a dry mouth")]
    if not study.spec.follow_up:
        rows.append((("when",), f"By when: {study.spec.by_when}".strip(": "), "six months after treatment"))
    actions = dict.fromkeys(agreed_action(view.record.decision(each)) for each in study.horizons)
    example = "We will see whether another plan would be gentler."
    return rows + [(("actions", each), f"The action: {each}", example) for each in actions if each]


def _input_rows(view: access.View) -> dict[str, list[Row]]:
    model, rows = view.study.model, dict[str, list[Row]]()
    for name, column in model.columns.items():
        if column.kind == "categorical":
            rows[name] = [
                (("levels", name, level), f"{column.label}: {level}", "You smoke") for level in column.levels
            ]
        elif (own := subject(model, name)) != name:
            rows[own] = [(("inputs", own), f"{own} dose", "the radiation dose to your jaw")]
        elif column.kind == "numeric":
            rows[name] = [(("inputs", name), column.label, "your age")]
    return rows
