"""The dashboard: `streamlit run app.py`, `make run` or `riskcore serve`."""

import streamlit as st

from riskcore.ui.server import middleware, on_script_error


def main() -> None:
    from riskcore.ui.shell import run

    run()


# A callable, not a script: a deep link to a file in pages/ would otherwise skip the sign-in check.
app = st.App(main, middleware=middleware(), on_script_error=on_script_error)
