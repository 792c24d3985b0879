"""A known model that a study starts from, as plain data in the terms of the study's own cohort."""

from typing import Any, Literal

from pydantic import Field

from riskcore.base.notices import Frozen, Notice
from riskcore.data.cohort.schema import Column

#: Every subset of them is weighed against the others, so the work doubles with each.
MOST_STARTING_POINTS = 4


class KnownFactor(Frozen):
    """One of the cohort's columns in a term: the indicator of a `level`, or else a number on a `scale`."""

    column: str
    level: str | None = None
    #: The fields of a `Scale`, and which of its spline's terms.
    scale: dict[str, Any] = Field(default_factory=dict)
    curve: int = 0
    #: What it counts as if its column is no predictor: its mean in the cohort.
    usual: float = 0.0


class KnownTerm(Frozen):
    #: None for a constant, one, or the two of a product.
    factors: tuple[KnownFactor, ...]
    #: For the event, and for competing events if the model has those.
    coefficients: tuple[float, ...]


class KnownRisks(Frozen):
    """How a known model turns its linear predictors into risks."""

    link: Literal["logit", "probit", "cox"]
    #: In the `unit` of its follow-up: the times, and each cause's cumulative baseline hazard at them.
    unit: str = ""
    times: tuple[float, ...] = ()
    baselines: tuple[tuple[float, ...], ...] = ()
    #: Of a recalibrated model: each horizon (0 for a yes/no outcome), with its intercept and its slope.
    lines: tuple[tuple[float, float, float], ...] = ()


class StartingPoint(Frozen):
    """A released study keeps only the fields before `terms`."""

    name: str
    #: The paper, or what it was built on, in words.
    source: str = ""
    synthetic: bool = False
    #: Whether it is known, or said, to have been fitted on other patients.
    independent: bool = True
    terms: tuple[KnownTerm, ...] = ()
    #: The mean slope of its recalibration, by which its linear predictor is taken.
    stretch: float = 1.0
    #: None where it gives this cohort no risks: they run from each patient's entry, or an input is absent.
    risks: KnownRisks | None = None
    #: For each category that it takes: the levels that were matched, and those that only it has, in order.
    levels: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    #: Those of them that are the known model's own words, or codes, and so name no patient however rare.
    named: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    #: Its inputs that come from plans. A gEUD among them is worked out from the cohort's curves.
    doses: tuple[Column, ...] = ()
    notices: tuple[Notice, ...] = ()
    #: Of each cohort that it learnt from, the fields of a `Signature`.
    signatures: tuple[dict[str, Any], ...] = Field(default=(), repr=False)

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(factor.column for term in self.terms for factor in term.factors))

    def in_name_only(self) -> "StartingPoint":
        return StartingPoint(**self.model_dump(include={"name", "source", "synthetic", "independent"}))
