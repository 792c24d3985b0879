"""The Studies page: the ways to start, and the list."""

import streamlit as st

from riskcore import examples, jobs, store
from riskcore.errors import RiskcoreError
from riskcore.ui import access, show
from riskcore.ui.routes import go, page_path
from riskcore.ui.text import md

_EXAMPLES = {
    "desquamation": ("Try an example", "Skin toxicity after breast radiotherapy (synthetic)"),
    "ovarian": ("Try the risk-by-age example", "Ovarian insufficiency after childhood cancer (synthetic)"),
}
_STATES = {
    "draft": ("Not started", "gray"),
    "queued": ("Waiting", "blue"),
    "running": ("Running", "blue"),
    "cancelled": ("Cancelled", "gray"),
    "interrupted": ("Interrupted", "orange"),
    "failed": ("Failed", "red"),
}


def ways_to_start() -> None:
    own, *others = st.columns(3, border=True)
    with own:
        st.subheader("Your patients", anchor=False)
        st.write("One row a patient, from CSV, Excel, SPSS, Stata, SAS or REDCap.")
        st.space("stretch")
        if st.button("Upload a cohort", type="primary", icon=":material/upload:"):
            st.switch_page(page_path("cohort"), query_params={})
    for column, (name, (action, title)) in zip(others, _EXAMPLES.items(), strict=True):
        with column:
            st.subheader("Will it happen?" if name == "desquamation" else "By what age?", anchor=False)
            st.write(md(examples.DESCRIPTIONS[name]))
            st.space("stretch")
            if st.button(action, icon=":material/play_arrow:"):
                made = examples.example(name)
                study_id = store.create(store.Record(name=title, owner=access.viewer()))
                jobs.start(study_id, made.cohort, made.spec)
                go("cohort", study_id)
    with st.expander("Import a study from another installation"), show.refusals():
        file = st.file_uploader("An exported study", type=["riskcore", "zip"])
        if file is not None:
            study, record = store.read_export(file.getvalue(), file.name)
            go("patient", store.create(record.model_copy(update={"owner": access.viewer()}), study))
    st.page_link(
        page_path("evidence"),
        label="Judge the risks from somebody else's model",
        icon=":material/fact_check:",
        query_params={},
    )


def study_list() -> None:
    mine, unreadable = [], []
    for study_id in store.ids():
        try:
            record = store.record(study_id)
            mine += [(study_id, record)] * access.owns(record)
        except RiskcoreError as error:
            unreadable.append((study_id, error))
    if mine or unreadable:
        st.header("Your studies", anchor=False)
    for study_id, record in sorted(mine, key=lambda each: each[1].created, reverse=True):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            _study_row(study_id, record)
            _manage(study_id, record.name)
    # Whose these are cannot be known, so only a dashboard without sign-in shows them.
    for study_id, problem in unreadable if access.viewer() is None else ():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.error(md(problem))
            _manage(study_id, None)


def _study_row(study_id: str, record: store.Record) -> None:
    facts, page = [f"{record.created.astimezone():%d %b %Y, %H:%M}"], "cohort"
    try:
        state = jobs.status(study_id).state
        if state == "finished":
            manifest = store.manifest(study_id)
            summary, page = manifest.summary, "risk_over_time" if manifest.spec.follow_up else "compare"
            page = "evidence" if summary.recalibrated else page
            facts.insert(
                0,
                f"{summary.patients:,} {'synthetic ' * summary.synthetic}patients, {summary.events:,} events",
            )
    except RiskcoreError as error:
        st.error(md(error))
        return
    with st.container(gap=None):
        st.markdown(f"**{md(record.name)}**")
        st.caption(" · ".join(facts))
    if state in _STATES:
        st.markdown(":{1}-badge[{0}]".format(*_STATES[state]), width="content")
    if st.button("Open", key=f"open-{study_id}"):
        go(page, study_id)


def _manage(study_id: str, name: str | None) -> None:
    with st.popover("Rename or delete", type="tertiary"), show.refusals():
        if name is not None:
            with st.form(f"rename-{study_id}", border=False):
                typed = st.text_input("Name", name, max_chars=200)
                if st.form_submit_button("Rename"):
                    store.rename(study_id, typed)
                    st.rerun()
        sure = st.checkbox("Delete this study and its patients' data for good", key=f"sure-{study_id}")
        if st.button("Delete", key=f"delete-{study_id}", disabled=not sure, icon=":material/delete:"):
            jobs.delete(study_id)
            access.forget()
            if st.query_params.get("study") == study_id:
                st.query_params.clear()
            st.rerun()
