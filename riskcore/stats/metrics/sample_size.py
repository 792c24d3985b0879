"""How many patients a model of a yes/no outcome needs (Riley et al. 2019)."""

import math
from typing import NamedTuple

from riskcore.base.errors import RiskcoreError

#: The usual least number of patients with the event, and without it, for checking a model.
EVENTS_TO_CHECK = 100


class SampleSize(NamedTuple):
    #: The largest of the three criteria, and the events expected among that many.
    patients: int
    events: int
    #: Coefficients need shrinking by at most 10%.
    for_shrinkage: int
    #: Nagelkerke's R2 is overstated by at most 0.05.
    for_optimism: int
    #: The overall risk is known to within 5 points.
    for_overall_risk: int
    #: The Cox-Snell R2 that was given or assumed.
    r2: float


def riley_sample_size(parameters: int, rate: float, r2: float | None = None) -> SampleSize:
    """The size for `parameters` coefficients (a category has one for each level but the first).

    `rate` is the event rate, and `r2` the Cox-Snell R2 expected: by default 15% of the highest possible.
    """
    if not 0 < rate < 1:
        raise RiskcoreError("A sample size needs patients with and without the event. Check the outcome.")
    highest = 1 - math.exp(2 * (rate * math.log(rate) + (1 - rate) * math.log(1 - rate)))
    r2 = 0.15 * highest if r2 is None else r2
    if not 0 < r2 < highest:
        raise RiskcoreError(f"At this event rate, give a Cox-Snell R2 above 0 and below {highest:.3f}.")

    def for_shrinkage(factor: float) -> int:
        return math.ceil(parameters / ((factor - 1) * math.log(1 - r2 / factor)))

    sizes = (
        for_shrinkage(0.9),
        for_shrinkage(r2 / (r2 + 0.05 * highest)),
        math.ceil((1.96 / 0.05) ** 2 * rate * (1 - rate)),
    )
    return SampleSize(max(sizes), math.ceil(max(sizes) * rate), *sizes, r2)
