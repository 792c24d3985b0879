"""Conversions between units of measurement, by Pint, which is imported only once two units differ."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from riskcore.data.cohort.columns.labels import name_words
from riskcore.data.cohort.columns.units import UNITS, known_unit, plain_unit, same_unit
from riskcore.data.cohort.schema import Column

Conversion = Callable[[Any], Any]


class Substance(NamedTuple):
    """What laboratories report both by mass and by amount."""

    names: tuple[str, ...]
    grams_a_mole: float
    #: Those in use: the conventional one, the SI one, and any others.
    units: tuple[str, ...]


SUBSTANCES = (
    Substance(("bilirubin", "bili", "tbil", "tbili"), 584.66, ("mg/dL", "µmol/L", "mg/L")),
    Substance(("calcium",), 40.08, ("mg/dL", "mmol/L", "mg/L")),
    Substance(("cholesterol", "chol", "hdl", "ldl"), 386.65, ("mg/dL", "mmol/L", "g/L")),
    Substance(("creatinine", "creat", "kreatinin"), 113.12, ("mg/dL", "µmol/L", "mmol/L", "mg/L")),
    Substance(("glucose", "gluc"), 180.16, ("mg/dL", "mmol/L", "g/L")),
    Substance(("iron",), 55.845, ("µg/dL", "µmol/L")),
    Substance(("triglycerides", "triglyceride"), 885.7, ("mg/dL", "mmol/L", "g/L")),
    Substance(("urate", "uric"), 168.11, ("mg/dL", "µmol/L", "mmol/L", "mg/L")),
)
#: Pint works out whatever it is given, even kg^9^9^9. So it gets only a few names, each with a small power.
_NAME = r"(?:[^\W\d]|[° ]){1,30}(?:(?:\^|\*\*)[23])?"
_SAFE = re.compile(rf"{_NAME}(?:[/*·]{_NAME}){{0,3}}")


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def substance_in(column: Column) -> Substance | None:
    """The one that the column's name says it measures. A ratio of two is neither."""
    words = set(name_words(f"{column.name} {column.label}"))
    named = [each for each in SUBSTANCES if words.intersection(each.names)]
    return named[0] if len(named) == 1 else None


@cache
def between(theirs: str, ours: str, substance: Substance | None = None) -> Conversion | None:
    """From their unit to ours, or None where no rule leads there. Mass and moles need the `substance`."""
    if same_unit(theirs, ours):
        return lambda values: values
    theirs, ours = plain_unit(theirs), plain_unit(ours)
    if not (_SAFE.fullmatch(theirs) and _SAFE.fullmatch(ours)):
        return None
    import pint

    quantity = _registry().Quantity
    try:
        source, target, top, own_top = (
            _registry().parse_units(each) for each in (theirs, ours, theirs.split("/")[0], ours.split("/")[0])
        )
        # µg/kg becomes mg/kg. But a share by mass is none by amount, though neither has a dimension.
        if target.dimensionless and (own_top.dimensionless or not top.is_compatible_with(own_top)):
            return None
        if source.is_compatible_with(target):
            return lambda values: quantity(values, source).m_as(target)
        masses = [quantity(substance.grams_a_mole, "g/mol") ** power for power in (1, -1) if substance]
        mass = next((each for each in masses if (source * each.units).is_compatible_with(target)), None)
    except (pint.PintError, ValueError, TypeError, ArithmeticError, AssertionError):
        return None
    return None if mass is None else lambda values: (quantity(values, source) * mass).m_as(target)


def conversion(unit: str, column: Column) -> Conversion | None:
    """From this unit to the column's, or None where no rule leads there."""
    return between(unit, column.unit, substance_in(column))


def differs(unit: str, column: Column) -> bool:
    """Whether a unit that a file states is surely not the column's. A ng/mL is a µg/L."""
    if not unit or not column.unit or same_unit(unit, column.unit):
        return False
    if convert := conversion(unit, column):
        return not np.isclose(convert(1.0), 1)
    return bool(known_unit(unit) and known_unit(column.unit))


@cache
def other_units(column: Column) -> tuple[str, ...]:
    """The customary units that can be converted to the column's."""
    if not column.unit:
        return ()
    return tuple(unit for unit in UNITS if not same_unit(unit, column.unit) and conversion(unit, column))


def tidied(values: np.ndarray) -> np.ndarray:
    """To 12 digits, so that 0.11 times 10 is 1.1 and stays on its side of a cut-point there."""
    return np.array([float(f"{value:.12g}") for value in values.tolist()])
