"""Derived columns and exclusions, as data. Nothing here is ever evaluated as Python."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from riskcore.notices import Frozen

TimeUnit = Literal["days", "weeks", "months", "years"]


class Condition(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str
    operator: Literal[">=", ">", "<=", "<", "=", "!=", "is empty"]
    value: str = ""


class Rule(Frozen):
    """Conditions joined by "or" (`any`) or by "and" (`all`)."""

    conditions: tuple[Condition, ...]
    join: Literal["any", "all"] = "any"


class Bed(Frozen):
    """Biologically effective dose, n d (1 + d / (alpha/beta)), in Gy."""

    kind: Literal["bed"] = "bed"
    name: str
    fractions: str
    dose_per_fraction: str
    alpha_beta: float = 10.0


class Ced(Frozen):
    """Cyclophosphamide equivalent dose in mg/m2. `drugs` maps a drug to the column that holds its dose."""

    kind: Literal["ced"] = "ced"
    name: str
    drugs: dict[str, str]


class Regimen(Frozen):
    """One yes/no column a drug, from a column that lists several."""

    kind: Literal["regimen"] = "regimen"
    column: str
    drugs: tuple[str, ...]


class Combination(Frozen):
    kind: Literal["sum", "product"]
    name: str
    columns: tuple[str, ...]


class Endpoint(Frozen):
    """A yes/no column that says whether a rule holds."""

    kind: Literal["endpoint"] = "endpoint"
    name: str
    rule: Rule


class Interval(Frozen):
    """The time from one date to another."""

    kind: Literal["interval"] = "interval"
    name: str
    start: str
    end: str
    unit: TimeUnit = "years"


Recipe = Annotated[Bed | Ced | Regimen | Combination | Endpoint | Interval, Field(discriminator="kind")]
