"""Where the table is: its sheet and header, its repeated rows, and the tables joined to it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from riskcore.actions.jobs import drafts
from riskcore.actions.jobs.drafts import Draft, DraftTable
from riskcore.analysis.prepare.predictors import likely_id
from riskcore.data.cohort import Cohort, ReadOptions, join
from riskcore.data.cohort.visits.proposal import propose_visits
from riskcore.ui import link, numbers, show
from riskcore.ui.cohort import encoding, fields
from riskcore.ui.cohort.stages import Stages, cached
from riskcore.ui.cohort.table import unmatched_rows, whole_table
from riskcore.ui.text import md

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Space"}
HEADER_HELP = "The row with the column names, as a spreadsheet numbers it. Give 0 if there is none."
_ANOTHER_FILE = ""
_SEVERAL = {
    True: "They are visits: choose next what to take from them",
    False: "Merge them, each column taking its first known value",
}


def view(stages: Stages) -> None:
    cohort = stages.reading.cohort
    with st.container(border=True):
        st.subheader(md(stages.draft.tables[0].name), anchor=False)
        if stages.draft.tables[0].typed:
            show.note(
                "This cohort comes from another study, as it was read there. To undo that reading, upload its"
                " file."
            )
        else:
            _layout(stages)
        _merging(stages)
        with st.container():
            show.notices(
                n
                for n in cohort.notices
                if n.code != "repeated_ids" and (n.column is None or n.code == "rows_merged")
            )
        whole_table(cohort)
    with st.container(border=True):
        st.subheader("Join another sheet or file", anchor=False)
        with st.container():
            _joined(stages)
        with show.refusals():
            _new_join(stages)


def choose_encoding(stages: Stages, name: str = "") -> None:
    """One with a `name` stands among the remedies of a warning."""
    fields.select(
        "Encoding",
        encoding.TITLES,
        stages.draft.tables[0].options.encoding,
        lambda draft, chosen: draft.with_options(0, encoding=chosen),
        name,
        placeholder="Choose its encoding" if name else "As in the file",
        label_visibility="collapsed" if name else "visible",
        help=encoding.HELP,
        width=280,
    )


def _layout(stages: Stages) -> None:
    cohort, options = stages.reading.cohort, stages.draft.tables[0].options

    def sets(field: str, *unset: str) -> fields.Change:
        return lambda draft, value: draft.with_options(0, **{field: value}, **dict.fromkeys(unset))

    number = partial(numbers.field, whole=True, placeholder="Find it", width=170)
    row = st.container(horizontal=True)
    if not cohort.sheets and not stages.draft.tables[0].name.lower().endswith(".parquet"):
        with row, st.container(width=280):
            choose_encoding(stages)
    with row, st.container(width=220):
        if cohort.sheets:
            sheets = {name: name for name in cohort.sheets}
            fields.select(
                "Sheet", sheets, cohort.sheet, sets("sheet", "header_row", "header_rows", "merge_rows_by")
            )
        elif cohort.header_row is not None:
            fields.select(
                "Separator", SEPARATORS, options.separator, sets("separator"), placeholder="As in the file"
            )
    with row:
        if cohort.header_row is not None:
            fields.field(number, "Header row", cohort.header_row, sets("header_row"), low=0, help=HEADER_HELP)
        if cohort.header_row:
            fields.field(
                number,
                "Rows in the header",
                cohort.header_rows,
                sets("header_rows"),
                low=1,
                high=5,
            )


def _merging(stages: Stages) -> None:
    own = {
        name: title for name, title in stages.titles.items() if stages.reading.origins.get(name) == (0, name)
    }
    fields.select(
        "Merge the rows that share this id",
        {name: own[name] for name in stages.of_kind("identifier") if name in own} | own,
        stages.draft.tables[0].options.merge_rows_by,
        lambda draft, name: draft.with_options(0, merge_rows_by=name),
        placeholder="No: each row is one patient",
        help=(
            "For rows that each hold a part of one record. Each column takes its first known value. For"
            " values that change from visit to visit, use “Visits”."
        ),
    )


def _joined(stages: Stages) -> None:
    notices = [each for each in stages.reading.cohort.notices if each.code == "joined"]
    tables = stages.draft.tables[1:]
    for position, (table, notice) in enumerate(zip(tables, notices[-len(tables) :], strict=False)):

        def remove(draft: Draft, table: DraftTable = table) -> Draft:
            return draft.with_(tables=tuple(each for each in draft.tables if each != table))

        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(md(notice.message), width="stretch")
            fields.removal(f"“{table.name}” from the cohort", remove, str(position))
        unmatched_rows(stages.reading.cohort.unmatched[position], str(position))


def _new_join(stages: Stages) -> None:
    cohort, first = stages.reading.cohort, stages.draft.tables[0]
    key = link.key(f"join/{len(stages.draft.tables)}")
    sheet: str | None = _ANOTHER_FILE
    if others := [name for name in cohort.sheets if name != cohort.sheet]:
        sheet = st.selectbox(
            "Add the columns of",
            [*others, _ANOTHER_FILE],
            None,
            lambda name: f"The sheet “{name}”" if name else "Another file",
            f"{key}/source",
            placeholder="A sheet, or another file",
        )
    if sheet:
        table = DraftTable(name=first.name, file=first.file, options=ReadOptions(sheet=sheet))
        _match(stages, table, first.file, partial(drafts.contents, stages.id, first.file), f"{key}/{sheet}")
    elif sheet is not None:
        file = show.table_uploader("A file with more columns for the same patients", key=key)
        if file is not None:
            _match(stages, DraftTable(name=file.name), file.file_id, file.getvalue, f"{key}/{file.file_id}")


def _match(stages: Stages, table: DraftTable, source: str, contents: Callable[[], bytes], key: str) -> None:
    """Choose how the other table is read and matched, and see the result before joining."""

    def read(**changes: Any) -> Cohort:
        nonlocal table
        table = table.model_copy(update={"options": ReadOptions(**dict(table.options) | changes)})
        return cached("read", (source, table.options), lambda: drafts.read_table(table, contents()))

    cohort = stages.reading.cohort
    with st.container(horizontal=True):
        row = numbers.field(
            "Its header row", 0, whole=True, key=f"{key}/row", placeholder="Find it", width=170
        )
        other = read(header_row=row, encoding=encoding.picker(f"{key}/encoding"))
        if len(other.sheets) > 1 and table.options.sheet is None:
            other = read(sheet=st.selectbox("Its sheet", other.sheets, other.sheets.index(str(other.sheet))))
        ours = _id_column("Patient id here", cohort, stages.draft.spec.id or likely_id(cohort), key)
        theirs = _id_column("Patient id there", other, ours if ours in other.table else likely_id(other), key)
    if ours is None or theirs is None:
        return
    ids, visits = other.table[theirs], False
    if ids.dropna().duplicated().any() or any(
        each.entry == "repeated_ids.first_row" for each in other.notices
    ):
        visits = st.radio(
            "It has several rows for a patient", _SEVERAL, 0, _SEVERAL.__getitem__, f"{key}/several"
        )
        other = other if visits else read(merge_rows_by=theirs)
    joined = join(cohort, other, ours, theirs, visits)
    show.note(joined.notices[-1].message)
    unmatched_rows(joined.unmatched[-1], "new")
    added = table.model_copy(update={"ids": (ours, theirs), "visits": visits})

    def with_table(draft: Draft) -> Draft:
        draft = draft.with_(tables=(*draft.tables, added))
        return draft.with_visits(propose_visits(joined, ours)) if visits and not draft.spec.visits else draft

    def add() -> None:
        files = {} if added.file == source else {added.file: contents()}
        fields.save(with_table, files)
        if visits:
            link.put("step", "visits")

    fields.action("Join", add, type="primary")


def _id_column(label: str, cohort: Cohort, likely: str | None, key: str) -> str | None:
    names = [column.name for column in cohort.columns]
    index = names.index(likely) if likely in names else None
    return st.selectbox(
        label, names, index, key=f"{key}/{label}/{hash((likely, *names))}", placeholder="A column"
    )
