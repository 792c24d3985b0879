"""What was not used or is absent, the matching table, and the mapping that is kept for the next file."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.typing import UploadedFile

from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.review import Review, review
from riskcore.analysis.harmonise.sought import check_names, known_names
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, Column, ReadOptions, Source, Upload
from riskcore.data.cohort.columns.labels import name_key
from riskcore.output.wording import matching as wording
from riskcore.store.mappings import LONGEST_NAME, mapping_file, read_mapping
from riskcore.ui import access, show
from riskcore.ui.matching.row import WIDTHS, row
from riskcore.ui.matching.work import Work
from riskcore.ui.state import hold, remembered
from riskcore.ui.text import md

_ROWS = 12
_HEADINGS = ("The study’s column", "The file’s column", "Codes or unit", "Their values")


def matching_step(
    study: StudyData,
    study_id: str,
    source: Source,
    options: ReadOptions | None,
    columns: Sequence[Column],
    key: str,
    start: FileMapping | None = None,
    is_rival: bool = False,
    is_plan: bool = False,
    also_read: Collection[str] = (),
) -> tuple[Work, Review]:
    """`key` changes with the file and its reading. A plan need not have every input.

    `also_read` has the `name_key` of any other column that the caller makes use of.
    """

    def reviewed(matching: FileMapping) -> Review:
        work = partial(review, study, source, columns, matching, options, by_label=True)
        return remembered(f"{key}/review", matching, work, "Matching the file to the study")

    if f"{key}/work" not in st.session_state:
        keeper = study_id if access.open_study().is_owner else None
        name = source.name if isinstance(source, Upload | Cohort) else ""
        begun = Work(
            f"{key}/match",
            name,
            reviewed(start or FileMapping()).file_columns,
            keeper,
            start or FileMapping(),
        )
        begun.recognise()
        st.session_state[f"{key}/work"] = begun
    work: Work = st.session_state[f"{key}/work"]
    # An updated study has its parent's mappings, and may have fewer columns.
    try:
        found = reviewed(work.matching.without(set(work.whole.named) - set(known_names(study))))
    except RiskcoreError as error:  # the file itself has been read, so the mapping is at fault
        st.error(md(f"The mapping is not used. {error}"), icon=":material/error:")
        work.use(None)
        found = reviewed(work.matching)
    found = replace(found, unused=tuple(name for name in found.unused if name_key(name) not in also_read))
    with show.private(), st.container(border=True, gap="small", key=f"matching-{abs(hash(key))}"):
        _summary(work, found, is_rival, is_plan)
        wanted = bool(found.doubts or (found.absent and found.unused))
        is_open = st.session_state.get(f"{work.key}/open", wanted)
        hold(f"{work.key}/open", is_open)
        if st.toggle("Show the matching table", key=f"{work.key}/open"):
            _table(work, found, is_plan)
            _keeping(work, study, reviewed)
        else:
            show.notices(doubt.notice for doubt in found.doubts)
    return work, found


def not_yet_shown(notices: Sequence[Notice], found: Review) -> list[Notice]:
    """Those that the step has not shown. A list's notices call columns by their labels."""
    shown = {(doubt.notice.entry, doubt.notice.column) for doubt in found.doubts}
    return [n for n in notices if (n.entry, n.column) not in shown and n.code != "unused_columns"]


def _summary(work: Work, found: Review, is_rival: bool, is_plan: bool) -> None:
    said = [
        "" if is_plan else wording.absent_sentence(found),
        "" if is_rival else wording.unused_sentence(found),
    ]
    if work.name:
        said.append(f"Read with the mapping “{work.name}”.")
    lead = "Check how the plan’s file is read" if is_plan else wording.headline(found)
    st.markdown(f"**{lead}.** {md(' '.join(filter(None, said)))}")
    alike = [] if work.name else work.alike()[:3]
    remedies = [doubt for doubt in found.doubts if doubt.remedy]
    if not alike and len(remedies) < 2:
        return
    with st.container(horizontal=True):
        if len(remedies) > 1:
            accept = partial(work.add, found.proposed)
            work.button(
                f"Accept all {count(len(remedies), 'proposal')}", "accept all", accept, type="primary"
            )
        for name in alike:
            work.button(
                f"Read it as “{name}” was",
                f"alike/{name}",
                partial(work.use, name),
                icon=":material/history:",
            )


def _table(work: Work, found: Review, is_plan: bool) -> None:
    lines = {line.column.name: line for line in found.lines}
    if not work.order:
        rank = {
            n: (not each.open, is_plan or not each.is_missed, each.theirs is None)
            for n, each in lines.items()
        }
        work.order = sorted(lines, key=rank.__getitem__)
    size = _ROWS // 3 if is_plan else _ROWS
    pages, page = -(-len(lines) // size), 1
    rows = st.container(gap="xsmall")
    for place, heading in zip(rows.columns(WIDTHS, wrap=False), _HEADINGS, strict=True):
        place.caption(heading)
    if pages > 1:
        page = st.pagination(pages, key=f"{work.key}/page")
        waiting = {at // size + 1 for at, name in enumerate(work.order) if lines[name].open} - {page}
        if waiting:
            show.note(f"There is more to check on page {min(waiting)}.")
    with rows:
        for name in work.order[(page - 1) * size : page * size]:
            with st.container(gap="xsmall", key=f"matched-{abs(hash((work.key, name)))}"):
                row(work, lines[name])


def _keeping(work: Work, study: StudyData, reviewed: Callable[[FileMapping], Review]) -> None:
    def load(file: UploadedFile | None) -> None:
        if file is not None:
            check_names(study, matching := read_mapping(file.getvalue()))
            reviewed(replace(work, whole=matching).matching)  # one that is refused is not kept
            work.use(None)
            work.change(matching)

    def loaded() -> None:
        try:
            load(st.session_state[f"{work.key}/file"])
        except RiskcoreError as error:
            st.toast(md(error), duration="long")

    kept = list(work.kept())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if work.name:
            label = "Kept for the next file, as"
            work.field(
                st.text_input, label, "name", work.name, work.rename, max_chars=LONGEST_NAME, width=260
            )
        box = st.popover("Use another mapping", key=f"{work.key}/other", on_change="rerun")
        if box.open:
            with box:
                if kept:
                    chosen = {"options": kept, "index": None, "placeholder": "None"}
                    work.field(st.selectbox, "A kept mapping", "kept", work.name, work.use, **chosen)
                key = f"{work.key}/file"
                st.file_uploader("A mapping file", ["json"], key=key, on_change=loaded, max_upload_size=1)
        if (whole := work.whole) != FileMapping():
            quiet = {"type": "tertiary", "icon": ":material/download:", "key": f"{work.key}/download"}
            show.file_button("Download the mapping", lambda: mapping_file(whole), "mapping.json", **quiet)
        if work.name:
            work.button(
                "Delete this mapping", "forget", work.forget, type="tertiary", icon=":material/delete:"
            )
    if work.inherited:
        show.note("A change here changes the kept mapping. For another hospital, first give it a new name.")
    elif not work.study_id:
        show.note("This mapping is not kept. Download it to use it again.")
