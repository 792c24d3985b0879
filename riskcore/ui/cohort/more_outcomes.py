"""Other outcomes of the same cohort. Each becomes a study with the same reading, columns and doses."""

from functools import partial
from typing import Any

import streamlit as st

from riskcore.actions.jobs.drafts import Draft, OtherOutcome
from riskcore.actions.jobs.outcomes import OutcomeRun, start_all
from riskcore.analysis.prepare.outcomes import outcome_counts, plain_event
from riskcore.base.formats import count
from riskcore.store.consultation import MOST_STUDIES
from riskcore.ui import show
from riskcore.ui.cohort import fields, questions
from riskcore.ui.cohort.stages import MOST_VALUES, Stages
from riskcore.ui.text import md


def choose(stages: Stages) -> None:
    draft = stages.draft
    most = MOST_VALUES if draft.timed else 2
    titles = {
        column.name: stages.titles[column.name]
        for column in reversed(stages.whole.columns)
        if 2 <= len(column.levels) <= most and column.name != draft.spec.outcome
    }
    if not (titles or draft.others):
        return
    fields.several(
        "Other outcomes of these patients (optional)",
        titles,
        [each.name for each in draft.others],
        partial(_ticked, stages),
        placeholder="Each becomes its own study, with the same columns and doses",
        max_selections=MOST_STUDIES - 1,
        select_all=False,
    )
    for other in draft.others:
        if other.name in stages.titles:
            with st.container(border=True, gap="xsmall"):
                _other(stages, other)
    if draft.others:
        show.note("No outcome is a predictor of another. Run makes a consultation of them all.")


def _ticked(stages: Stages, draft: Draft, names: tuple[str, ...]) -> Draft:
    def new(name: str) -> OtherOutcome:
        values = outcome_counts(stages.whole, name).index
        return OtherOutcome(name=name, event=plain_event(values) if len(values) == 2 else None)

    known = {each.name: each for each in draft.others}
    return draft.with_(others=tuple(known.get(name) or new(name) for name in names))


def _other(stages: Stages, other: OtherOutcome) -> None:
    def put(field: str) -> fields.Change:
        def change(draft: Draft, value: Any) -> Draft:
            own = {field: value.strip() if field == "event_words" else value}
            others = (
                each.model_copy(update=own) if each.name == other.name else each for each in draft.others
            )
            return draft.with_(others=tuple(others))

        return change

    counts, name = outcome_counts(stages.whole, other.name), other.name
    titles = {value: f"{value}: {count(rows, stages.noun)}" for value, rows in counts.items()}
    st.markdown(f"**{md(stages.titles[name])}**")
    with st.container(horizontal=True):
        fields.select("Its event", titles, other.event, put("event"), name, placeholder="Choose the value")
        fields.field(st.text_input, "In words (optional)", other.event_words, put("event_words"), name)
        if stages.draft.timed:
            fields.select(
                "Its follow-up time",
                stages.of_kind("numeric"),
                other.time,
                put("time"),
                name,
                placeholder="None: it is yes or no",
            )
        if stages.draft.timed and other.time:
            fields.several(
                "Censored (other values compete)",
                titles,
                other.censored,
                put("censored"),
                name,
                select_all=False,
            )
        else:
            fields.field(st.text_input, "By when (optional)", other.by_when, put("by_when"), name)
    if why := _waits_for(own := _stages(stages, other)):
        st.warning(md(f"{why} Until then its study waits as a draft."), icon=":material/warning:")
    elif own.prepared:
        asked = {(each.code, each.column) for each in questions.in_force(stages)}
        show.notices(
            n for n in own.prepared.notices if n.severity == "warning" and (n.code, n.column) not in asked
        )


def _stages(stages: Stages, other: OtherOutcome) -> Stages:
    values = outcome_counts(stages.whole, other.name).index
    return Stages(stages.id, stages.draft.for_other(other, values))


def _waits_for(own: Stages) -> str:
    """What must be answered before this outcome's study can run. Empty if nothing."""
    if own.prepared is None:
        return str(own.preparation)
    if own.draft.timed and not own.meaning("censored"):
        return "Say which of its values are censored."
    return " ".join(each.message for each in questions.holding_up(own))


def start(stages: Stages) -> str:
    """Start every outcome that can run, and return the id of their consultation."""

    def run(own: Stages, waits: bool = False) -> OutcomeRun:
        spec = own.draft.spec
        return OutcomeRun(
            spec.event_words or own.whole.column(spec.outcome).label, own.draft, None if waits else own.spec
        )

    others = [_stages(stages, each) for each in stages.draft.others]
    return start_all(
        stages.id, stages.reading.cohort, run(stages), [run(s, bool(_waits_for(s))) for s in others]
    )
