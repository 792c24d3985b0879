"""An equation file's columns as a study's. What the file leaves unsaid follows from how each is used."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd
from pydantic import ValidationError

from riskcore.analysis.equation_file.file import (
    LARGEST_NUMBER,
    EquationFile,
    StatedColumn,
    TermFactor,
    opposite,
)
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text, quoted
from riskcore.data.cohort import Cohort, Column, derive, holds, match_level
from riskcore.data.cohort.columns.labels import readable
from riskcore.data.cohort.columns.levels import level_key, matcher
from riskcore.data.cohort.derived.compute import lineage
from riskcore.data.spec import Spec
from riskcore.models.risk.metadata import Profile
from riskcore.models.risk.model import Value

#: The level that stands for whichever one an equation does not name.
OTHER = "other"


class FileColumns(NamedTuple):
    #: All that a file of patients is read for, each with every level that it may hold.
    of_study: tuple[Column, ...]
    #: Those that a risk needs, each with just the levels that have one, and their ranges.
    of_model: tuple[Column, ...]
    profiles: dict[str, Profile]


def roles(spec: Spec) -> dict[str, dict[str, Any]]:
    """The columns that a spec names, each as it is unless the file says otherwise."""
    found: dict[str | None, dict[str, Any]] = {
        spec.outcome: {"kind": "categorical"},
        spec.time: {"kind": "numeric", "unit": spec.follow_up and spec.follow_up.unit},
        spec.entry: {"kind": "numeric"},
        spec.weight: {"kind": "numeric"},
        spec.id: {"kind": "identifier"},
        spec.centre: {"kind": "text"},
    }
    return {name: keys for name, keys in found.items() if name}


def read_columns(file: EquationFile) -> FileColumns:
    spec, for_risks = file.spec, lineage(file.uses, file.derived)[0]
    for name in (each for each in (spec.outcome, spec.time) if each in for_risks):
        raise RiskcoreError(f'"{name}" cannot be both an input and the outcome or its time. Rename one.')
    made = {name: None for recipe in file.derived for name in recipe.outputs}
    needed = lineage([*for_risks, *roles(spec), *spec.excluded_on, *made], file.derived)[0]
    given = _stated(file, needed, for_risks | made)
    columns = {
        name: _column(each, file.uses.get(name, [])) for name, each in given.items() if name not in made
    }
    # Recipes and rules are tried on a patient of whom nothing is known, so that a faulty one is refused now.
    wide = tuple(_with_all_levels(column, given[name]) for name, column in columns.items())
    blank = derive(Cohort(pd.DataFrame(index=[0]), wide), file.derived)
    for found in blank.columns:
        name, own = found.name, given[found.name]
        if name in made:
            keys = {"kind": found.kind, "levels": own.levels or found.levels, "unit": own.unit or found.unit}
            columns[name] = _column(own.model_copy(update=keys), file.uses.get(name, []))
        columns[name] = columns[name].model_copy(update=found.model_dump(include={"sources", "lists_drugs"}))
    of_study = tuple(_with_all_levels(columns[name], each) for name, each in given.items())
    try:
        for rule in file.exclusions:
            holds(rule, Cohort(blank.table, of_study))
    except RiskcoreError as error:
        raise RiskcoreError(f"{error} Or give the column's kind or levels, in other_columns.") from None
    of_model = tuple(columns[name] for name in given if name in for_risks)
    return FileColumns(of_study, of_model, {each.name: _profile(given[each.name], each) for each in of_model})


def _stated(file: EquationFile, needed: dict[str, None], settled: dict[str, None]) -> dict[str, StatedColumn]:
    """What the file says of each `needed` column, and what its role adds unless its kind is `settled`."""
    for each in (file.columns, file.other_columns):
        for name in (name for name, times in Counter(own.name for own in each).items() if times > 1):
            raise RiskcoreError(f'The input "{name}" is listed twice. List it once.')
    listed = {each.name: each for each in file.columns}
    if idle := [name for name in listed if name not in needed]:
        raise RiskcoreError(
            f"No term uses the input {quoted(idle)}. Give it a term, check its spelling, or leave it out."
        )
    others = {each.name: each for each in file.other_columns}
    given = listed | {n: others.get(n) or StatedColumn(name=n) for n in needed if n not in listed}
    if file.lkb and (dose := file.lkb.dose).name not in (n for each in file.derived for n in each.outputs):
        keys = dose.model_dump(include={"label", "unit"}) | {
            "reading": dose.model_dump(include={"from_plan"})
        }
        given[dose.name] = given[dose.name].model_copy(
            update=keys | given[dose.name].model_dump(exclude_defaults=True)
        )
        if given[dose.name].unit not in ("Gy", ""):
            raise RiskcoreError(f'"{dose.name}" must be in Gy, as TD50 is. Correct its unit.')
    for name, keys in roles(file.spec).items():
        if name not in settled:
            keys |= {"levels": file.known_outcomes} if name == file.outcome and not given[name].kind else {}
            given[name] = given[name].model_copy(update=keys | given[name].model_dump(exclude_defaults=True))
    return given


def level_positions(column: Column, uses: Sequence[TermFactor]) -> dict[str, int]:
    """For each level as a term spells it, its place among the column's."""
    match, place = matcher(column.levels, column), {level: i for i, level in enumerate(column.levels)}
    found = {}
    for spelt in (use.level for use in uses if use.level is not None):
        if (level := match(spelt)) is None:
            raise RiskcoreError(
                f'A term has the level "{spelt}" of "{column.name}", whose levels are'
                f" {quoted(column.levels, 12)}. Use one of those, or add it to them."
            )
        found[spelt] = place[level]
    return found


def _column(given: StatedColumn, uses: Sequence[TermFactor]) -> Column:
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
    fields = {"name": given.name, "kind": kind, "label": given.label or label, "levels": given.levels}
    fields |= {"unit": unit if given.unit is None else given.unit, "sources": ()}
    if named and not given.levels:
        other = opposite(named[0]) if len(named) == 1 else None
        reference = other or (OTHER if OTHER not in map(level_key, named) else "the reference")
        fields |= {"levels": (reference, *named)} | ({} if other else {"unnamed": reference})
    try:
        column = Column.model_validate(given.reading | fields)
    except ValidationError:
        raise RiskcoreError(f'The "reading" of "{given.name}" cannot be used. Leave it out.') from None
    return _reference_first(column, uses) if named else column


def _reference_first(column: Column, uses: Sequence[TermFactor]) -> Column:
    """Ratios are shown against the first level, so that is one without a term, as in the paper."""
    used = set(level_positions(column, uses).values())
    first = [level for i, level in enumerate(column.levels) if i not in used][:1]
    return column.model_copy(update={"levels": tuple(dict.fromkeys([*first, *column.levels]))})


def _with_all_levels(column: Column, given: StatedColumn) -> Column:
    return column.model_copy(update={"levels": tuple(dict.fromkeys([*given.all_levels, *column.levels]))})


def _profile(given: StatedColumn, column: Column) -> Profile:
    """No value is taken to be typical unless the file says so."""
    if column.kind not in ("numeric", "categorical"):
        return Profile()
    typical = None if given.typical is None else value_of(column, given.typical, "As its typical value")
    return Profile(typical=typical, low=given.low, high=given.high, whole=given.whole)


def value_of(column: Column, value: Value, where: str) -> Value:
    """A stated value as the column's own level or number. `where` opens the refusal."""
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
        if abs(number := float(text)) < LARGEST_NUMBER:
            return number
    raise RiskcoreError(f'{where}, "{column.name}" is "{text}", which is no number. Write it as 12.5.')
