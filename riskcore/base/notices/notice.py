"""One notice, and the catalogue from which it is worded."""

from typing import Any, Self

from pydantic import Field
from pydantic_core import to_jsonable_python

from riskcore.base.notices import (
    dose,
    equation,
    follow_up,
    known,
    matching,
    patient,
    reading,
    study,
    validation,
    visits,
)
from riskcore.base.notices.frozen import Frozen
from riskcore.base.notices.wording import First, Severity, say, warning

#: By code. Where a code has several wordings, the key of each further one is "code.variant".
CATALOGUE = reading.ENTRIES | study.ENTRIES | validation.ENTRIES | patient.ENTRIES | equation.ENTRIES
CATALOGUE |= visits.ENTRIES | matching.ENTRIES | dose.ENTRIES | follow_up.ENTRIES | known.ENTRIES
_AFTER_READING = {key.partition(".")[0] for key in CATALOGUE} - {*reading.ENTRIES, *visits.OF_THE_COHORT}
_AFTER_READING -= {key.partition(".")[0] for key in (*dose.OF_THE_COHORT, *follow_up.OF_THE_COHORT)}
_UNLISTED = warning(
    First('A notice about "{name}"', "A notice"), " quotes patient data, so only the owner can read it."
)
_TABLE = First("{table}: ")


class Notice(Frozen):
    """Something that was decided for the user, or that the user must know.

    Attributes:
        code: A fixed name for its kind, for programs.
        severity: "info" or "warning".
        column: The column that it concerns, if any.
        message: The sentence, for people.
        quotes_cells: It quotes a cell, an id or a row, and so is patient data. Reports, shared views and
            exports without patients carry it `without_cells`.

    >>> [notice.code for notice in riskcore.read_cohort(pd.DataFrame({"age": [61.5, 47.2]})).notices]
    ['one_column']
    """

    code: str
    severity: Severity = "info"
    column: str | None = None
    message: str
    quotes_cells: bool = False
    #: Its key in the catalogue. Empty for a notice that was given its message.
    entry: str = Field(default="", repr=False)
    #: Its parameters, less those that are patient data, which only `message` holds.
    facts: dict[str, Any] = Field(default_factory=dict, repr=False)
    #: The numbers of the rows that it concerns, while the file is at hand. They are never stored.
    rows: Any = Field(default=(), exclude=True, repr=False)

    @classmethod
    def of(
        cls, entry: str, column: str | None = None, /, severity: Severity | None = None, **parameters: Any
    ) -> Self:
        """The catalogue's notice. The sentence calls the column by `name`, which defaults to its own."""
        wording, parameters = CATALOGUE[entry], {"name": column} | parameters
        known = {key: value for key, value in parameters.items() if value is not None}
        facts = {key: value for key, value in known.items() if key not in wording.cells}
        return cls(
            code=entry.partition(".")[0],
            severity=severity or wording.severity,
            column=column,
            message=say((_TABLE, wording.words), **known),
            quotes_cells=len(facts) < len(known),
            entry=entry,
            facts=to_jsonable_python(facts, fallback=lambda array: array.tolist()),
        )

    def at(self, rows: Any) -> Self:
        return self.model_copy(update={"rows": rows})

    def without_cells(self) -> Self:
        """Worded again from the parameters that are no patient data, or else from its code and column."""
        if not self.quotes_cells:
            return self
        wording = CATALOGUE.get(self.entry or self.code, _UNLISTED)
        words = wording.words if wording.cells else _UNLISTED.words
        message = say((_TABLE, words), **{"name": self.column} | self.facts)
        return self.model_copy(update={"message": message, "quotes_cells": False, "rows": ()})

    def from_table(self, table: str, column: str | None) -> Self:
        """The notice as it reads once its table is joined to another, where its column may be renamed."""
        message = say((_TABLE, "{message}"), table=table, message=self.message)
        facts = self.facts | {"table": table}
        return self.model_copy(update={"column": column, "message": message, "facts": facts, "rows": ()})

    @property
    def is_about_reading(self) -> bool:
        """Whether it comes with the cohort, whatever study is made of that."""
        return self.code not in _AFTER_READING

    @property
    def is_unmatched(self) -> bool:
        """Whether it warns that a whole column has other codes, or would fit the study once converted."""
        converts = self.code == "outside_range" and {"unit", "factor"} & self.facts.keys()
        return self.severity == "warning" and bool(converts or self.entry in matching.WHOLE_COLUMN)

    def as_json(self) -> dict[str, Any]:
        """The notice as the commands print it."""
        return self.model_dump(include={"code", "severity", "column", "message"})

    def _shown(self) -> tuple[object, ...]:
        return self.code, self.severity, self.column, self.message, self.quotes_cells

    def __eq__(self, other: object) -> bool:
        """Notices that read alike are equal, whether or not they keep their parameters."""
        return isinstance(other, Notice) and self._shown() == other._shown()

    def __hash__(self) -> int:
        return hash(self._shown())
