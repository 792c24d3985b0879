"""Derived columns, computed for the cohort and again for each new patient. A gap in an input gives a gap."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort.columns.labels import distinct_labels
from riskcore.data.cohort.columns.regimens import drugs_in
from riskcore.data.cohort.derived.recipes import Recipe
from riskcore.data.cohort.derived.rules import Inputs
from riskcore.data.cohort.output import as_text
from riskcore.data.cohort.schema import Cohort, Column


def derive(cohort: Cohort, recipes: Sequence[Recipe]) -> Cohort:
    """The cohort with the recipes' columns added. A recipe may use an earlier one's column."""
    if not recipes:
        return cohort
    names = {name for recipe in recipes for name in recipe.outputs}
    again = {column.name for column in cohort.columns if column.sources and column.name in names}
    lists = {name for recipe in recipes for name in recipe.drug_lists}
    kept = [
        column.model_copy(update={"lists_drugs": True}) if column.name in lists else column
        for column in cohort.columns
        if column.name not in again
    ]
    inputs = Inputs(cohort.table, {column.name: column for column in kept})
    added, notices = [], [notice for notice in cohort.notices if notice.column not in again]
    for recipe in recipes:
        sources = tuple(dict.fromkeys(recipe.sources))
        for name, values in _results(recipe, inputs):
            if name in inputs.columns or not name.strip():
                raise RiskcoreError(f'A derived column cannot be named "{name}". Give it a name of its own.')
            added.append(Column(name=name, sources=sources, **recipe.fields_of(name, inputs)))
            inputs.columns[name], inputs.computed[name] = added[-1], values
            notices += recipe.notices(name, values) + recipe.doubts(name, inputs)
    table = _with(cohort.table, inputs.computed)
    return replace(cohort, table=table, columns=distinct_labels(added, settled=kept), notices=tuple(notices))


def compute(table: pd.DataFrame, columns: Sequence[Column], recipes: Sequence[Recipe]) -> pd.DataFrame:
    """A typed table with every recipe's column computed afresh. An absent input counts as gaps."""
    inputs = Inputs(table, {column.name: column for column in columns})
    for recipe in recipes:
        inputs.computed.update(_results(recipe, inputs))
    return _with(table, inputs.computed)


def lineage(names: Iterable[str], recipes: Sequence[Recipe]) -> tuple[dict[str, None], tuple[Recipe, ...]]:
    """These columns with all that they are derived from, in order, and the recipes that do it."""
    needed, used = dict.fromkeys(names), []
    for recipe in reversed(recipes):
        if any(name in needed for name in recipe.outputs):
            needed |= dict.fromkeys((*recipe.sources, *recipe.outputs))
            used.append(recipe)
    return needed, tuple(reversed(used))


def describe_recipe(recipe: Recipe) -> str:
    return recipe.describe()


def propose_drugs(cohort: Cohort, column: str) -> tuple[str, ...]:
    """The drugs that a column lists, the most used first, each in its commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text, rows in as_text(cohort.table[cohort.column(column).name]).value_counts().items():
        for key, drug in drugs_in(str(text)).items():
            spellings[key][drug] += rows
    ranked = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
    return tuple(max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in ranked)


def _with(table: pd.DataFrame, values: dict[str, Any]) -> pd.DataFrame:
    result = table.copy(deep=False)
    new = {name: column for name, column in values.items() if name not in table}
    for name in values.keys() - new.keys():
        result[name] = values[name]
    return pd.concat([result, pd.DataFrame(new, index=table.index)], axis=1) if new else result


def _results(recipe: Recipe, inputs: Inputs) -> Iterator[tuple[str, Any]]:
    if not recipe.sources or not recipe.outputs:
        raise RiskcoreError("A derived column has no condition, column or drug to work from. Choose one.")
    return zip(recipe.outputs, recipe.values(inputs), strict=True)
