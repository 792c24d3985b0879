"""Rules such as "A >= 3 or B >= 1", in Kleene's three-valued logic: a gap can leave the answer unknown."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import ConfigDict

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Frozen
from riskcore.data.cohort.columns.levels import (
    grade_of,
    in_order,
    is_yes_no,
    level_key,
    match_level,
    on_scale,
    yes_or_no,
)
from riskcore.data.cohort.columns.numbers import has_doubtful_comma, to_number
from riskcore.data.cohort.columns.order import former_levels, unmerged
from riskcore.data.cohort.output import as_text, gaps
from riskcore.data.cohort.schema import Cohort, Column

_COMPARE = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    "!=": operator.ne,
}
_SIGNS = {">=": "≥", "<=": "≤", "!=": "≠"}
Answer = Literal["yes", "no", "unknown"]
#: In a rule that leaves, in place of a level that only a few patients have.
WITHHELD = "(a rare value)"
_TRUTH = {"yes": 1.0, "no": 0.0, "unknown": np.nan}


class Condition(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str
    operator: Literal[">=", ">", "<=", "<", "=", "!=", "is empty"]
    value: str = ""
    #: What the user has said that some of the column's values count as, whatever the comparison gives.
    counts: tuple[tuple[str, Answer], ...] = ()


class Rule(Frozen):
    """Conditions joined by "or" (`any`) or by "and" (`all`)."""

    conditions: tuple[Condition, ...]
    join: Literal["any", "all"] = "any"


class Inputs:
    """A typed table as rules and recipes see it. A column that the table lacks is all gaps."""

    def __init__(self, table: pd.DataFrame, columns: Mapping[str, Column]) -> None:
        self.table, self.columns = table, dict(columns)
        self.computed: dict[str, Any] = {}

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise RiskcoreError(
                f'There is no column named "{name}". Choose another for the rule or derived column.'
            )
        column = self.columns[name]
        if column.question:
            choice = "decimal mark" if column.question == "decimal" else "date order"
            raise RiskcoreError(f'"{name}" is ambiguous. Choose its {choice} first.')
        return column

    def values(self, name: str) -> Any:
        if name in self.computed:
            return self.computed[name]
        return self.table[name].array if name in self.table else gaps(self.column(name).kind, len(self.table))

    def each(self, name: str, function: Callable[[str], float | None]) -> np.ndarray:
        """A function of each distinct text, as numbers by row."""
        index, texts = pd.factorize(self.values(name))
        return np.array([*(function(str(text)) for text in texts), None], float)[index]

    def numbers(self, name: str) -> np.ndarray:
        """A numeric column, or categories that are numbers. Yes counts 1 and no counts 0."""
        column = self.column(name)
        if column.kind == "numeric":
            return pd.array(self.values(name), copy=False).to_numpy(float, na_value=np.nan)
        if is_yes_no(column.levels):
            return self.each(name, yes_or_no)
        if column.levels and all(to_number(level) is not None for level in column.levels):
            return self.each(name, to_number)
        raise RiskcoreError(f'"{name}" does not hold numbers. Choose another column, or read it as numeric.')

    def days(self, name: str) -> np.ndarray:
        if self.column(name).kind != "date":
            raise RiskcoreError(f'"{name}" does not hold dates. Choose another column, or read it as dates.')
        dates = pd.DatetimeIndex(self.values(name)).to_numpy("datetime64[us]")
        return (dates - np.datetime64("1970-01-01", "us")) / np.timedelta64(1, "D")


def holds(rule: Rule, cohort: Cohort) -> pd.Series:
    """Whether the rule holds for each patient: <NA> where a gap leaves it open."""
    truth = evaluate(rule, Inputs(cohort.table, {column.name: column for column in cohort.columns}))
    return pd.Series(pd.arrays.BooleanArray(truth == 1, np.isnan(truth)), index=cohort.table.index)


def tally(condition: Condition, cohort: Cohort) -> pd.DataFrame:
    """Each known `value` of the column, in order, with its `rows` and the `answer` that it counts as."""
    column, values = cohort.column(condition.column), cohort.table[condition.column]
    rows = values.value_counts().sort_index()
    if column.levels:
        rows = rows.reindex(
            [x for x in sorted(column.levels, key=column.off_scale.__contains__) if x in rows]
        )
    distinct = pd.DataFrame({column.name: pd.Series(rows.index, dtype=values.dtype)})
    truth = _test(condition, Inputs(distinct, {column.name: column}))
    answer = np.select([truth == 1, truth == 0], ["yes", "no"], "unknown")
    return pd.DataFrame({"value": as_text(distinct[column.name]), "rows": rows.to_numpy(), "answer": answer})


def undecided(condition: Condition, column: Column) -> list[str]:
    """The values off the column's scale that the user has not placed. They leave the condition unknown.

    A condition that asks for such a value, or for a gap, takes every value as it is written.
    """
    if condition.operator == "is empty" or match_level(condition.value, column.off_scale, column):
        return []
    return [value for value in column.off_scale if value not in _said(condition, column)]


def describe(rule: Rule, label: Callable[[str], str] = str) -> str:
    """`label` gives the words for a column's name."""
    return (" or " if rule.join == "any" else " and ").join(_words(each, label) for each in rule.conditions)


