"""A patient's values as they are typed: how they are read, which cannot be, and the form's order."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import capitalised, shown
from riskcore.data.cohort import Column
from riskcore.data.cohort.columns.convert import explain
from riskcore.data.cohort.columns.numbers import to_number
from riskcore.models.risk.model import Plan, RiskModel
from riskcore.models.risk.orders import broken, is_age
from riskcore.models.risk.what_if import numbers

#: Where a cohort shows nothing, these units still say that a value cannot be negative.
_AMOUNTS = ("Gy", "cGy", "years", "kg", "cm", "mm", "cm³", "cc", "mg", "mg/m²")
#: A form of no more inputs than this is shown whole.
SMALL_FORM = 12
#: So many inputs in a row that begin with the same word make a section. No other section is longer than this.
_NAMED_RUN, _LONGEST = 4, 12


def read_number(text: str, label: str, unit: str = "") -> float:
    """With either decimal mark, and with or without its unit."""
    bare = re.sub(rf"\s*{re.escape(unit)}$", "", text.strip(), flags=re.IGNORECASE)
    if re.fullmatch(r"[+\-−]?[1-9]\d{0,2},\d{3}", bare):
        whole, decimal = bare.replace(",", ""), bare.replace(",", ".")
        raise RiskcoreError(f"{label}: “{bare}” could be {whole} or {decimal}. Type one of those.")
    value = to_number(bare)
    if value is None or abs(value) > 1e30:
        raise RiskcoreError(f"{label}: “{text.strip()}” is not a number. Type one, or clear the field.")
    return value


class Limit(NamedTuple):
    """The ends, which are allowed, and why a value beyond them is not."""

    low: float | None
    high: float | None
    why: str


def limits(model: RiskModel, name: str) -> list[Limit]:
    """What any patient's value of this input keeps to. The first is the plausible range that the user set."""
    column, lowest = model.columns[name], model.metadata.profiles[name].low
    points = (curve.points[name] for curve in model.dose_volumes if name in curve.points)
    signed = lowest < 0 or "°" in column.unit if lowest is not None else column.unit not in _AMOUNTS
    found = [Limit(column.low, column.high, f"is {explain('implausible', column)}")]
    if not signed and column.low is None:
        found.append(Limit(0, None, "is below zero"))
    if any(point.gives == "volume" and not point.absolute for point in points):
        found.append(Limit(None, 100, "is more than the whole organ"))
    return found


def read_input(model: RiskModel, name: str, text: str) -> float:
    """The number for one of the model's inputs. Raises `RiskcoreError` for one that no patient can have."""
    column = model.columns[name]
    value = read_number(text, column.label, column.unit)
    for low, high, why in limits(model, name):
        if (low is not None and value < low) or (high is not None and value > high):
            raise RiskcoreError(f"{column.label} of {shown(value)} {why}. Correct it, or clear the field.")
    return value


def ages_out_of_order(model: RiskModel, plan: Plan, age_now: float | None = None) -> str | None:
    """What is wrong, where an age comes before one that every patient of the cohort reached first."""
    values, columns = numbers(plan), model.columns
    found = [
        (first, columns[later].label, values[later])
        for first, later in broken(model.metadata.orders, values)
        if is_age(columns[first]) and is_age(columns[later])
    ]
    if age_now is not None:
        found += [(name, "Age now", age_now) for name in model.past_ages if values.get(name, 0) > age_now]
    for first, label, age in found:
        return (
            f"“{label}” ({shown(age)}) is below “{columns[first].label}” ({shown(values[first])}). Correct"
            " one of them."
        )
    return None


def sections(model: RiskModel, leaving_out: Collection[str] = ()) -> list[tuple[str, list[str]]]:
    """Titles, with their inputs, in the cohort's order. One organ's dose-volume columns stay together."""
    inputs = [column for column in model.inputs if column.name not in leaving_out]
    curves = {name: curve for curve in model.dose_volumes if len(curve.points) > 2 for name in curve.points}
    found: list[tuple[str, list[Column]]] = []
    for word, run in groupby(inputs, lambda c: None if c.name in curves else c.label.split()[0]):
        members = list(run)
        for column in members:
            if curve := curves.get(column.name):
                names = [name for name in curve.points if name not in leaving_out]
                if column.name == names[0]:
                    title = capitalised(f"{curve.organ} dose and volume".strip())
                    found.append((title, [model.columns[name] for name in names]))
            elif word and len(members) >= _NAMED_RUN:
                if column is members[0]:
                    found.append((_common_start(members), members))
            elif found and not found[-1][0] and len(found[-1][1]) < _LONGEST:
                found[-1][1].append(column)
            else:
                found.append(("", [column]))
    return [(title or _ends(members), [column.name for column in members]) for title, members in found]


def _common_start(columns: Sequence[Column]) -> str:
    words = zip(*(column.label.split() for column in columns), strict=False)
    shared = next((i for i, each in enumerate(words) if len(set(each)) > 1), 1)
    return " ".join(columns[0].label.split()[:shared]).rstrip(",:")


def _ends(columns: Sequence[Column]) -> str:
    return " … ".join(dict.fromkeys([columns[0].label, columns[-1].label]))
