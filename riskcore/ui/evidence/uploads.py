"""What the two views that take a file share. A file is held in the browser's session only."""

from collections.abc import Sequence

import streamlit as st

from riskcore.data.cohort import ReadOptions, Upload
from riskcore.ui import numbers, show
from riskcore.ui.cohort import encoding

CENSORED_HELP = "Follow-up ended with no event. Any other value is a competing event."


def upload(label: str, key: str) -> tuple[Upload, ReadOptions, str] | None:
    """The file, how to read it, and a key that changes with either."""
    file = show.table_uploader(label, key=key)
    if file is None:
        for name in [name for name in st.session_state if str(name).startswith(f"{key}/")]:
            del st.session_state[name]
        return None
    with st.expander("If the file was not read correctly"), st.container(horizontal=True):
        sheet = st.text_input("Sheet", placeholder="Found by itself", key=f"{key}/{file.file_id}/sheet")
        header = numbers.field(
            "Header row",
            low=1,
            whole=True,
            placeholder="Found by itself",
            key=f"{key}/{file.file_id}/row",
        )
        script = encoding.picker(f"{key}/{file.file_id}/encoding")
    options = ReadOptions(sheet=sheet.strip() or None, header_row=header, encoding=script)
    return Upload(file.name, file.getvalue()), options, f"{key}/{file.file_id}/{sheet}/{header}/{script}"


def outcome_values(
    key: str, values: Sequence[str], event: str | None, censored: Sequence[str] | None
) -> tuple[str | None, tuple[str, ...]]:
    """Ask which value is the event and, unless `censored` is None, which mean censored."""
    with st.container(horizontal=True):
        index = list(values).index(event) if event is not None and event in values else None
        event = st.selectbox("The value that means the event", values, index, key=f"{key}/event")
        if censored is None:
            return event, ()
        return event, tuple(
            st.multiselect(
                "The values that mean censored",
                values,
                censored,
                key=f"{key}/censored",
                help=CENSORED_HELP,
            )
        )
