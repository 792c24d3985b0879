"""The kinds of derived column, one class each. A recipe is data, and is never evaluated as Python.

To add a kind, write its class, name it in `Recipe`, and give it a form in ui/cohort/derived.py.
"""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, get_args

import numpy as np
import pandas as pd
from pydantic import Field

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed, number_text, quoted
from riskcore.base.notices import Frozen, Notice
from riskcore.data.cohort.columns.labels import name_key, readable
from riskcore.data.cohort.columns.levels import level_key
from riskcore.data.cohort.columns.order import merged_name
from riskcore.data.cohort.columns.regimens import drugs_in
from riskcore.data.cohort.columns.units import DAYS
from riskcore.data.cohort.derived.rules import Condition as Condition
from riskcore.data.cohort.derived.rules import Inputs, Rule, describe, evaluate, undecided
from riskcore.data.cohort.schema import Column
from riskcore.data.curves import Curve, CurveStack, Metric, curve_through
from riskcore.data.curves.metrics import LEAST_TAIL

TimeUnit = Literal["days", "weeks", "months", "years"]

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
IN_GY = {"": 1.0, "gy": 1.0, "cgy": 0.01}
IN_MG_M2 = {"": 1.0, "mg/m2": 1.0, "g/m2": 1000.0}

_NO_YES = pd.array(["no", "yes"], dtype="str")


class _Recipe(Frozen):
    #: What the Cohort page offers. "{kind}" stands for the kind.
    title: ClassVar[str]
    kind: str

    @property
    @abstractmethod
    def sources(self) -> tuple[str, ...]:
        """The names of the columns that it reads."""

    @property
    @abstractmethod
    def outputs(self) -> tuple[str, ...]:
        """The names of the columns that it makes."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def written(self, output: str, named: Mapping[str, str]) -> str:
        """How a reader works an output out by hand, with each source called as in `named`."""

    @abstractmethod
    def values(self, inputs: Inputs) -> list[Any]:
        """One array for each output."""

    @abstractmethod
    def fields_of(self, output: str, inputs: Inputs) -> dict[str, Any]:
        """The kind, label, and unit or levels of an output's `Column`."""

    @property
    def drug_lists(self) -> tuple[str, ...]:
        """The sources that list drugs, in which a new combination of known drugs is a valid value."""
        return ()

    def doubts(self, output: str, inputs: Inputs) -> list[Notice]:
        """What the user has yet to say about its sources' values."""
        return []

    def notices(self, output: str, values: Any) -> list[Notice]:
        unknown = int(pd.isna(values).sum())
        return [Notice.of("derived_gaps", output, number=unknown)] if unknown else []


class _OneColumn(_Recipe):
    name: str

    @property
    def outputs(self) -> tuple[str, ...]:
        return (self.name,)

    def describe(self) -> str:
        return f"{self.name} = {self.written(self.name, {source: source for source in self.sources})}"


class _Numeric(_OneColumn):
    @abstractmethod
    def formula(self, inputs: Inputs) -> np.ndarray: ...

    @abstractmethod
    def result_unit(self, inputs: Inputs) -> str:
        """The unit of the derived column. Empty for a pure number."""

    def values(self, inputs: Inputs) -> list[Any]:
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.formula(inputs)
        return [np.where(np.isfinite(values), values, np.nan)]

    def fields_of(self, output: str, inputs: Inputs) -> dict[str, Any]:
        label, _ = readable(output, numeric=True)
        return {"kind": "numeric", "label": label, "unit": self.result_unit(inputs)}


class Bed(_Numeric):
    """Biologically effective dose (Fowler 1989): n d (1 + d / (alpha/beta)), for n fractions of dose d."""

    title = "Biologically effective dose (BED)"
    kind: Literal["bed"] = "bed"
    fractions: str
    dose_per_fraction: str
    alpha_beta: float = 10.0

    @property
    def sources(self) -> tuple[str, ...]:
        return self.fractions, self.dose_per_fraction

    def describe(self) -> str:
        return (
            f"{self.name} = biologically effective dose from {self.fractions} and "
            f"{self.dose_per_fraction}, with α/β = {number_text(self.alpha_beta)} Gy"
        )

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return (
            f"{named[self.fractions]} × d × (1 + d / {number_text(self.alpha_beta)}), where d is"
            f" {named[self.dose_per_fraction]} in Gy"
        )

    def formula(self, inputs: Inputs) -> np.ndarray:
        if not self.alpha_beta > 0:
            raise RiskcoreError(f'"{self.name}" needs an α/β above zero, such as 10 or 3 Gy.')
        fractions, dose = inputs.numbers(self.fractions), _dose(inputs, self.dose_per_fraction, IN_GY)
        # No fractions is no dose, even where the dose per fraction was left empty.
        return np.where(fractions == 0, 0.0, fractions * dose * (1 + dose / self.alpha_beta))

    def result_unit(self, inputs: Inputs) -> str:
        return "Gy"


