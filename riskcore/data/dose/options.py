"""What a user can say about dose files that the files do not."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import Field, field_validator

from riskcore.base.notices import Choices
from riskcore.data.cohort import ReadOptions

#: What turns a dose into Gy, by its unit in lower case.
TO_GY = {"gy": 1.0, "cgy": 0.01}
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

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        return ReadOptions(encoding=name).encoding


def is_phase(label: str, patterns: Iterable[str]) -> bool:
    return any(
        re.fullmatch(".*".join(map(re.escape, re.split(r"\*+", pattern))), label, re.IGNORECASE)
        for pattern in patterns
    )
