"""Derived columns, computed for the cohort and again for each new patient. A gap in an input gives a gap."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskcore.cohort.columns.labels import distinct_labels, name_key, readable
from riskcore.cohort.columns.levels import level_key
from riskcore.cohort.columns.regimens import drugs_in
from riskcore.cohort.derived.recipes import Bed, Ced, Combination, Endpoint, Interval, Recipe, Regimen
from riskcore.cohort.derived.rules import Inputs, describe, evaluate
from riskcore.cohort.output import as_text
from riskcore.cohort.schema import Cohort, Column
from riskcore.errors import RiskcoreError
from riskcore.formats import listed, number_text
from riskcore.notices import Notice

#: mg/m2 of cyclophosphamide for each mg/m2 of the drug (Green et al. 2014).
CED_FACTORS = {
    "cyclophosphamide": 1.0,
    "ifosfamide": 0.244,
    "procarbazine": 0.857,
    "chlorambucil": 14.286,
    "BCNU": 15.0,
    "CCNU": 16.0,
    "melphalan": 40.0,
    "thiotepa": 50.0,
    "nitrogen mustard": 100.0,
    "busulfan": 8.823,
}
_FACTORS = {name_key(drug): factor for drug, factor in CED_FACTORS.items()}
_FACTORS |= {"carmustine": _FACTORS["bcnu"], "lomustine": _FACTORS["ccnu"]}
_FACTORS |= dict.fromkeys(("mechlorethamine", "chlormethine"), _FACTORS["nitrogenmustard"])
_IN_GY = {"": 1.0, "gy": 1.0, "cgy": 0.01}
_IN_MG_M2 = {"": 1.0, "mg/m2": 1.0, "g/m2": 1000.0}
_DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_NO_YES = pd.array(["no", "yes"], dtype="str")


def derive(cohort: Cohort, recipes: Sequence[Recipe]) -> Cohort:
    """The cohort with the recipes' columns added. A recipe may use an earlier one's column."""
    if not recipes:
        return cohort
    names = {name for recipe in recipes for name in outputs(recipe)}
    again = {column.name for column in cohort.columns if column.sources and column.name in names}
    lists = {recipe.column for recipe in recipes if isinstance(recipe, Regimen)}
    kept = [
        column.model_copy(update={"lists_drugs": True}) if column.name in lists else column
        for column in cohort.columns
        if column.name not in again
    ]
    inputs = Inputs(cohort.table, {column.name: column for column in kept})
    added, notices = [], [notice for notice in cohort.notices if notice.column not in again]
    for recipe in recipes:
        for name, values in _results(recipe, inputs):
            if name in inputs.columns or not name.strip():
                raise RiskcoreError(f'A derived column cannot be named "{name}". Give it a name of its own.')
            inputs.columns[name], inputs.computed[name] = _column(recipe, name, inputs), values
            added.append(inputs.columns[name])
            notices += _notices(recipe, name, values)
    table = _with(cohort.table, inputs.computed)
    return replace(cohort, table=table, columns=distinct_labels(added, settled=kept), notices=tuple(notices))


def compute(table: pd.DataFrame, columns: Sequence[Column], recipes: Sequence[Recipe]) -> pd.DataFrame:
    """A typed table with every recipe's column computed afresh. An absent input counts as gaps."""
    inputs = Inputs(table, {column.name: column for column in columns})
    for recipe in recipes:
        inputs.computed.update(list(_results(recipe, inputs)))
    return _with(table, inputs.computed)


def outputs(recipe: Recipe) -> tuple[str, ...]:
    """The names of the columns that a recipe makes."""
    if isinstance(recipe, Regimen):
        return tuple(f"{recipe.column}: {drug}" for drug in recipe.drugs)
    return (recipe.name,)


def describe_recipe(recipe: Recipe) -> str:
    match recipe:
        case Bed():
            return (
                f"{recipe.name} = biologically effective dose from {recipe.fractions} and "
                f"{recipe.dose_per_fraction}, with α/β = {number_text(recipe.alpha_beta)} Gy"
            )
        case Ced():
            terms = (f"{number_text(_factor(drug))} × {name}" for drug, name in recipe.drugs.items())
            return f"{recipe.name} = cyclophosphamide equivalent dose: {' + '.join(terms)}"
        case Regimen():
            return f"{recipe.column} split into one yes/no column for {listed(recipe.drugs, 30)}"
        case Combination():
            return f"{recipe.name} = {(' + ' if recipe.kind == 'sum' else ' × ').join(recipe.columns)}"
        case Endpoint():
            return f"{recipe.name} = yes where {describe(recipe.rule)}"
        case Interval():
            return f"{recipe.name} = {recipe.unit} from {recipe.start} to {recipe.end}"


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


def _sources(recipe: Recipe) -> tuple[str, ...]:
    match recipe:
        case Bed():
            return recipe.fractions, recipe.dose_per_fraction
        case Ced():
            return tuple(recipe.drugs.values())
        case Regimen():
            return (recipe.column,)
        case Combination():
            return recipe.columns
        case Endpoint():
            return tuple(condition.column for condition in recipe.rule.conditions)
        case Interval():
            return recipe.start, recipe.end


