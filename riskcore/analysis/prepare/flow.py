"""The flow of patients and columns, from the file to the analysis."""

from typing import Any, Literal, Self

from riskcore.base.notices import Frozen
from riskcore.base.notices.study import STEPS
from riskcore.base.notices.wording import say


class Step(Frozen):
    """One box of the flow diagram: what left, and what remained."""

    what: Literal["patients", "columns"]
    reason: str
    removed: int
    remaining: int

    @classmethod
    def of(
        cls, what: Literal["patients", "columns"], code: str, removed: int, remaining: int, **parameters: Any
    ) -> Self:
        """A step of the flow diagram, with the catalogue's reason for this code."""
        return cls(what=what, reason=say(STEPS[code], **parameters), removed=removed, remaining=remaining)
