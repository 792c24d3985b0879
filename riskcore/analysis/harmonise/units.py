"""Units of measurement, converted by Pint, which is imported only once two units differ."""

from collections.abc import Callable
from functools import cache
from tokenize import TokenError
from typing import Any

import numpy as np

from riskcore.data.cohort.columns.labels import UNITS, known_unit, name_words
from riskcore.data.cohort.schema import Column

#: Grams a mole, for what laboratories report both by mass and by amount.
_MOLAR_MASSES = {
    "bilirubin": 584.66,
    "calcium": 40.08,
    "cholesterol": 386.65,
    "creatinine": 113.12,
    "glucose": 180.16,
}
Conversion = Callable[[Any], Any]


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def same_unit(ours: str, theirs: str) -> bool:
    """By their spelling alone."""
    return (known_unit(ours) or ours.strip()) == (known_unit(theirs) or theirs.strip())


def _parsed(unit: str) -> Any:
    import pint

    try:
        return _registry().parse_units(known_unit(unit) or unit)
    except (pint.PintError, ValueError, TypeError, ArithmeticError, AssertionError, TokenError):
        return None


def conversion(unit: str, column: Column) -> Conversion | None:
    """From this unit to the column's, or None where no rule leads there."""
    if same_unit(unit, column.unit):
        return lambda values: values
    theirs, ours = _parsed(unit), _parsed(column.unit)
    # HbA1c in % and in mmol/mol are two scales, and not two units of one.
    if theirs is None or ours is None or theirs.dimensionless or ours.dimensionless:
        return None
    words, quantity = name_words(f"{column.name} {column.label}"), _registry().Quantity
    masses = [quantity(mass, "g/mol") for name, mass in _MOLAR_MASSES.items() if name in words]
    if theirs.is_compatible_with(ours):
        return lambda values: quantity(values, theirs).m_as(ours)
    bridges = (*masses, *(1 / mass for mass in masses))
    bridge = next((each for each in bridges if (theirs * each.units).is_compatible_with(ours)), None)
    return None if bridge is None else lambda values: (quantity(values, theirs) * bridge).m_as(ours)


def differs(unit: str, column: Column) -> bool:
    """Whether a unit that a file states is surely not the column's. Millilitres are cubic centimetres."""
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
