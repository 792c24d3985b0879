"""The files of a set, on the Share page. Each is made from its released studies."""

from functools import partial

import streamlit as st

from riskcore.actions.transfer import export_consultation
from riskcore.base.errors import RiskcoreError
from riskcore.output.wording.withheld import three_lines
from riskcore.store.members import OpenConsultation
from riskcore.ui import access, share, show
from riskcore.ui.access import ConsultationView
from riskcore.ui.text import md


def released_set(view: ConsultationView) -> OpenConsultation:
    view.require_whole()
    return view.with_studies(lambda each: access.released(access.Entry(str(each.id), each.record, True)))


def files(view: ConsultationView) -> None:
    released = None
    try:
        released = released_set(view)
    except RiskcoreError as error:
        st.info(md(error), icon=":material/block:")
    if released:
        with st.expander("What a file holds of each study"):
            for at, each in released.members.items():
                lines = three_lines(view.members[at].study, each.study)
                st.markdown(f"**{md(view.names[at])}**\n" + "".join(f"\n- **{a}** {md(b)}" for a, b in lines))
        with st.container(border=True):
            share.calculator(view, released)
    with st.container(border=True):
        st.subheader("A consultation file", anchor=False)
        st.write(
            "Imported on the Studies page of another Riskcore, it gives each study, the form and the rule."
        )
        has_patients = any(each.study.patients for each in view.members.values())
        with_patients = st.checkbox(
            "Include the patients' rows and scores", key=f"with-patients-{view.id}", disabled=not has_patients
        )
        if with_patients:
            st.warning("This file holds patient data, and is not encrypted.", icon=":material/warning:")
        show.file_button(
            "Download with patients" if with_patients else "Download without patients",
            partial(export_consultation, view, with_patients),
            share.file_name(view, "-with-patients.riskcore" if with_patients else ".riskcore"),
            icon=":material/download:",
            disabled=bool(view.absent) or not (released or with_patients),
        )
