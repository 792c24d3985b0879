"""Orders between inputs that every patient of the cohort keeps, such as age at diagnosis and age now."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from riskcore.data.cohort.columns.labels import name_words
from riskcore.data.cohort.schema import Column

#: For a column, the columns that are never below it.
Orders = Mapping[str, Sequence[str]]
FEWEST_PATIENTS = 20
#: Columns of no stated unit count only if so many patients would break their order, were one shuffled.
_BEYOND_CHANCE = 5


def cohort_orders(table: pd.DataFrame, inputs: Sequence[Column]) -> dict[str, tuple[str, ...]]:
    """Among numbers that can be compared. Where two ranges do not overlap, the bounds already say it."""
    columns = [column for column in inputs if column.kind == "numeric"]
    names, units = np.array([c.name for c in columns]), np.array([c.unit for c in columns])
    values = table[names].to_numpy(float)
    shuffled = np.random.default_rng(0).permutation(values)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    found = {}
    for i, column in enumerate(columns):
        own, alike = values[:, [i]], (units == column.unit) & (units != "")
        above = np.flatnonzero((alike | (units == "") | (not column.unit)) & (low < high[i]))
        for rows in (slice(8), slice(8, 64), slice(64, None)):  # most pairs fall at the first patients
            above = above[~(values[rows][:, above] < own[rows]).any(axis=0)]
        known = (values[:, above] >= own).sum(axis=0) >= FEWEST_PATIENTS
        telling = alike[above] | ((shuffled[:, above] < own).sum(axis=0) >= _BEYOND_CHANCE)
        if kept := names[above[known & telling & (above != i)]].tolist():
            found[column.name] = tuple(kept)
    return found


def is_age(column: Column) -> bool:
    return column.kind == "numeric" and "age" in name_words(f"{column.name} {column.label}")


def past_ages(table: pd.DataFrame, inputs: Sequence[Column], exit_age: str, unit: str) -> tuple[str, ...]:
    """The ages, such as that at diagnosis, which every patient had reached when follow-up ended."""
    ages = (column.name for column in inputs if is_age(column) and column.unit in ("", unit))
    return tuple(name for name in ages if not (table[name] > table[exit_age]).any())


def pairs(orders: Orders, plan: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Each (lower, higher) of which the plan has both."""
    return ((name, other) for name in orders if name in plan for other in orders[name] if other in plan)


def broken(orders: Orders, plan: Mapping[str, float]) -> list[tuple[str, str]]:
    return [(lower, higher) for lower, higher in pairs(orders, plan) if plan[lower] > plan[higher]]


def in_order(
    orders: Orders, before: Mapping[str, float], settled: Mapping[str, float], moved: Mapping[str, float]
) -> dict[str, float]:
    """The `moved` values, held back so that they break no order among themselves or with the `settled`.

    An order that the patient broke `before` is not hers to keep.
    """
    plan, exempt = {**settled, **moved}, set(broken(orders, before))
    kept = [pair for pair in pairs(orders, plan) if pair not in exempt]
    # Raising first and lowering last settles both, unless the settled values contradict each other.
    for follower, leader, towards in ((1, 0, max), (0, 1, min)):
        for _ in moved:
            late = [pair for pair in kept if pair[follower] in moved and plan[pair[0]] > plan[pair[1]]]
            if not late:
                break
            for pair in late:
                plan[pair[follower]] = towards(plan[pair[follower]], plan[pair[leader]])
    return {name: plan[name] for name in moved}
