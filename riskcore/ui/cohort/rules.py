"""A rule such as "A ≥ 3 or B ≥ 1", put together from lists."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import streamlit as st

from riskcore.actions.jobs.drafts import Draft
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count
from riskcore.data.cohort.derived.rules import Answer, Condition, Rule, tally, undecided
from riskcore.ui import link, show
from riskcore.ui.cohort import fields
from riskcore.ui.cohort.stages import Stages
from riskcore.ui.text import md

_OPERATORS: dict[Any, str] = {
    "=": "is",
    "!=": "is not",
    ">=": "is at least",
    ">": "is above",
    "<=": "is at most",
    "<": "is below",
    "is empty": "is empty",
}
_JOINS: dict[Any, str] = {"any": "Any of these holds (or)", "all": "All of these hold (and)"}
_ANSWERS = get_args(Answer)
#: With more values than this, all are listed, and only those off the scale have a switch.
_MOST_SWITCHES = 12
#: Draws a value's switch, given the value and what it counts as now.
Switch = Callable[[str, Answer], None]


def rule(stages: Stages, name: str) -> Rule | None:
    """The fields of a rule, and the rule once they are whole. Each whole condition offers a further one."""
    conditions: list[Condition] = []
    while True:
        started, condition = _condition(stages, link.key(f"{name}/{len(conditions)}"), not conditions)
        if condition is None:
            break
        conditions.append(_counted(stages, condition, link.key(f"{name}/{len(conditions)}/{condition}")))
    join: Any = "any"
    if len(conditions) > 1:
        key = link.key(f"{name}/join")
        join = st.radio("The rule holds where", _JOINS, 0, _JOINS.__getitem__, key, horizontal=True)
    return Rule(conditions=tuple(conditions), join=join) if conditions and not started else None


def saved(stages: Stages, rule: Rule, name: str, replace: Callable[[Draft, Rule], Draft]) -> None:
    """The values of a rule that is in the draft. A switch changes it there."""

    def switch(at: int, value: str, answer: Answer) -> None:
        def change(draft: Draft, chosen: Answer) -> Draft:
            conditions = list(rule.conditions)
            conditions[at] = _saying(stages, conditions[at], value, chosen)
            return replace(draft, rule.model_copy(update={"conditions": tuple(conditions)}))

        fields.field(_switch, f"{value} counts as", answer, change, f"{name}/{at}")

    if (fold := fields.fold("What each value counts as", name)).open:
        with fold:
            for at, condition in enumerate(rule.conditions):
                _values(stages, condition, partial(switch, at))


def _counted(stages: Stages, condition: Condition, key: str) -> Condition:
    """A condition that is being put together, with what the user says of its values."""
    said = st.session_state.setdefault(f"{key}/said", {})

    def switch(value: str, answer: Answer) -> None:
        own = f"{key}/counts/{value}"
        _switch(
            md(f"{value} counts as"),
            default=answer,
            key=own,
            on_change=lambda: said.update({value: st.session_state[own]}),
        )

    for value, answer in said.items():
        condition = _saying(stages, condition, value, answer)
    _values(stages, condition, switch)
    return condition


def _switch(label: str, **options: Any) -> None:
    st.segmented_control(label, _ANSWERS, required=True, label_visibility="collapsed", **options)


def _saying(stages: Stages, condition: Condition, value: str, answer: Answer) -> Condition:
    """An answer that the comparison gives anyway is not kept, unless it settles a value off the scale."""
    others = tuple(pair for pair in condition.counts if pair[0] != value)
    plain = condition.model_copy(update={"counts": others})
    is_open = value in undecided(plain, stages.whole.column(condition.column))
    if not is_open and tally(plain, stages.whole).set_index("value")["answer"].get(value) == answer:
        return plain
    return condition.model_copy(update={"counts": (*others, (value, answer))})


def _values(stages: Stages, condition: Condition, switch: Switch) -> None:
    """Every value of the condition's column, with its count and what it counts as."""
    try:
        table = stages.keep("tally", condition, lambda: tally(condition, stages.whole))
    except RiskcoreError:  # the rule's own line says why
        return
    column = stages.whole.column(condition.column)
    with st.container(border=True, gap="xsmall", width=620):
        show.note(f"What each value of “{column.label}” counts as")
        switched = table
        if len(table) > _MOST_SWITCHES:
            shown = table.set_axis(["Value", "Rows", "Counts as"], axis=1)
            st.dataframe(shown, height=215, hide_index=True)
            switched = table[table["value"].isin(column.off_scale)]
        for value, rows, answer in switched.itertuples(index=False):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                off = " :orange-badge[off the scale]" if value in column.off_scale else ""
                st.markdown(md(value) + off, width="stretch")
                st.markdown(count(rows, "row"), width=95, text_alignment="right")
                switch(value, answer)
        if gaps := len(stages.whole.table) - int(table["rows"].sum()):
            answer = "yes" if condition.operator == "is empty" else "unknown"
            show.note(f"A gap counts as {answer}: {count(gaps, 'row')}.")


def _condition(stages: Stages, key: str, first: bool) -> tuple[bool, Condition | None]:
    """Whether a column was chosen, and the condition if it is whole."""
    left, middle, right = st.columns([3, 2, 2])
    labels: Any = "visible" if first else "collapsed"
    name = left.selectbox(
        "Where",
        stages.titles,
        None,
        stages.titles.__getitem__,
        f"{key}/column",
        placeholder="A column" if first else "Another condition (optional)",
        label_visibility=labels,
    )
    if name is None:
        return False, None
    column = stages.whole.column(name)
    operator = middle.selectbox(
        "Comparison", _OPERATORS, 0, _OPERATORS.__getitem__, f"{key}/operator", label_visibility=labels
    )
    value: str | None = ""
    if operator != "is empty":
        options: dict[str, Any] = {"key": f"{key}/value/{name}", "label_visibility": labels}
        if column.levels:
            value = right.selectbox("Value", column.levels, None, accept_new_options=True, **options)
        else:
            hint = "Such as 2020-04-23" if column.kind == "date" else "Type it, then Enter"
            value = right.text_input("Value", placeholder=hint, **options).strip() or None
    return True, None if value is None else Condition(column=name, operator=operator, value=value)