class Ced(_Numeric):
    """Cyclophosphamide equivalent dose (Green et al. 2014). `drugs` maps a drug to the column of its dose."""

    title = "Cyclophosphamide equivalent dose (CED)"
    kind: Literal["ced"] = "ced"
    drugs: dict[str, str]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(self.drugs.values())

    def _terms(self, named: Mapping[str, str]) -> str:
        terms = ((number_text(ced_factor(drug)), named.get(name, name)) for drug, name in self.drugs.items())
        return " + ".join(map(" × ".join, terms))

    def describe(self) -> str:
        return f"{self.name} = cyclophosphamide equivalent dose: {self._terms({})}"

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return f"{self._terms(named)}, with each dose in mg/m²"

    def formula(self, inputs: Inputs) -> np.ndarray:
        doses = [ced_factor(drug) * _dose(inputs, name, IN_MG_M2) for drug, name in self.drugs.items()]
        return np.sum(doses, axis=0)

    def result_unit(self, inputs: Inputs) -> str:
        return "mg/m²"


class Geud(_Numeric):
    """Generalised equivalent uniform dose (Niemierko 1999) of the curve through a patient's Dx and Vx."""

    title = "Equivalent uniform dose (gEUD) from Dx and Vx columns"
    kind: Literal["geud"] = "geud"
    a: float
    #: The metric that each column holds, such as "D30%[Gy]".
    points: dict[str, str]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(self.points)

    def describe(self) -> str:
        return f"{self.name} = gEUD with a = {self.a:.4g}, of the curve through {listed(self.points, 4)}"

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return (
            f"(sum of v × D^{self.a:.6g})^(1/{self.a:.6g}), over the straight stretches of the dose-volume"
            f" curve through {listed(map(named.get, self.points), len(self.points))}, each with its share v"
            " of the volume and its middle dose D in Gy. The curve starts at 100% and 0 Gy, and its last"
            f" stretch goes on to 0%, by at least {LEAST_TAIL}% of its dose for each 1% of volume, and to at"
            " most twice that dose"
        )

    def scales(self, inputs: Inputs) -> list[float]:
        """What puts each column in Gy, or leaves it in percent."""
        doses = (Metric.named(metric).gives == "dose" for metric in self.points.values())
        return [
            dose_scale(inputs.column(n), IN_GY) if dose else 1
            for n, dose in zip(self.points, doses, strict=True)
        ]

    def curves(self, inputs: Inputs) -> list[Curve | None]:
        """None where a point is unknown."""
        metrics = [Metric.named(metric) for metric in self.points.values()]
        if not self.a or any(metric.gives == "geud" or metric.absolute for metric in metrics):
            raise RiskcoreError(
                f'"{self.name}" needs an a other than 0, and Dx and Vx in percent of the organ.'
            )
        rows = np.column_stack([inputs.numbers(name) for name in self.points]) * self.scales(inputs)
        return [
            curve_through(dict(zip(metrics, row, strict=True))) if (row >= 0).all() else None for row in rows
        ]

    def formula(self, inputs: Inputs) -> np.ndarray:
        return CurveStack(self.curves(inputs)).measure(Metric("geud", self.a))

    def result_unit(self, inputs: Inputs) -> str:
        return "Gy"