def names_patients(rule: Rule, columns: Iterable[Column], id_name: str | None) -> bool:
    """Whether the rule holds an id, and so is patient data."""
    ids = {id_name, *(column.name for column in columns if column.kind == "identifier")}
    return any(condition.column in ids and condition.value for condition in rule.conditions)


def evaluate(rule: Rule, inputs: Inputs) -> np.ndarray:
    """1, 0 or NaN for each row."""
    if not rule.conditions:
        raise RiskcoreError("The rule has no condition. Add one, or remove the rule.")
    truths = np.array([_test(condition, inputs) for condition in rule.conditions])
    deciding = float(rule.join == "any")
    return np.where(
        (truths == deciding).any(0), deciding, np.where(np.isnan(truths).any(0), np.nan, 1 - deciding)
    )


def _words(condition: Condition, label: Callable[[str], str] = str) -> str:
    words = f"{label(condition.column)} {_SIGNS.get(condition.operator, condition.operator)}"
    if condition.operator != "is empty":
        words += f" {condition.value}"
    said = ", ".join(f'"{value}" counts as {answer}' for value, answer in condition.counts)
    return f"{words} ({said})" if said else words


def _refusal(condition: Condition, reason: str) -> RiskcoreError:
    return RiskcoreError(f'The condition "{_words(condition)}" cannot be used: {reason}.')


def _said(condition: Condition, column: Column) -> dict[str, Answer]:
    """What the user said that each value counts as, under the column's own spelling of it."""
    for value, answer in condition.counts:
        if answer != "unknown" and match_level(value, column.missing_codes):
            raise _refusal(condition, f'"{value}" is marked as missing, so undo that or make the rule anew')
    if column.kind == "categorical":
        return {match_level(value, column.levels, column) or value: said for value, said in condition.counts}
    return {level_key(value) if column.kind == "numeric" else value: said for value, said in condition.counts}


def _test(condition: Condition, inputs: Inputs) -> np.ndarray:
    column = inputs.column(condition.column)
    truth = _compare(condition, column, inputs)
    if answers := {**dict.fromkeys(undecided(condition, column), "unknown"), **_said(condition, column)}:
        texts = as_text(pd.Series(inputs.values(column.name)))
        for value, answer in answers.items():
            truth[(texts == value).to_numpy()] = _TRUTH[answer]
    return truth


def _compare(condition: Condition, column: Column, inputs: Inputs) -> np.ndarray:
    if condition.operator == "is empty":
        return np.asarray(pd.isna(inputs.values(column.name)), float)
    if column.kind == "numeric":
        values, bound = inputs.numbers(column.name), _number(condition)
    elif column.kind == "date":
        values, bound = np.floor(inputs.days(column.name)), _day(condition)
    elif condition.operator in ("=", "!="):
        values, bound = inputs.each(column.name, _equality(condition, column)), 1
    elif not column.codes and unmerged(column).levels != column.levels:
        return inputs.each(column.name, _of_merged(condition, column).get)
    else:
        ranks, bound = _ranks(condition, column)
        values = inputs.each(column.name, ranks.get)
    return np.where(np.isnan(values), np.nan, _COMPARE[condition.operator](values, bound))