def _results(recipe: Recipe, inputs: Inputs) -> Iterator[tuple[str, Any]]:
    if not _sources(recipe) or not outputs(recipe):
        raise RiskcoreError("A derived column has no condition, column or drug to work from. Choose one.")
    if isinstance(recipe, Regimen):
        if inputs.column(recipe.column).kind not in ("categorical", "text"):
            raise RiskcoreError(f'"{recipe.column}" does not list drugs. Choose a column of words.')
        index, texts = pd.factorize(inputs.values(recipe.column))
        given = [drugs_in(str(text)) for text in texts]
        for name, drug in zip(outputs(recipe), recipe.drugs, strict=True):
            yield name, _answers(np.array([*(level_key(drug) in drugs for drugs in given), np.nan])[index])
    elif isinstance(recipe, Endpoint):
        yield recipe.name, _answers(evaluate(recipe.rule, inputs))
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            values = _arithmetic(recipe, inputs)
        yield recipe.name, np.where(np.isfinite(values), values, np.nan)


def _answers(truth: np.ndarray) -> Any:
    return _NO_YES.take(np.nan_to_num(truth, nan=-1).astype(np.intp), allow_fill=True)


def _arithmetic(recipe: Bed | Ced | Combination | Interval, inputs: Inputs) -> np.ndarray:
    match recipe:
        case Bed():
            if not recipe.alpha_beta > 0:
                raise RiskcoreError(f'"{recipe.name}" needs an α/β above zero, such as 10 or 3 Gy.')
            fractions, dose = (
                inputs.numbers(recipe.fractions),
                _dose(inputs, recipe.dose_per_fraction, _IN_GY),
            )
            # No fractions is no dose, even where the dose per fraction was left empty.
            return np.where(fractions == 0, 0.0, fractions * dose * (1 + dose / recipe.alpha_beta))
        case Ced():
            doses = [_factor(drug) * _dose(inputs, name, _IN_MG_M2) for drug, name in recipe.drugs.items()]
            return np.sum(doses, axis=0)
        case Combination():
            terms = [inputs.numbers(name) for name in recipe.columns]
            return np.sum(terms, axis=0) if recipe.kind == "sum" else np.prod(terms, axis=0)
        case Interval():
            return (inputs.days(recipe.end) - inputs.days(recipe.start)) / _DAYS[recipe.unit]


def _factor(drug: str) -> float:
    if name_key(drug) not in _FACTORS:
        raise RiskcoreError(
            f'"{drug}" has no cyclophosphamide equivalent. Choose from {listed(CED_FACTORS, 10)}.'
        )
    return _FACTORS[name_key(drug)]


def _dose(inputs: Inputs, name: str, scales: dict[str, float]) -> np.ndarray:
    """A dose in the formula's unit. One with no stated unit is taken to be in it already."""
    column = inputs.column(name)
    unit = name_key(column.unit).replace("^", "")
    if unit not in scales:
        needed = "Gy or cGy" if scales is _IN_GY else "mg/m² or g/m²"
        raise RiskcoreError(
            f'"{name}" is in {column.unit}, but the formula needs {needed}. Convert it, or correct its unit.'
        )
    if any(not level_key(level)[:1].isdigit() for level in column.levels):
        raise RiskcoreError(
            f'"{name}" holds categories, but the formula needs a dose. Choose another column.'
        )
    return inputs.numbers(name) * scales[unit]


def _column(recipe: Recipe, name: str, inputs: Inputs) -> Column:
    sources = tuple(dict.fromkeys(_sources(recipe)))
    if isinstance(recipe, Regimen):
        label = inputs.column(recipe.column).label + name.removeprefix(recipe.column)
        return Column(name=name, kind="categorical", label=label, levels=("no", "yes"), sources=sources)
    label, unit = readable(name, numeric=not isinstance(recipe, Endpoint))
    if isinstance(recipe, Endpoint):
        return Column(name=name, kind="categorical", label=label, levels=("no", "yes"), sources=sources)
    if isinstance(recipe, Combination):
        units = {inputs.column(source).unit for source in sources}
        if recipe.kind == "sum" and len(units - {""}) > 1:
            raise RiskcoreError(
                f'"{name}" would add {listed(sorted(units - {""}))}. Give its columns one unit.'
            )
        unit = unit or (units.pop() if recipe.kind == "sum" and len(units) == 1 else "")
    else:
        unit = recipe.unit if isinstance(recipe, Interval) else "Gy" if isinstance(recipe, Bed) else "mg/m²"
    return Column(name=name, kind="numeric", label=label, unit=unit, sources=sources)


def _notices(recipe: Recipe, name: str, values: Any) -> list[Notice]:
    notices = []
    if unknown := int(pd.isna(values).sum()):
        notices.append(Notice.of("derived_gaps", name, number=unknown))
    if isinstance(recipe, Interval) and (backwards := int((values < 0).sum())):
        notices.append(
            Notice.of("negative_interval", name, number=backwards, start=recipe.start, end=recipe.end)
        )
    return notices
