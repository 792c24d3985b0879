"""Keeping a validation with its study, opening it again, and removing it."""

from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePath

import streamlit as st

from riskcore import store
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.study import KeptValidation
from riskcore.analysis.validation.external import Validation
from riskcore.base.formats import shown as written
from riskcore.base.notices import Notice
from riskcore.output.wording import words
from riskcore.output.wording.verdict import checked_on
from riskcore.store.validations import LONGEST_NAME
from riskcore.ui import link, show, state
from riskcore.ui.access import View
from riskcore.ui.evidence import views
from riskcore.ui.evidence.shown import Shown, at_saved_cutoff
from riskcore.ui.text import md


def opening(
    view: View, found: Validation | KeptValidation, name: str, notices: list[Notice] | None = None
) -> Shown:
    """The verdict and the warnings, alike while the file is there and afterwards.

    With `notices`, the others have been shown already.
    """
    study = view.study
    horizon = show.horizon_picker(study, found.horizons, "other_horizon")
    evidence = replace(at_saved_cutoff(view, found.tables, horizon), notices=found.notices)
    views.verdict(evidence, "view")
    when = f", kept on {written(found.date)}" if isinstance(found, KeptValidation) else ""
    show.note(
        f"The risk of {words.outcome(study, horizon)}, with nothing refitted, checked on"
        f" {checked_on(found.tables, horizon)}: “{name}”{when}. Brackets are 95% intervals."
    )
    show.notices(found.notices if notices is None else notices)
    return Shown(view, evidence, uploaded=found if isinstance(found, Validation) else None)


@dataclass
class _Keeping:
    """What has become of one upload."""

    name: str
    wanted: bool = True
    #: What this upload has stored, and what was stored for the same patients before it.
    stored: KeptValidation | None = None
    earlier: KeptValidation | None = None
    #: The name and the tables from which `stored` was made.
    made_from: tuple[str, Tables] = field(default_factory=lambda: ("", {}))


def keep(view: View, found: Validation, key: str) -> None:
    """Store the upload's evidence as it now stands, unless told not to. Call this after its views."""
    keeping: _Keeping = st.session_state.setdefault(f"{key}/keeping", _Keeping(_free_name(view, found)))
    # Another mapping gives other risks, which may be no evidence yet, or those of a validation that is kept.
    unmatched, stored = any(each.is_unmatched for each in found.notices), keeping.stored
    twins = {each.id for each in view.study.validations if each.fingerprint == found.fingerprint}
    if stored and (unmatched or twins - {stored.id}) and stored.fingerprint != found.fingerprint:
        _withdraw(view, found, keeping)
        st.rerun()
    if unmatched:
        st.query_params.pop("kept", None)
        show.note("This validation is not kept until the file’s codes and units are matched, or confirmed.")
        return
    if keeping.stored is None:
        same = (each for each in view.study.validations if each.fingerprint == found.fingerprint)
        keeping.earlier = next(same, None)
        keeping.name = keeping.earlier.name if keeping.earlier else keeping.name
    with st.container(horizontal=True, vertical_alignment="center"):
        for name in ("wanted", "name"):
            given = state.session().given.get(f"{key}/{name}")
            if given is not None and (value := st.session_state.get(f"{key}/{name}", given)) != given:
                setattr(keeping, name, value)
            state.hold(f"{key}/{name}", getattr(keeping, name))
        st.checkbox("Keep this validation with the study, as", key=f"{key}/wanted")
        st.text_input(
            "Name of the validation",
            key=f"{key}/name",
            max_chars=LONGEST_NAME,
            disabled=not keeping.wanted,
            label_visibility="collapsed",
            width=320,
        )
        before = keeping.stored
        with show.refusals():
            _store(view, found, keeping)
    if _title(before) != _title(keeping.stored):
        st.rerun()  # the list at the top of the page has changed
    if not keeping.stored:
        st.query_params.pop("kept", None)
    else:
        if st.query_params.get("kept") != keeping.stored.id:
            st.query_params["kept"] = keeping.stored.id
        show.note("Kept: its figures and charts, and no patient’s row. The file itself is not kept.")


def follow_link(view: View) -> None:
    """A link made during an upload opens what was kept of it, since no link can carry the file."""
    session = state.session()
    arrived = link.key("kept") in session.unchecked
    session.unchecked.discard(link.key("kept"))
    uploading = session.settings.get(link.key("evidence")) == "external"
    if uploading and st.session_state.get(f"external/{view.id}"):
        return
    linked = st.query_params.pop("kept", None)
    if arrived and uploading and any(each.id == linked for each in view.study.validations):
        link.put("evidence", linked)


def _title(kept: KeptValidation | None) -> tuple[str, str] | None:
    return (kept.id, kept.name) if kept else None


def _free_name(view: View, found: Validation) -> str:
    stem, taken = PurePath(found.cohort.name).stem[:70], {v.name.casefold() for v in view.study.validations}
    names = (f"{stem} ({n})" if n > 1 else stem for n in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _withdraw(view: View, found: Validation, keeping: _Keeping) -> None:
    if keeping.earlier:
        store.keep_validation(view.id, keeping.earlier)
        keeping.name = _free_name(view, found)
    elif keeping.stored:
        store.remove_validation(view.id, keeping.stored.id)
    keeping.stored = keeping.earlier = None


def _store(view: View, found: Validation, keeping: _Keeping) -> None:
    """An earlier validation of the same patients is added to, and is put back if this one is withdrawn."""
    stored, earlier, (name, tables) = keeping.stored, keeping.earlier, keeping.made_from
    if stored and (not keeping.wanted or (earlier and earlier.fingerprint != found.fingerprint)):
        _withdraw(view, found, keeping)
        return
    unchanged = tables.keys() == found.tables.keys() and all(
        tables[k].equals(found.tables[k]) for k in tables
    )
    if not keeping.wanted or (stored and unchanged and name == keeping.name):
        return
    made = found.kept_as(keeping.name)
    if replaced := stored or earlier:
        all_tables = (earlier.tables if earlier else {}) | made.tables
        made = made.model_copy(update={"id": replaced.id, "date": replaced.date, "tables": all_tables})
    keeping.stored = store.keep_validation(view.id, made)
    keeping.made_from = keeping.name, dict(found.tables)


def manage(view: View, found: KeptValidation) -> None:
    """Each has a key of its own for each name, so that it closes when its work is done."""
    key = f"{found.id}/{found.name}"
    with (
        st.popover("Rename", icon=":material/edit:", key=f"rename/{key}"),
        st.form(f"name/{key}", border=False),
    ):
        name = st.text_input("Name of the validation", found.name, max_chars=LONGEST_NAME)
        if st.form_submit_button("Save the name"):
            with show.refusals():
                store.keep_validation(view.id, found.model_copy(update={"name": name}))
                st.rerun()
    with st.popover("Remove", icon=":material/delete:", key=f"remove/{key}"):
        st.markdown(f"“{md(found.name)}” leaves the study and its report. It takes the file to do it again.")
        st.button("Remove this validation", type="primary", on_click=_remove, args=(view, found))


def _remove(view: View, found: KeptValidation) -> None:
    store.remove_validation(view.id, found.id)
    link.put("evidence", "own" if view.study.has_cohort else "external")
