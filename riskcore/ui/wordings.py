"""A study's words for patients: what the handout will say, and the dialog in which they are given."""

from collections.abc import Collection, Sequence
from typing import Any

import streamlit as st

from riskcore import store
from riskcore.actions.opened import OpenStudy
from riskcore.actions.wordings import give_wordings
from riskcore.analysis.patient.entry import main_inputs
from riskcore.analysis.patient.outcomes import Outcome
from riskcore.base.formats import listed
from riskcore.base.languages import ENGLISH, Language
from riskcore.data.wordings import LONGEST_PHRASE, LONGEST_STEPS, wording_in
from riskcore.output.wording import words
from riskcore.output.wording.decision import agreed_action
from riskcore.output.wording.handout import action_for, subject
from riskcore.store.members import OpenMember
from riskcore.ui import access, show
from riskcore.ui.text import md

#: Where a text is in a `Wording`, what staff call the thing, and an English example.
Row = tuple[tuple[str, ...], str, str]
_DOSE = "the radiation dose to your jaw"


def notes(outcomes: Sequence[Outcome], language: Language, is_owner: bool) -> None:
    """What the patient will read for each outcome, with the English beside it, and what has no words."""
    named, lacking = [], []
    for patient, each in ((each.patient, each) for each in outcomes if each.patient):
        own, event = wording_in(patient.wordings, language.code), words.event(patient.study)
        event = f"“{each.name}”" if outcomes[1:] else event  # as the table of outcomes names it
        english = wording_in(patient.wordings, ENGLISH.code).outcome or event
        if own.outcome:
            named.append(f"“{own.outcome}”" + ("" if language.is_english else f" ({english})"))
        else:
            lacking.append(event)
        action = "" if each.obstacle else action_for(patient, each.decision)
        if action and action not in own.actions:
            lacking.append(f"the action “{action}”")
    if named:
        show.note(f"The patient reads of {listed(named, len(named))}.")
    if lacking:
        remedy = "Give them under “Words for patients”." if is_owner else "The study’s owner can give them."
        said = f"Without words for patients in {language.name}, the handout does not name {listed(lacking)}."
        st.info(md(f"{said} {remedy}"), icon=":material/translate:")


def button(members: Sequence[OpenMember], language: Language, first: Collection[str] = ()) -> None:
    """For the studies' owner. The dialog opens on the columns that come `first`, or else the main ones."""
    if st.button("Words for patients", type="tertiary", icon=":material/translate:"):
        st.dialog("Words for patients", width="large")(_dialog)(members, language, first)


def _dialog(members: Sequence[OpenMember], language: Language, first: Collection[str]) -> None:
    access.later_check()()
    show.note(
        "The handout uses only these words, and leaves out an input that has none. They are kept with the"
        " study, for all its patients, so write nothing about one patient here."
    )
    languages = [ENGLISH] if language.code == ENGLISH.code else [ENGLISH, language]
    parts = st.tabs([md(each.record.name) for each in members]) if members[1:] else [st.container()]
    given = []
    for member, part in zip(members, parts, strict=True):
        with part:
            given.append(_fields(member, languages, first))
    if st.button("Keep these words", type="primary"):
        with show.refusals():
            for member, own in zip(members, given, strict=True):
                give_wordings(OpenStudy(member.id, member.record, member.study), own)
            st.rerun()


def _fields(member: OpenMember, languages: Sequence[Language], first: Collection[str]) -> dict[str, Any]:
    """A row for each thing, and a column for each language. Returns the words, with those not on show."""
    kept = store.wordings_of(member.study, member.record)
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
                    f"wording/{member.id}/{language.code}/{(*path, last)}",
                    placeholder=f"Such as: {example}" if language.is_english else None,
                )

    draw(_outcome_rows(member))
    inputs, model = _input_rows(member), member.study.model
    opening = [name for name in first if name in model.columns] or main_inputs(member.study)
    chosen = st.multiselect(
        "Inputs to give words for",
        inputs,
        [name for name in dict.fromkeys(subject(model, each) for each in opening) if name in inputs],
        format_func=lambda name: model.columns[name].label if name in model.columns else f"{name} dose",
        key=f"wording/{member.id}/inputs",
    )
    draw([row for name in chosen for row in inputs[name]])
    return found


def _outcome_rows(member: OpenMember) -> list[Row]:
    study = member.study
    rows: list[Row] = [(("outcome",), f"What may happen: {words.event(study)}", "a dry mouth")]
    if not study.spec.follow_up:
        rows.append((("when",), f"By when: {study.spec.by_when}".strip(": "), "six months after treatment"))
    actions = dict.fromkeys(agreed_action(member.record.decision(each)) for each in study.horizons)
    example = "We will see whether another plan would be gentler."
    return rows + [(("actions", each), f"The action: {each}", example) for each in actions if each]


def _input_rows(member: OpenMember) -> dict[str, list[Row]]:
    model, rows = member.study.model, dict[str, list[Row]]()
    for name, column in model.columns.items():
        if column.kind == "categorical":
            example = "“You smoke” or “You do not smoke”"
            rows[name] = [
                (("levels", name, level), f"{column.label}: {level}", example) for level in column.levels
            ]
        elif (own := subject(model, name)) != name:
            rows[own] = [(("inputs", own), f"{own} dose", _DOSE)]
        elif column.kind == "numeric":
            rows[name] = [
                (("inputs", name), column.label, _DOSE if column.unit in ("Gy", "cGy") else "your age")
            ]
    return rows
