"""The model within groups of patients, such as centres."""

import streamlit as st

from riskcore.evidence import overlay
from riskcore.reports.subgroups import (
    centres_forest,
    centres_sentence,
    forest,
    subgroup_cells,
    subgroup_sentence,
)
from riskcore.study import Table, at_horizon
from riskcore.ui import link, show
from riskcore.ui.access import worked_out
from riskcore.ui.evidence.shown import NO_ROWS, Shown


def groups(shown: Shown) -> None:
    study, centre, horizon = shown.view.study, shown.view.study.spec.centre, shown.evidence.horizon
    names = [centre] if centre else []
    if shown.own and study.patients is None:
        show.note(f"{'Groups other than centres' if centre else 'Groups'} need {NO_ROWS}")
    elif shown.own:
        names = [column.name for column in overlay.subgroup_columns(study)]
    if not names:
        return
    name = names[0]
    if len(names) > 1:
        key = link.choice("group", names, name)
        name = st.selectbox("Split the patients by", names, format_func=study.label, key=key, width=420)
    if name == centre:
        table = at_horizon(shown.evidence.tables[Table.CENTRES], horizon)
    else:
        table = worked_out(shown.view, "Working out the intervals", overlay.subgroups_by, name, horizon)
    sentence, chart = (centres_sentence, centres_forest) if name == centre else (subgroup_sentence, forest)
    show.answer(sentence(table))
    if name == centre and shown.own and study.spec.design != "centres":
        show.note("The model learnt from these centres, so a hospital that it has never seen may do worse.")
    show.exhibits(chart(table, f"“{study.column(name).title}”"))
    with st.expander("The figures"):
        show.table(subgroup_cells(table), marked=[0])
