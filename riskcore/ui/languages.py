"""The choice of the language of a handout or a calculator, and a hospital's own translations."""

from contextlib import suppress
from functools import partial

import streamlit as st

from riskcore import store
from riskcore.base.errors import RiskcoreError
from riskcore.base.languages import Language
from riskcore.output.wording.languages import about_language
from riskcore.store import languages
from riskcore.ui import admission, link, show
from riskcore.ui.state import toast
from riskcore.ui.text import md


def _name(code: str) -> str:
    with suppress(RiskcoreError):
        return Language(languages.known_code(code)).name
    return f"{code}.po"


def picker(label: str) -> str:
    """The code that is chosen. It is a view setting, so it stays from one patient to the next."""
    codes = languages.language_codes()
    key = link.choice("language", codes, "en")
    return str(st.selectbox(label, codes, format_func=_name, key=key, width=190))


def opened(code: str) -> Language | None:
    """Says who translated the language or, with None, why its file cannot be used."""
    with show.refusals():
        language = store.language(code)
        if about := about_language(language):
            show.note(about)
        return language
    return None


def own_files(code: str) -> None:
    """A file counts for every study here, so on a shared server only whoever runs it can add one."""
    with st.popover("Add or correct a language", icon=":material/edit_note:", type="tertiary"):
        st.write("Edit a language’s .po file in a translator’s program, such as Poedit, or as text.")
        wanted = st.text_input("The language’s code", code, 12, help="Such as es, pl or pt_BR.")
        with show.refusals():
            known = languages.known_code(wanted)
            show.file_button(f"Download {known}.po", partial(languages.language_file, known), f"{known}.po")
        if admission.current().mode != "local":
            show.note("Whoever runs this server adds the edited file, with “riskcore language FILE.po”.")
            return
        file = st.file_uploader("The edited file", ["po"], max_upload_size=1)
        if st.button("Use it for every study here", disabled=file is None) and file:
            with show.refusals():
                added = languages.add_language(file.getvalue(), file.name)
                toast(md(f"Your {added.name} is kept. Choose it under “Language”."))
                st.rerun()
