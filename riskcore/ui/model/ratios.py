"""The fields in which an owner sets each number's step and each category's reference level."""

from functools import partial

import streamlit as st

from riskcore.actions.effects import choose_ratios
from riskcore.analysis.explanation.effects import effects, widest_step
from riskcore.analysis.explanation.parts import Parts
from riskcore.base.formats import significant
from riskcore.ui import access, link, numbers, show, state
from riskcore.ui.cohort import fields
from riskcore.ui.text import md

_PAGE, _WIDTH = 12, 210


def _keep(field: str, name: str, key: str) -> None:
    """A callback runs apart from the page, so it asks again who is looking."""

    def keep() -> None:
        fields.owned()
        choose_ratios(access.open_study(), **{field: {name: st.session_state[key]}})

    fields.attempt(key, keep)


def steps_and_references(view: access.View) -> None:
    if not view.is_owner or link.presenting():
        return
    parts, chosen = Parts.of(view.study.model), view.record.ratios
    if not (fold := fields.fold("Steps and reference levels")).open:
        return
    usual = effects(parts).drop_duplicates("predictor").set_index("predictor")
    settable = [j for j in usual.index if parts.predictors[j].levels or widest_step(parts, j)]
    with fold:
        show.note("They are kept with the study, for its report and manuscript. They change no risk.")
        page = fields.paged(settable, _PAGE, "ratios")
        with st.container(horizontal=True):
            for j in page:
                column = parts.predictors[j]
                key = link.key(f"ratio/{column.name}")
                with st.container(width=_WIDTH):
                    if column.levels:
                        state.hold(key, column.levels[chosen.reference(column)])
                        keep = partial(_keep, "references", column.name, key)
                        st.selectbox(md(f"{column.label}: against"), column.levels, key=key, on_change=keep)
                    else:
                        state.hold(key, chosen.steps.get(column.name))
                        step = significant(usual["value"][j] - usual["reference"][j], 4)
                        numbers.field(
                            md(f"{column.title}: per"),
                            key=key,
                            on_change=partial(_keep, "steps", column.name, key),
                            placeholder=step if usual["per_step"][j] else "Low to high",
                        )
                    fields.refusal(key)
