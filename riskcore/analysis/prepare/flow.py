"""The flow of patients and columns, from the file to the analysis."""

from typing import Any, Literal, Self

import numpy as np
from scipy.special import chdtrc

from riskcore.base.notices import Frozen, Notice
from riskcore.base.notices.study import STEPS
from riskcore.base.notices.wording import say

#: A loss of patients is out of proportion if it moves the share with the event by this much of itself, if
#: their odds of it are so many times the others' or as much lower, and if chance explains it this seldom.
SHIFT, ODDS, CHANCE = 0.05, 3, 0.001


class Step(Frozen):
    """One box of the flow diagram: what left, and what remained."""

    what: Literal["patients", "columns"]
    reason: str
    #: None where a released study withholds it.
    removed: int | None
    remaining: int | None

    @classmethod
    def of(
        cls, what: Literal["patients", "columns"], code: str, removed: int, remaining: int, **parameters: Any
    ) -> Self:
        """A step of the flow diagram, with the catalogue's reason for this code."""
        reason = say((STEPS[code], STEPS["lopsided"]), **parameters)
        return cls(what=what, reason=reason, removed=removed, remaining=remaining)


def out_of_proportion(gone: np.ndarray, event: np.ndarray) -> dict[str, Any]:
    """The shares with the event, of `those` who go and of the `others`, if they are far apart. Else nothing.

    `event` is 1 or 0 for each row, and NaN where that is not known.
    """
    gone, event = gone[~np.isnan(event)], event[~np.isnan(event)]
    if gone.all() or not gone.any() or event.all() or not event.any():
        return {}
    those, others, both = event[gone].mean(), event[~gone].mean(), event.mean()
    odds = sorted([those * (1 - others), others * (1 - those)])
    chance = chdtrc(1, len(gone) * np.corrcoef(gone, event)[0, 1] ** 2)
    far = abs(others - both) >= SHIFT * min(both, 1 - both) and odds[1] >= ODDS * odds[0] and chance < CHANCE
    return {"those": float(those), "others": float(others)} if far and gone.sum() >= 5 else {}


def leaving(
    code: str, gone: np.ndarray, event: np.ndarray | None, **parameters: Any
) -> tuple[Step, list[Notice]]:
    """The step at which these rows leave, and what is said of it. `event` is None until one is named."""
    number = int(gone.sum())
    shares: dict[str, Any] = {} if event is None else out_of_proportion(gone, event)
    step = Step.of("patients", code, number, len(gone) - number, **parameters, **shares)
    notices = [Notice.of(code, number=number, **parameters)] if number else []
    if shares:
        notices.append(Notice.of(f"lopsided.{code}", number=number, **parameters, **shares))
    return step, notices
