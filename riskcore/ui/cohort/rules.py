"""A rule such as "A ≥ 3 or B ≥ 1", put together from lists."""

from typing import Any

import streamlit as st

from riskcore.cohort.derived.rules import Condition, Rule
from riskcore.ui import link
from riskcore.ui.cohort.stages import Stages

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


def rule(stages: Stages, name: str) -> Rule | None:
    """None while no condition is given, or one is half given. Each whole condition offers a further one."""
    conditions: list[Condition] = []
    while True:
        started, condition = _condition(stages, link.key(f"{name}/{len(conditions)}"), not conditions)
        if condition is None:
            break
        conditions.append(condition)
    join: Any = "any"
    if len(conditions) > 1:
        key = link.key(f"{name}/join")
        join = st.radio("The rule holds where", _JOINS, 0, _JOINS.__getitem__, key, horizontal=True)
    return Rule(conditions=tuple(conditions), join=join) if conditions and not started else None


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
