"""A patient's values as they are typed: how they are read, which cannot be, and the form's order."""

import re
from collections.abc import Sequence
from itertools import groupby

from riskcore.cohort import Column
from riskcore.cohort.columns.convert import explain, is_plausible
from riskcore.cohort.columns.numbers import to_number
from riskcore.errors import RiskcoreError
from riskcore.formats import capitalised, shown
from riskcore.risk.model import Plan, RiskModel
from riskcore.risk.orders import broken, is_age
from riskcore.risk.what_if import numbers

#: Where a cohort shows nothing, these units still say that a value cannot be negative.
_AMOUNTS = ("Gy", "cGy", "years", "kg", "cm", "mm", "cm³", "cc", "mg", "mg/m²")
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


def read_input(model: RiskModel, name: str, text: str) -> float:
    """The number for one of the model's inputs. Raises `RiskcoreError` for one that no patient can have."""
    column, lowest = model.columns[name], model.metadata.profiles[name].low
    value = read_number(text, column.label, column.unit)
    points = (curve.points[name] for curve in model.dose_volumes if name in curve.points)
    signed = lowest < 0 or "°" in column.unit if lowest is not None else column.unit not in _AMOUNTS
    if not is_plausible(value, column):
        why = f"is {explain('implausible', column)}"
    elif value < 0 and not signed and column.low is None:
        why = "is below zero"
    elif value > 100 and any(point.gives == "volume" and not point.absolute for point in points):
        why = "is more than the whole organ"
    else:
        return value
    raise RiskcoreError(f"{column.label} of {shown(value)} {why}. Correct it, or clear the field.")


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


def sections(model: RiskModel) -> list[tuple[str, list[str]]]:
    """Titles, with their inputs, in the cohort's order. One organ's dose-volume columns stay together."""
    curves = {name: curve for curve in model.dose_volumes if len(curve.points) > 2 for name in curve.points}
    found: list[tuple[str, list[Column]]] = []
    for word, run in groupby(model.inputs, lambda c: None if c.name in curves else c.label.split()[0]):
        members = list(run)
        for column in members:
            if curve := curves.get(column.name):
                if column.name == next(iter(curve.points)):
                    title = capitalised(f"{curve.organ} dose and volume".strip())
                    found.append((title, [model.columns[name] for name in curve.points]))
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
