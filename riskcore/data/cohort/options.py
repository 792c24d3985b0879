"""What the user can overrule in the reading of a file."""

import io
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from riskcore.base.notices import Choices, Frozen

Kind = Literal["numeric", "categorical", "date", "identifier", "text"]
Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
#: What numbers far outside a column's spread are: gaps where they repeat, only warned of, or not checked.
FarValues = Literal["codes", "doubted", "real"]


class Override(Choices):
    """One column's reading. Whatever is left unset is decided from the file."""

    kind: Kind | None = None
    label: str | None = None
    unit: str | None = None
    decimal: Mark | None = None
    date_order: DateOrder | None = None
    #: Values that mean "not known", such as 999.
    missing_codes: tuple[str, ...] = ()
    #: "real" keeps such numbers where they would be taken as codes.
    far_values: FarValues = "codes"
    #: The plausible range, ends included. A number outside it becomes a gap.
    low: float | None = None
    high: float | None = None
    #: The allowed levels, in order. Any other value becomes a gap.
    levels: tuple[str, ...] | None = Field(default=None, min_length=1)
    #: The new name of each level that is renamed. Levels with one new name are merged.
    rename: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError("the lowest plausible value is above the highest")
        for new in self.rename.values():
            if not new.strip():
                raise ValueError("a category cannot be renamed to nothing")
            if self.rename.get(new, new) != new:
                raise ValueError(f'"{new}" is both an old and a new name, so choose another new name')
        return self


class Proposal(Frozen):
    """A change that a data check suggests, and that is made only if the user accepts it."""

    column: str
    #: Words for a button: "Treat 999 as missing".
    action: str
    #: How many cells would become gaps.
    cells: int
    override: Override


class ReadOptions(Choices):
    """How to read a file. Rows are numbered from 1, as a spreadsheet shows them.

    What is left unset is decided from the file. A bad value raises `RiskcoreError`.

    >>> options = riskcore.ReadOptions(columns={"age": {"missing_codes": ["999"]}})
    >>> riskcore.read_cohort(pd.DataFrame({"age": [61.5, 999, 47.2]}), options).table["age"].tolist()
    [61.5, nan, 47.2]
    """

    #: The name of a workbook's sheet.
    sheet: str | None = None
    #: The first row of the header, or 0 where the file has none.
    header_row: int | None = Field(default=None, ge=0)
    #: How many rows the header spans.
    header_rows: int | None = Field(default=None, ge=1, le=5)
    #: The character between the cells of a text file.
    separator: str | None = Field(default=None, pattern=r'^[^"\r\n]$')
    #: Of a text, SPSS, Stata or SAS file, such as "cp1251".
    encoding: str | None = None
    #: An id column whose rows are merged into one a patient, each column taking its first known value.
    merge_rows_by: str | None = None
    #: Corrections by column name, each an `Override` or a mapping of its fields.
    columns: dict[str, Override] = Field(default_factory=dict)

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), "utf-8" if name is None else name)
        except LookupError:
            raise ValueError(f'"{name}" is no encoding, as utf-8, cp1251 and cp932 are') from None
        return name

    def accept(self, proposal: Proposal) -> "ReadOptions":
        """These options with the proposal added to whatever was already set for its column."""
        before = self.columns.get(proposal.column, Override())
        changes = proposal.override.model_dump(exclude_defaults=True)
        changes["missing_codes"] = tuple(
            dict.fromkeys(before.missing_codes + proposal.override.missing_codes)
        )
        changes["rename"] = before.rename | proposal.override.rename
        after = Override(**before.model_dump() | changes)
        return self.model_copy(update={"columns": self.columns | {proposal.column: after}})
