"""What a user can say about dose files that the files do not."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import Field, field_validator

from riskcore.base.notices import Choices
from riskcore.data.cohort import ReadOptions

DoseUnit = Literal["Gy", "cGy", "%"]


class DoseOptions(Choices):
    """Each fills in for files that do not say. What a file states is never overruled."""

    #: The dose in Gy that 100% stands for.
    prescription: float | None = Field(default=None, gt=0, le=400)
    fractions: int | None = Field(default=None, ge=1, le=200)
    #: Of a table whose heading names none.
    dose_unit: DoseUnit | None = None
    #: The labels of the plans that make one course in each patient. `*` stands for any text.
    phases: tuple[str, ...] = ()
    #: In Gy. The EQD2 of a sum of phases is worked out while its grids are at hand, for this and 2, 3 and 10.
    alpha_beta: float | None = Field(default=None, gt=0, le=100)
    #: Of text files, such as "cp1251".
    encoding: str | None = None

    # How the plans join a table of patients.
    #: The labels of the plan that was given, for patients who have several. `*` stands for any text.
    plan: tuple[str, ...] = ()
    #: The one name for each of the plans' names for a structure, where that proposed will not do.
    names: dict[str, str] = Field(default_factory=dict)
    #: The structures that give columns. By default, those that at least half of the plans have.
    structures: tuple[str, ...] | None = None
    #: By default, a spread. With an `alpha_beta`, they are of EQD2.
    metrics: tuple[str, ...] = ()
    #: The table's column with the number of fractions, for plans that do not say.
    fractions_column: str | None = None

    @field_validator("phases", "plan", "structures", "metrics", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        return (names,) if isinstance(names, str) else names

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        return ReadOptions(encoding=name).encoding


def is_phase(label: str, patterns: Iterable[str]) -> bool:
    return any(
        re.fullmatch(".*".join(map(re.escape, re.split(r"\*+", pattern))), label, re.IGNORECASE)
        for pattern in patterns
    )
