"""Pages get a study through here, and here it is known who is looking."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, NoReturn, TypeVar

import streamlit as st

from riskcore import store
from riskcore.actions.opened import OpenStudy
from riskcore.analysis.release import release
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.ui import link, sign_in, state
from riskcore.ui.routes import page_path
from riskcore.ui.text import md

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    """A study, finished or not, that the viewer may see."""

    id: str
    record: store.Record
    #: Anybody else came by a share link: no patient rows, and no changes.
    is_owner: bool


@dataclass(frozen=True)
class View(Entry, OpenStudy):
    """A finished study that the viewer may see."""


class NotShared(store.UnknownStudy):
    """One refusal for a study that is somebody else's and for one that does not exist."""

    def __init__(self) -> None:
        RiskcoreError.__init__(
            self,
            "There is no such study here for you. It may no longer be shared by this link, or have been"
            " deleted, or the link may be incomplete. Ask its owner for a new link.",
        )


def viewer() -> str | None:
    """Who is signed in, or None on a dashboard without sign-in."""
    return sign_in.user()


def owns(record: store.Record) -> bool:
    """A study without an owner is open only without sign-in, and one with an owner only to that user."""
    return record.owner == viewer()


def entry() -> Entry | None:
    """The study in the link, if it names one. A study that is somebody else's is as unknown as any."""
    study_id = st.query_params.get("study")
    return _entry(study_id, st.query_params.get("share", ""), viewer()) if study_id else None


def _entry(study_id: str, token: str, user: str | None) -> Entry:
    with suppress(store.UnknownStudy):
        record = store.record(study_id)
        if record.owner == user:
            return Entry(study_id, record, is_owner=True)
        if user and record.is_shared_by(token) and store.is_finished(study_id):
            return Entry(study_id, record.model_copy(update={"shares": ()}), is_owner=False)
    raise NotShared if user else store.UnknownStudy


def later_check() -> Callable[[], None]:
    """A function that raises once this viewer has lost this page. It works outside a run of the page."""
    study_id, token = (st.query_params.get(name, "") for name in ("study", "share"))
    user, ends = viewer(), sign_in.ends()

    def check() -> None:
        if time.time() >= ends:
            raise RiskcoreError("The sign-in has run out.")
        if study_id:
            _entry(study_id, token, user)

    return check


def fragment(function: Any = None, **options: Any) -> Any:
    """`st.fragment`, asking again who is looking.

    A fragment runs without the rest of its page, so a plain one would outlive a revoked link.
    """
    if function is None:
        return partial(fragment, **options)

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        try:
            viewer(), entry()
        except RiskcoreError:
            if state.only_a_fragment_runs():
                st.rerun()
            raise
        if state.only_a_fragment_runs() and state.session().just_removed:
            state.session().just_removed = False
            st.rerun()  # its Undo is outside every fragment
        return function(*arguments, **keywords)

    return st.fragment(checked, **options)


@st.cache_resource(max_entries=6, show_spinner="Opening the study")
def _load(path: str, study_id: str, revision: int, with_patients: bool) -> StudyData:
    study = store.load(study_id)
    return study if with_patients else release(study)


def worked_out(view: View, doing: str, work: Callable[..., T], *arguments: Any) -> T:
    """`work(study, *arguments)`, cached. The id stands for the study's patients, who never change.

    Only an owner's study has any, so a caller must first see that it does.
    """
    with st.spinner(doing):
        return _cached(view.id, f"{work.__module__}.{work.__name__}", arguments, partial(work, view.study))


@st.cache_data(max_entries=256, show_spinner=False)
def _cached(study_id: str, name: str, arguments: tuple[Any, ...], _work: Callable[..., T]) -> T:
    return _work(*arguments)


def forget() -> None:
    """Drop every study from memory, as after a deletion."""
    st.cache_resource.clear()
    st.cache_data.clear()


def open_study() -> View:
    """The finished study in the link. Without one, the page says what to do and stops."""
    found = entry()
    if found is None:
        _redirect(
            "No study is open. Choose one, upload a cohort or try an example.", "studies", "Go to Studies"
        )
    if not store.is_finished(found.id):
        _redirect(f"“{found.record.name}” has no results yet.", "cohort", "See how far it is")
    study = _load(str(store.root()), found.id, store.revision(found.id), found.is_owner)
    return View(id=found.id, record=found.record, is_owner=found.is_owner, study=study)


def _redirect(message: str, page: str, action: str) -> NoReturn:
    st.info(md(message))
    st.page_link(page_path(page), label=action, icon=":material/arrow_forward:", query_params=link.carried())
    st.stop()
