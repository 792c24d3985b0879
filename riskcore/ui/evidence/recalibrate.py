"""A copy of the study, with its model updated to an uploaded cohort."""

import streamlit as st

from riskcore import store
from riskcore.metrics.sample_size import EVENTS_TO_CHECK
from riskcore.ui import access, routes
from riskcore.ui.access import View
from riskcore.ui.text import md
from riskcore.validation.external import Validation
from riskcore.validation.recalibration import why_not


def offer(view: View, found: Validation) -> None:
    with st.expander("Update the model for these patients"):
        _recalibrate(view, found)


def _recalibrate(view: View, found: Validation) -> None:
    st.markdown(
        "A recalibrated copy keeps the model and moves its risks to fit this cohort. It shifts them, and"
        f" with at least {EVENTS_TO_CHECK} events also stretches them. That can mend the calibration, but"
        " does not tell patients apart any better. The copy is a new study that holds these patients, with"
        " cross-validated figures of its own. This study stays as it is."
    )
    if refusal := why_not(found):
        st.info(md(refusal))
        return
    name = st.text_input(
        "Name of the copy", f"{view.record.name}, recalibrated to {found.cohort.name}", width=620
    )
    if st.button("Save a recalibrated copy", type="primary", disabled=not name.strip()):
        with st.spinner("Recalibrating"):
            from riskcore.run import recalibrated

            copy = recalibrated(view.study, found)
        routes.go("evidence", store.create(store.Record(name=name.strip(), owner=access.viewer()), copy))
