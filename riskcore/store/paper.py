"""What an author has chosen for the study's manuscript."""

from typing import Any, Literal

from pydantic import Field, field_validator

from riskcore.base.notices import Choices
from riskcore.data.spec import one_or_several
from riskcore.stats.metrics.selection import LOWER, UPPER


class PaperChoices(Choices):
    """Whatever is left unset has a default that suits the study."""

    #: The outcome's clinical name.
    outcome_name: str = Field(default="", max_length=200)
    #: The columns of Table 1.
    describe: tuple[str, ...] = ()
    #: Whether the paper is about the study's own model, or only about its kept validations.
    about: Literal["model", "validation"] | None = None
    horizon: float | None = None
    #: The figure of risk against one number: that input, a category with a curve for each level, and the
    #: risk in percent at which the input's value is read off.
    against: str | None = None
    by: str | None = None
    reaches: float | None = Field(default=None, gt=0, lt=100)
    #: Whether to show the other models that the study fitted, and its candidate classifiers.
    other_models: bool = False
    candidates: bool = False
    #: The lower and the upper threshold line, for the candidates.
    lines: tuple[float, float] = (LOWER, UPPER)

    @field_validator("describe", mode="before")
    @classmethod
    def _one_or_several(cls, names: Any) -> Any:
        return one_or_several(names)
