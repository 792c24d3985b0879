"""A typed cohort, and how each of its columns was read."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from riskcore.errors import RiskcoreError
from riskcore.notices import Frozen, Notice

Kind = Literal["numeric", "categorical", "date", "identifier", "text"]


class Column(Frozen):
    """One column's reading. It is stored with a study, and applied unchanged to every later patient."""

    name: str
    kind: Kind
    #: What people see: the file's variable label, or else the name made readable. Never empty.
    label: str
    unit: str = ""
    #: The levels of a categorical column, in the order in which they are shown.
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cohort:
    """Patients in rows. Numeric columns are float64, dates datetime64, and the other kinds `str`.

    A gap is NaN or NaT. The index is the row's number as the user sees it in the file, for messages.
    """

    table: pd.DataFrame
    columns: tuple[Column, ...]
    notices: tuple[Notice, ...] = ()
    name: str = "Cohort"
    synthetic: bool = False

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise RiskcoreError(f'There is no column named "{name}".')
