"""A team's rule for choosing another plan: a least gain in one outcome, or summed over several.

This is the model-based choice between treatments (Langendijk 2013). A gain is a fall in risk, in patients
per 100. A sum of gains is a score, and never the risk of having any of the outcomes.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field

from riskcore.base.notices import Frozen

#: The first Dutch protocol for protons: the least gain in one outcome by its grade, and summed over grade 2.
DUTCH_LEAST, DUTCH_SUM = {2: 10.0, 3: 5.0}, 15.0


class Criterion(Frozen):
    """The gains in these outcomes, which go by their positions, must together reach `least`."""

    outcomes: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=1)]
    least: float = Field(gt=0, allow_inf_nan=False)


class RuleResult(NamedTuple):
    """A row for each patient."""

    #: Patients by criteria. NaN where an outcome has no gain.
    gains: np.ndarray
    #: 1 where a criterion is met, 0 where none is, and NaN where that hangs on a gain that is not known.
    met: np.ndarray
    #: Whether the gains' ranges allow the other answer.
    unsure: np.ndarray


class PlanRule(Frozen):
    """Another plan is chosen if it meets any one of the criteria."""

    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1)]
    saved: datetime = Field(default_factory=lambda: datetime.now(UTC))
    #: What is done for a patient whose other plan meets it.
    action: str = ""
    reason: str = ""
    who: str = ""

    @classmethod
    def dutch(cls, grades: Sequence[int | None]) -> Self:
        """Each outcome counts its grade or worse. Grade 3 is within grade 2 or worse, so is not summed."""
        alone = (
            Criterion(outcomes=(at,), least=DUTCH_LEAST[grade]) for at, grade in enumerate(grades) if grade
        )
        summed = tuple(at for at, grade in enumerate(grades) if grade == 2)
        return cls(criteria=(*alone, *([Criterion(outcomes=summed, least=DUTCH_SUM)] if summed[1:] else [])))

    def applied(self, gains: np.ndarray, low: np.ndarray, high: np.ndarray) -> RuleResult:
        """Each is patients by outcomes. A rise counts against a sum, whose range is the sum of the ranges."""

        def totals(each: np.ndarray) -> np.ndarray:
            each = np.where(np.isnan(each), gains, each)
            return np.column_stack([each[:, list(c.outcomes)].sum(axis=1) for c in self.criteria]).round(9)

        least, found = [each.least for each in self.criteria], totals(gains)
        at_worst, is_met, at_best = ((totals(each) >= least).any(axis=1) for each in (low, gains, high))
        met = np.where(~is_met & np.isnan(found).any(axis=1), np.nan, is_met)
        return RuleResult(found, met, (at_worst != at_best) & ~np.isnan(met))
