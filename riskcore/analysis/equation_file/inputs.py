"""An equation file's inputs as a study's columns. What the file leaves unsaid follows from its terms."""

from contextlib import suppress
from math import isfinite

import pandas as pd
from pydantic import ValidationError

from riskcore.analysis.equation_file.file import Entering, EquationFile, Input
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text, quoted
from riskcore.data.cohort import Cohort, Column, derive, match_level
from riskcore.data.cohort.columns.labels import readable
from riskcore.data.cohort.columns.levels import level_key
from riskcore.data.cohort.output import gaps
from riskcore.models.risk.metadata import Profile
from riskcore.models.risk.model import Value

#: The level that stands for whichever one an equation does not name.
OTHER = "other"
_PAIRS = (("no", "yes"), ("0", "1"), ("false", "true"), ("female", "male"))


def opposite(level: str) -> str | None:
    """The other of two levels, where one gives it away."""
    pairs = (pair for pair in _PAIRS if level_key(level) in pair)
    return next((each for pair in pairs for each in pair if each != level_key(level)), None)


def factors(file: EquationFile) -> list[Entering]:
    return [factor for each in file.regressions for term in each.terms for factor in term.factors]


def level_of(factor: Entering, column: Column) -> int:
    level = match_level(factor.level or "", column.levels, column)
    if level is None:
        raise RiskcoreError(
            f'A term has the level "{factor.level}" of "{column.name}", whose levels are'
            f" {quoted(column.levels, 12)}. Use one of those, or add it to them."
        )
    return column.levels.index(level)


def _column(given: Input, uses: list[Entering]) -> Column:
    named = list(dict.fromkeys(use.level for use in uses if use.level is not None))
    is_number = given.low is not None or any(use.level is None for use in uses)
    kind = given.kind or ("categorical" if given.levels or (named and not is_number) else "numeric")
    if kind != "categorical" and named:
        raise RiskcoreError(
            f'"{given.name}" is a number, but a term has its level "{named[0]}". Make it a category in every'
            " term, or use a cut-point."
        )
    if kind != "numeric" and any(use.level is None for use in uses):
        raise RiskcoreError(
            f'"{given.name}" is a category, but a term takes it as a number. Give that term its level.'
        )
    label, unit = readable(given.name, numeric=kind == "numeric")
    fields: dict[str, object] = {
        "label": given.label or label,
        "unit": given.unit or unit,
        "levels": given.levels,
    }
    if named and not given.levels:
        other = opposite(named[0]) if len(named) == 1 else None
        reference = other or (OTHER if OTHER not in map(level_key, named) else "the reference")
        fields |= {"levels": (reference, *named), "unnamed": None if other else reference}
    try:
        return Column.model_validate(given.reading | fields | {"name": given.name, "kind": kind})
    except ValidationError:
        raise RiskcoreError(f'The "reading" of "{given.name}" cannot be used. Leave it out.') from None


def _reference_first(column: Column, uses: list[Entering]) -> Column:
    """Ratios are shown against the first level, so that is one without a term, as in the paper."""
    used = {column.levels[level_of(use, column)] for use in uses if use.level is not None}
    first = [level for level in column.levels if level not in used][:1]
    return column.model_copy(update={"levels": tuple(dict.fromkeys([*first, *column.levels]))})


def read_inputs(file: EquationFile) -> tuple[tuple[Column, ...], dict[str, Profile]]:
    """Every column that the equation needs, derived ones too, and their ranges."""
    listed = {each.name: each for each in file.columns}
    if len(listed) < len(file.columns):
        twice = next(each.name for each in file.columns if listed[each.name] is not each)
        raise RiskcoreError(f'The input "{twice}" is listed twice. List it once.')
    uses: dict[str, list[Entering]] = {}
    for factor in factors(file):
        uses.setdefault(factor.column, []).append(factor)
    made = {name for recipe in file.derived for name in recipe.outputs}
    needed = [*uses, *(source for recipe in file.derived for source in recipe.sources), *made]
    if idle := [name for name in listed if name not in needed]:
        raise RiskcoreError(
            f"No term uses the input {quoted(idle)}. Give it a term, check its spelling, or leave it out."
        )
    given = listed | {name: Input(name=name) for name in needed if name not in listed}
    for name in (each for each in (file.outcome, file.time if file.kind == "cox" else None) if each in given):
        raise RiskcoreError(f'"{name}" cannot be both an input and the outcome or its time. Rename one.')
    columns = {name: _column(each, uses.get(name, [])) for name, each in given.items() if name not in made}
    empty = pd.DataFrame({name: gaps(column.kind, 1) for name, column in columns.items()})
    for column in derive(Cohort(empty, tuple(columns.values())), file.derived).columns:
        if column.name in made:
            own = given[column.name]
            stated = own.model_copy(update={"kind": column.kind, "levels": own.levels or column.levels})
            read = _column(stated, uses.get(column.name, []))
            column = read.model_copy(update={"sources": column.sources, "unit": own.unit or column.unit})
        columns[column.name] = _reference_first(column, uses.get(column.name, []))
    profiles = {name: _profile(given[name], columns[name]) for name in given}
    return tuple(columns[name] for name in given), profiles


def _profile(given: Input, column: Column) -> Profile:
    """No value is taken to be typical unless the file says so."""
    if column.kind not in ("numeric", "categorical"):
        return Profile()
    typical = None if given.typical is None else value_of(column, given.typical, "As its typical value")
    return Profile(typical=typical, low=given.low, high=given.high, whole=given.whole)


def value_of(column: Column, value: Value, where: str) -> Value:
    text = number_text(value) if isinstance(value, float) else value
    if column.kind == "categorical":
        if level := match_level(text, column.levels, column) or column.unnamed:
            return level
        raise RiskcoreError(
            f'{where}, "{column.name}" is "{text}", but its levels are'
            f" {quoted(column.levels, 12)}. Use one of those."
        )
    if column.kind != "numeric":
        return text
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return number
    raise RiskcoreError(f'{where}, "{column.name}" is "{text}", which is no number. Write it as 12.5.')
