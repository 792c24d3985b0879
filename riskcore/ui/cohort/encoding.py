"""The choice of a file's encoding, wherever a file is uploaded."""

import streamlit as st

from riskcore.data.cohort.files.text import ENCODINGS

TITLES = {name: f"{title} · {name}" for name, title in ENCODINGS.items()}
HELP = "Choose the script that the file was written in, if its letters come out garbled."


def picker(key: str) -> str | None:
    return st.selectbox(
        "Encoding", TITLES, None, TITLES.__getitem__, key, HELP, placeholder="Find it", width=280
    )
