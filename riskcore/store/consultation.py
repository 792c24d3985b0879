"""A named set of studies. It has a folder and a record as a study has, and no results of its own."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from riskcore.analysis.patient.plan_rule import PlanRule
from riskcore.base.notices import Frozen

MOST_STUDIES = 12


class Member(Frozen):
    """One outcome of a consultation."""

    study: str
    #: The study's name when it joined, by which it is known once it has gone.
    name: str
    #: None for a yes/no outcome, and for the study's main horizon.
    horizon: float | None = None
    #: Where the user has said so: the earlier study's input that one of its own is, or "" for none.
    same_as: dict[str, str] = Field(default_factory=dict)


class Consultation(Frozen):
    members: Annotated[tuple[Member, ...], Field(min_length=1, max_length=MOST_STUDIES)]
    #: It was agreed for just these studies at these horizons, and lapses when they change.
    rule: PlanRule | None = None
    #: The rules that no longer hold, each in words, the oldest first.
    earlier_rules: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rule and max(max(each.outcomes) for each in self.rule.criteria) >= len(self.members):
            raise ValueError("the rule names an outcome that the consultation lacks")
        return self