def _number(condition: Condition) -> float:
    number = to_number(condition.value)
    if number is None or has_doubtful_comma(condition.value):
        raise _refusal(condition, "give a plain number, such as 1200 or 1.2")
    return number


def _day(condition: Condition) -> float:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", condition.value.strip()):
        date = pd.to_datetime(condition.value.strip(), format="%Y-%m-%d", errors="coerce")
        if not pd.isna(date):
            return (date - pd.Timestamp("1970-01-01")).days
    raise _refusal(condition, "write the date as 2020-04-23")


def _equality(condition: Condition, column: Column) -> Callable[[str], bool]:
    if column.kind == "identifier" or condition.value == WITHHELD:
        return lambda text: text == condition.value.strip()
    if column.kind == "text":
        return lambda text: level_key(text) == level_key(condition.value)
    level = match_level(condition.value, column.levels, column)
    # A grade or an answer that nobody has is a fair question, and a misspelt category is not.
    scale = [each for each in column.levels if each not in column.off_scale]
    graded = to_number(condition.value) is not None and None not in map(to_number, scale)
    if level is None and not graded and not is_yes_no([*scale, condition.value]):
        raise _refusal(condition, f"choose from {quoted(column.levels, 12)}")
    return lambda text: text == level


def _of_merged(condition: Condition, column: Column) -> dict[str, float]:
    """Whether the comparison holds at each level, by the levels that were merged into it."""
    former, before = former_levels(column), unmerged(column)
    if (named := match_level(condition.value, column.levels)) is not None:
        end = 0 if condition.operator in (">=", "<") else -1
        ranks, bound = _ranks(condition.model_copy(update={"value": in_order(former[named])[end]}), before)
    else:
        ranks, bound = _ranks(condition, before)
    found = {}
    for level in (each for each in column.levels if each not in column.off_scale):
        known = (rank for rank in map(ranks.get, former[level]) if rank is not None)
        answers = {float(_COMPARE[condition.operator](rank, bound)) for rank in known}
        if len(answers) > 1:
            raise _refusal(condition, f'it cuts through "{level}", so undo that merge or move the bound')
        found[level] = answers.pop() if answers else np.nan
    return found


def _ranks(condition: Condition, column: Column) -> tuple[Mapping[str, float | None], float]:
    """Each level's place in an order that the levels themselves state, and the place of the bound."""
    levels = [level for level in column.levels if level not in column.off_scale]
    if match_level(condition.value, column.off_scale):
        raise _refusal(condition, 'that value is off the scale, so use "=" for it')
    level, number = match_level(condition.value, levels, column), to_number(condition.value)
    grades = {level: grade_of(level) for level in levels}
    codes = {level: to_number(code) for code, level in column.codes}
    ranks: Mapping[str, float | None]
    if is_yes_no(levels):
        ranks = {level: yes_or_no(level) for level in levels}
    elif levels and None not in grades.values():
        ranks = grades
        if number is None and level is not None and list(grades.values()).count(grades[level]) > 1:
            ordered = sorted(levels, key=lambda text: (grades[text], text))  # T2, T2a, T2b, T3
            ranks = {level: place for place, level in enumerate(ordered)}
    elif (
        levels
        and all(codes.get(level) is not None for level in levels)
        and (number is not None or not on_scale(levels))
    ):
        ranks = codes
    elif levels and number is None and (scale := on_scale(levels)):
        ranks = {level: place for place, level in enumerate(scale)}
    else:
        raise _refusal(condition, 'the values have no order to compare it by, so use "=" for each one meant')
    bound = number if number is not None else ranks[level] if level is not None else None
    if bound is None and ranks is grades:
        bound = grade_of(condition.value)
    if bound is None:
        raise _refusal(condition, f"choose from {quoted(levels, 12)}")
    return ranks, bound
