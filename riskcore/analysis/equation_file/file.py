"""An equation file: JSON that a person can write from a paper. docs/published.md gives its keys."""

import json
from collections.abc import Mapping
from math import log, log1p
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count, number_text
from riskcore.base.notices import Frozen, Notice
from riskcore.data.cohort.derived.recipes import Recipe, TimeUnit
from riskcore.data.cohort.options import Kind
from riskcore.data.cohort.visits.recipe import Visits
from riskcore.data.spec import one_or_several
from riskcore.models.risk.terms import Scale, Transform

MOST_TERMS = 5000


def _no_truth_value(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, bool) else value


Number = Annotated[float, BeforeValidator(_no_truth_value), Field(gt=-1e100, lt=1e100)]
Positive = Annotated[Number, Field(gt=0)]
Share = Annotated[Number, Field(gt=0, lt=1)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_no_truth_value)
]
Names = Annotated[tuple[Name, ...], BeforeValidator(one_or_several)]


class _Part(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    def one_of(self, *names: str) -> str:
        given = [name for name in names if getattr(self, name) is not None]
        if len(given) != 1:
            choices = " or ".join(name.replace("_", " ") for name in names)
            raise ValueError(f"it takes one {choices}, and has {len(given) or 'none'}. Give exactly one")
        return given[0]


class Entering(_Part):
    """How one input enters a term: as a level, or as a number on a `Scale`."""

    column: Name
    level: Name | None = None
    low: Number | None = None
    high: Number | None = None
    shift: Number = 0.0
    divide: Number = 1.0
    transform: Transform = "none"
    power: Number = 1.0
    centre: Number = 0.0
    above: Number | None = None
    at_least: Number | None = None
    below: Number | None = None
    at_most: Number | None = None
    knots: tuple[Number, ...] = ()
    curve: int = 0

    @property
    def scale(self) -> Scale:
        return Scale(**self.model_dump(include=set(Scale.model_fields)))

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        scale = self.scale
        if self.level is not None and scale != Scale():
            raise ValueError("a level cannot be transformed as a number is. Give the one or the other")
        if not self.divide or not self.power:
            raise ValueError("it divides by 0, or has a power of 0. For a logarithm, ask for that")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("its low cut is not below its high cut. Swap them")
        if scale.band and scale != Scale.model_validate(dict(scale.band)):
            raise ValueError(
                "a cut-point is in the input's own unit, and takes no transform. Give one of them"
            )
        starts, ends = ({self.above, self.at_least} - {None}), ({self.below, self.at_most} - {None})
        if any(start > end for start in starts for end in ends):  # type: ignore[operator]
            raise ValueError("no value lies between its cut-points. Swap them")
        if self.knots and (len(self.knots) < 3 or list(self.knots) != sorted(set(self.knots))):
            raise ValueError("a restricted cubic spline takes three or more knots, in rising order")
        if self.curve and not self.knots:
            raise ValueError("a spline's curved term needs its knots. Give them")
        if not 0 <= self.curve <= max(len(self.knots) - 2, 0):
            raise ValueError(
                f"a spline with {len(self.knots)} knots has {count(len(self.knots) - 2, 'curved term')}, and"
                f" this is number {self.curve}. Check the knots"
            )
        return self


class Term(Entering):
    coefficient: Number | None = None
    odds_ratio: Positive | None = None
    hazard_ratio: Positive | None = None
    se: Annotated[Number, Field(ge=0)] | None = None
    times: Entering | None = None

    @property
    def factors(self) -> tuple[Entering, ...]:
        return (self, self.times) if self.times else (self,)

    @property
    def beta(self) -> float:
        return log(ratio) if (ratio := self.odds_ratio or self.hazard_ratio) else self.coefficient or 0.0

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        self.one_of("coefficient", "odds_ratio", "hazard_ratio")
        return self


class Input(_Part):
    name: Name
    kind: Kind | None = None
    label: str = ""
    unit: str = ""
    levels: Names = ()
    #: The range in which the equation is valid.
    low: Number | None = None
    high: Number | None = None
    typical: float | str | None = None
    whole: bool = False
    #: Further fields of `Column`: how a fitted equation's study read this column.
    reading: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if (self.low is None) != (self.high is None):
            raise ValueError("its valid range has only one end. Give both, or neither")
        if self.low is not None and self.high is not None and self.low > self.high:
            ends = f"{number_text(self.low)} down to {number_text(self.high)}"
            raise ValueError(f"its valid range runs from {ends}. Swap the two")
        if self.levels and (self.low is not None or self.kind == "numeric"):
            raise ValueError("it has levels, as a category does, and is also given as a number. Choose one")
        if len(set(self.levels)) < len(self.levels):
            raise ValueError("it lists a level twice. List each once")
        return self


class Baseline(_Part):
    """What happens by a horizon to a patient whose linear predictor is 0."""

    horizon: Positive
    cumulative_hazard: Annotated[Number, Field(ge=0)] | None = None
    survival: Share | None = None
    risk: Share | None = None

    @property
    def hazard(self) -> float:
        return -log(self.survival) if self.survival else self.cumulative_hazard or -log1p(-(self.risk or 0))

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        self.one_of("survival", "risk", "cumulative_hazard")
        return self


class HazardStep(_Part):
    time: Annotated[Number, Field(ge=0)]
    event: Annotated[Number, Field(ge=0)]
    competing: Annotated[Number, Field(ge=0)] = 0.0


class RecalibrationLine(_Part):
    horizon: Positive | None = None
    intercept: Number
    slope: Positive = 1.0
    #: Of the log-odds of a competing event. None where there are none.
    competing_shift: Number | None = 0.0


class StatedExample(_Part):
    """A patient whose risk the paper gives."""

    values: dict[str, Annotated[float | str, BeforeValidator(_no_truth_value)]]
    risk: Share
    horizon: Positive | None = None


class LinearPredictor(_Part):
    intercept: Number | None = None
    intercept_se: Number | None = None
    terms: Annotated[tuple[Term, ...], Field(max_length=MOST_TERMS)] = ()


class EquationFile(LinearPredictor):
    name: Name
    kind: Literal["logistic", "cox"]
    outcome: Name
    event: Name
    #: Every value of the outcome, where that is known.
    outcome_values: Names = ()
    event_words: str = ""
    by_when: str = ""
    source: str = ""
    population: str = ""
    synthetic: bool = False
    id: Name | None = None
    #: A shrunken fit takes a number beyond its range as the range's end.
    shrunken: bool = False
    time: Name = "time"
    entry: Name | None = None
    weight: Name | None = None
    censored: Names = ()
    unit: TimeUnit = "years"
    is_age: bool = False
    horizons: tuple[Positive, ...] = ()
    baseline: tuple[Baseline, ...] = ()
    steps: tuple[HazardStep, ...] = ()
    competing: LinearPredictor | None = None
    recalibration: tuple[RecalibrationLine, ...] = ()
    columns: tuple[Input, ...] = ()
    derived: tuple[Recipe, ...] = ()
    visits: Visits | None = None
    examples: tuple[StatedExample, ...] = ()
    #: Those of the study that fitted it.
    warnings: tuple[Notice, ...] = ()

    @property
    def regressions(self) -> tuple[LinearPredictor, ...]:
        return (self, self.competing) if self.competing else (self,)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.terms:
            raise ValueError("it names no input. Give at least one term, with its input and coefficient")
        if self.kind == "logistic" and self.intercept is None:
            raise ValueError("it has no intercept, without which a logistic equation gives no risk. Give it")
        if self.kind == "logistic" and (self.baseline or self.steps or self.competing or self.horizons):
            raise ValueError("it is logistic, but has a Cox model's baseline or horizons. Check its kind")
        if self.kind == "cox" and not (self.baseline or (self.steps and self.horizons)):
            raise ValueError(
                "it has no baseline, without which a Cox model gives no risk. Give the baseline survival or"
                " risk at one or more times"
            )
        if self.competing and not self.steps:
            raise ValueError("competing events need both baseline hazards over time. Give them as steps")
        wrong = "hazard_ratio" if self.kind == "logistic" else "odds_ratio"
        if any(getattr(term, wrong) for each in self.regressions for term in each.terms):
            raise ValueError(f"its kind is {self.kind}, which has no {wrong.replace('_', ' ')}s. Check it")
        return self


def parse(data: bytes, name: str) -> dict[str, Any]:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else ""
        raise RiskcoreError(f'"{name}" is not valid JSON{where}. Correct the file.') from None
    if not isinstance(document, dict):
        raise RiskcoreError(f'"{name}" is no equation file, which is one JSON object in curly brackets.')
    return document


def checked(document: Mapping[str, Any]) -> EquationFile:
    try:
        return EquationFile.model_validate(document)
    except ValidationError as error:
        # A misspelt key explains why another is missing.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise RiskcoreError(_refusal(first, document)) from None


_ITEMS = {"terms": "Term", "columns": "Input", "baseline": "Baseline", "examples": "Worked example"}
_FAULTS = {
    "float_parsing": "is no number. Write it as 0.125",
    "float_type": "is no number. Write it as 0.125",
    "finite_number": "is no number. Write it as 0.125",
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be {ge:g} or more",
    "less_than": "must be below {lt:g}",
    "string_type": "must be text, in quotation marks",
    "tuple_type": "must be a list, in square brackets",
    "literal_error": "must be {expected}",
}


def _refusal(error: ErrorDetails, document: Any) -> str:
    """Names the row by its number and its input, and then the key."""
    place, key, part = "The equation", "", document
    for step in error["loc"]:
        if isinstance(step, int) and key in _ITEMS:
            part = part[step]
            name = (part.get("column") or part.get("name")) if isinstance(part, Mapping) else None
            place, key = f"{_ITEMS[key]} {step + 1}" + (f' ("{name}")' if name else ""), ""
        elif isinstance(part, Mapping):
            key, part = str(step), part.get(step)
    what, kind = {"column": "input"}.get(key, key.replace("_", " ")), error["type"]
    if kind == "extra_forbidden":
        return f'{place} has the key "{key}", which an equation file does not take. Check its spelling.'
    if kind in ("missing", "string_too_short"):
        return f"{place} {'has' if key == 'name' else 'names'} no {what}. Give it."
    if kind == "model_type":
        return (
            f"{place} cannot be used: {f'its {what}' if key else 'it'} must be an object, in curly brackets."
        )
    if kind in _FAULTS:
        fault = _FAULTS[kind].format(**error.get("ctx", {}))
        return f'{place} cannot be used: its {what}, "{error["input"]}", {fault}.'
    subject = f'"{key}" is wrong. ' if key and kind != "value_error" else ""
    return f"{place} cannot be used: {subject}{error['msg'].removeprefix('Value error, ')}."