class Combination(_Numeric):
    title = "A {kind} of columns"
    kind: Literal["sum", "product"]
    columns: tuple[str, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return self.columns

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return (" + " if self.kind == "sum" else " × ").join(named[each] for each in self.columns)

    def formula(self, inputs: Inputs) -> np.ndarray:
        terms = [inputs.numbers(name) for name in self.columns]
        return np.sum(terms, axis=0) if self.kind == "sum" else np.prod(terms, axis=0)

    def result_unit(self, inputs: Inputs) -> str:
        """The unit that its name states, or else the one that all the terms of a sum share."""
        units = {inputs.column(name).unit for name in self.columns} if self.kind == "sum" else set()
        if len(stated := sorted(units - {""})) > 1:
            raise RiskcoreError(f'"{self.name}" would add {listed(stated)}. Give its columns one unit.')
        return readable(self.name, numeric=True)[1] or (units.pop() if len(units) == 1 else "")


class Interval(_Numeric):
    title = "The time between two dates"
    kind: Literal["interval"] = "interval"
    start: str
    end: str
    unit: TimeUnit = "years"

    @property
    def sources(self) -> tuple[str, ...]:
        return self.start, self.end

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return f"{self.unit} from {named[self.start]} to {named[self.end]}"

    def formula(self, inputs: Inputs) -> np.ndarray:
        start, end = inputs.days(self.start), inputs.days(self.end)
        # A date with no hour is not before a time of that same day.
        return np.where(end == np.floor(start), 0.0, end - start) / DAYS[self.unit]

    def result_unit(self, inputs: Inputs) -> str:
        return self.unit

    def notices(self, output: str, values: Any) -> list[Notice]:
        found = super().notices(output, values)
        if number := int((values < 0).sum()):
            found.append(
                Notice.of("negative_interval", output, number=number, start=self.start, end=self.end)
            )
        return found


class FirstKnown(_OneColumn):
    """Numbers or dates that are kept in several columns, such as the day of death and the day last seen."""

    title = "The first known of several columns"
    kind: Literal["first_known"] = "first_known"
    columns: tuple[str, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return self.columns

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return ", or else ".join(named[each] for each in self.columns)

    def _of_dates(self, inputs: Inputs) -> bool:
        return any(inputs.column(name).kind == "date" for name in self.columns)

    def values(self, inputs: Inputs) -> list[Any]:
        of_dates = self._of_dates(inputs)
        given = np.array([(inputs.days if of_dates else inputs.numbers)(name) for name in self.columns])
        first = np.take_along_axis(given, np.isnan(given).argmin(axis=0)[None], axis=0)[0]
        return [
            (first * 86_400).round().astype("datetime64[s]").astype("datetime64[us]") if of_dates else first
        ]

    def fields_of(self, output: str, inputs: Inputs) -> dict[str, Any]:
        units = sorted({inputs.column(name).unit for name in self.columns} - {""})
        if len(units) > 1:
            raise RiskcoreError(f'"{self.name}" would mix {listed(units)}. Give its columns one unit.')
        kind = "date" if self._of_dates(inputs) else "numeric"
        return {"kind": kind, "label": readable(output, numeric=False)[0], "unit": "".join(units)}


class Endpoint(_OneColumn):
    title = "A yes/no endpoint from grades or a rule"
    kind: Literal["endpoint"] = "endpoint"
    rule: Rule

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(condition.column for condition in self.rule.conditions)

    def written(self, output: str, named: Mapping[str, str]) -> str:
        conditions = [each.model_copy(update={"column": named[each.column]}) for each in self.rule.conditions]
        return f"yes where {describe(self.rule.model_copy(update={'conditions': conditions}))}"

    def values(self, inputs: Inputs) -> list[Any]:
        return [_answers(evaluate(self.rule, inputs))]

    def doubts(self, output: str, inputs: Inputs) -> list[Notice]:
        return [
            Notice.of("off_scale", output, source=each.column, values=values)
            for each in self.rule.conditions
            if (values := undecided(each, inputs.column(each.column)))
        ]

    def fields_of(self, output: str, inputs: Inputs) -> dict[str, Any]:
        return {"kind": "categorical", "label": readable(output, numeric=False)[0], "levels": ("no", "yes")}


class Regimen(_Recipe):
    title = "A regimen, split into one column a drug"
    kind: Literal["regimen"] = "regimen"
    column: str
    drugs: tuple[str, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.column,)

    drug_lists = sources

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(f"{self.column}: {drug}" for drug in self.drugs)

    def describe(self) -> str:
        return f"{self.column} split into one yes/no column for {listed(self.drugs, 30)}"

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return f"yes where {named[self.column]} lists {self.drugs[self.outputs.index(output)]}"

    def values(self, inputs: Inputs) -> list[Any]:
        if inputs.column(self.column).kind not in ("categorical", "text"):
            raise RiskcoreError(f'"{self.column}" does not list drugs. Choose a column of words.')
        index, texts = pd.factorize(inputs.values(self.column))
        given = [drugs_in(str(text)) for text in texts]
        truths = ([*(level_key(drug) in drugs for drugs in given), np.nan] for drug in self.drugs)
        return [_answers(np.array(truth)[index]) for truth in truths]

    def fields_of(self, output: str, inputs: Inputs) -> dict[str, Any]:
        label = inputs.column(self.column).label + output.removeprefix(self.column)
        return {"kind": "categorical", "label": label, "levels": ("no", "yes")}


class Pool(_OneColumn):
    title = "A category, with some of its levels pooled"
    kind: Literal["pool"] = "pool"
    column: str
    #: The levels that become `into`, which comes last.
    levels: tuple[str, ...] = ()
    into: str = "other (pooled)"
    #: Neighbours on a scale, each group of which becomes one level in their place, such as "N2 or N3".
    groups: tuple[tuple[str, ...], ...] = ()
    #: The levels that become gaps, such as "Nx".
    unknown: tuple[str, ...] = ()

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def changes(self) -> str:
        parts = [f'{quoted(self.levels, len(self.levels))} as "{self.into}"'] if self.levels else []
        parts += [f"{quoted(group, len(group))} as one" for group in self.groups]
        parts += [f"{quoted(self.unknown, len(self.unknown))} as unknown"] if self.unknown else []
        return ", ".join(parts)

    def written(self, output: str, named: Mapping[str, str]) -> str:
        return f"{named[self.column]}, with {self.changes}"

    def _pooled(self, inputs: Inputs) -> dict[str, str | None]:
        """What each pooled level becomes, by the name that it has now."""
        renamed = dict(inputs.column(self.column).renamed)
        found: dict[str, str | None] = dict.fromkeys(self.levels, self.into) | dict.fromkeys(self.unknown)
        found |= {level: merged_name(group) for group in self.groups for level in group}
        return {renamed.get(level, level): new for level, new in found.items()}

    def values(self, inputs: Inputs) -> list[Any]:
        if inputs.column(self.column).kind != "categorical":
            raise RiskcoreError(f'"{self.column}" has no levels to pool. Choose a column of categories.')
        own, pooled = pd.Series(inputs.values(self.column), dtype="str"), self._pooled(inputs)
        if (source := inputs.column(self.column)).pooled:
            own = own.where(own.isin(source.levels) | own.isna(), source.unnamed)
        return [own.mask(own.isin(pooled), own.map(pooled).astype("str")).array]

    def fields_of(self, output: str, inputs: Inputs) -> dict[str, Any]:
        source, pooled = inputs.column(self.column), self._pooled(inputs)
        kept = (pooled.get(each, each) for each in source.levels if pooled.get(each) != self.into)
        levels = tuple(dict.fromkeys(filter(None, (*kept, self.into if self.levels else None))))
        return {
            "kind": "categorical",
            "label": f"{source.label} (pooled)",
            "levels": levels,
            "off_scale": tuple(each for each in source.off_scale if each in levels),
            "renamed": tuple((level, merged_name(group)) for group in self.groups for level in group),
        }


Recipe = Annotated[
    Endpoint | Interval | FirstKnown | Bed | Ced | Geud | Regimen | Combination | Pool,
    Field(discriminator="kind"),
]
#: Each kind's class, in the order in which the Cohort page offers them.
KINDS: dict[str, type[Recipe]] = {
    kind: recipe
    for recipe in get_args(get_args(Recipe)[0])
    for kind in get_args(recipe.model_fields["kind"].annotation)
}


def _answers(truth: np.ndarray) -> Any:
    return _NO_YES.take(np.nan_to_num(truth, nan=-1).astype(np.intp), allow_fill=True)


def ced_factor(drug: str) -> float:
    if name_key(drug) not in _FACTORS:
        raise RiskcoreError(
            f'"{drug}" has no cyclophosphamide equivalent. Choose from {listed(CED_FACTORS, 10)}.'
        )
    return _FACTORS[name_key(drug)]


def _dose(inputs: Inputs, name: str, scales: dict[str, float]) -> np.ndarray:
    scale = dose_scale(inputs.column(name), scales)
    return inputs.numbers(name) * scale


def dose_scale(column: Column, scales: dict[str, float]) -> float:
    """What puts a dose in the formula's unit. One with no stated unit is taken to be in it already."""
    name, unit = column.name, name_key(column.unit).replace("^", "")
    if unit not in scales:
        needed = "Gy or cGy" if scales is IN_GY else "mg/m² or g/m²"
        raise RiskcoreError(
            f'"{name}" is in {column.unit}, but the formula needs {needed}. Convert it, or correct its unit.'
        )
    if any(not level_key(level)[:1].isdigit() for level in column.levels):
        raise RiskcoreError(
            f'"{name}" holds categories, but the formula needs a dose. Choose another column.'
        )
    return scales[unit]
