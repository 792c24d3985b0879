"""No study is open: a file becomes a draft."""

from typing import Any

import streamlit as st

from riskcore import store
from riskcore.actions.jobs import drafts
from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import ReadOptions
from riskcore.ui import access, numbers, show
from riskcore.ui.cohort import encoding, stages
from riskcore.ui.cohort.files import HEADER_HELP, SEPARATORS
from riskcore.ui.routes import go
from riskcore.ui.text import md


def uploader() -> None:
    show.answer("Upload a table with one row for each patient, and a column that says what happened.")
    file = show.table_uploader("Your cohort")
    show.note(
        "CSV, Excel, ODS, SPSS, Stata, SAS, Parquet or a REDCap export, just as it was saved. You will see"
        " how each column was read, and can correct it. The file goes no further than the computer that runs"
        " Riskcore."
    )
    if file is None:
        return
    keys = {name: f"upload/{file.file_id}/{name}" for name in ("header_row", "separator", "encoding")}
    chosen: dict[str, Any] = {name: st.session_state.get(key) for name, key in keys.items()}
    options = ReadOptions(**chosen)
    table = drafts.DraftTable(name=file.name, options=options)
    draft, files = drafts.Draft(tables=(table,)), {table.file: file.getvalue()}
    try:
        with st.spinner("Reading the file"):
            name = stages.read("", draft, files).cohort.name
            study_id = drafts.create(store.Record(name=name, owner=access.viewer()), draft, files)
    except RiskcoreError as error:
        st.error(md(error), icon=":material/error:")
        with st.container(horizontal=True):
            encoding.picker(keys["encoding"])
            numbers.field(
                "Header row", 0, whole=True, key=keys["header_row"], placeholder="Find it", help=HEADER_HELP
            )
            st.selectbox(
                "Separator",
                SEPARATORS,
                None,
                SEPARATORS.__getitem__,
                keys["separator"],
                placeholder="Find it",
            )
    else:
        go("cohort", study_id)
