"""Whether an earlier study was of the same patients and the same outcome as a new one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from riskcore.analysis.origin import Summary
from riskcore.analysis.prepare.prepared import Prepared
from riskcore.analysis.signature import FEWEST_APART, MOST_COLUMNS, Signature, signature
from riskcore.analysis.study import StudyData
from riskcore.analysis.validation.overlap import shared_patients
from riskcore.data.cohort import Column, as_text
from riskcore.data.spec import Spec

#: Two studies are of the same patients where this share of either's is in the other.
SHARED = 0.5


@dataclass(frozen=True, eq=False)
class StudyRows:
    """A study's patients, whether or not it has been run."""

    spec: Spec
    columns: tuple[Column, ...]
    #: Every row of the file, and for each analysed row, by its number there, its patient.
    file: pd.DataFrame
    patient: pd.Series

    @classmethod
    def of(cls, study: StudyData | Prepared) -> Self:
        if isinstance(study, Prepared):
            patient = pd.Series(study.patient, study.cohort.table.index)
            return cls(study.spec, study.whole.columns, study.whole.table, patient)
        patients = study.needs_patients()
        return cls(study.spec, study.columns, patients.cohort, patients.rows["patient"])

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.file.loc[self.patient.index]

    @cached_property
    def happened(self) -> pd.Series:
        """For every row of the file."""
        return as_text(self.file[self.spec.outcome]) == self.spec.event

    @property
    def ids(self) -> pd.Series | None:
        return as_text(self.table[self.spec.id]) if self.spec.id else None

    def has_size_of(self, summary: Summary) -> bool:
        return (summary.patients, summary.events) == (
            len(self.patient),
            self.happened[self.patient.index].sum(),
        )

    def names_outcome_of(self, spec: Spec, summary: Summary) -> bool:
        """Whether the other's outcome has this one's name, and is not another of its several values."""
        is_same_event = spec.event == self.spec.event or len(summary.outcome_values) <= 2
        return _plain(spec.outcome) == _plain(self.spec.outcome) and (
            is_same_event or self.has_size_of(summary)
        )

    def signature(self, names: set[str]) -> Signature:
        """Of those of its numbers and categories that have these names."""
        columns = [
            each for each in self.columns if each.name in names and each.kind in ("numeric", "categorical")
        ]
        return signature(self.table, columns, self.patient.to_numpy(), self.ids)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def in_same_file(new: StudyRows, earlier: StudyRows) -> bool | None:
    """Where the events fall on the same rows of both files, whether the two analysed the same ones of them.

    That holds under any names and codes. It is None where they do not, or are too orderly to tell.
    """
    ours, theirs = new.happened.to_numpy(bool), earlier.happened.to_numpy(bool)
    runs = np.diff(np.flatnonzero(np.diff(ours)))
    if not np.array_equal(ours, theirs) or len(runs) < FEWEST_APART or len(set(runs)) <= 2:
        return None
    analysed = [each.file.index.isin(each.patient.index) for each in (new, earlier)]
    return bool(np.all(analysed, axis=0).sum() >= SHARED * min(map(np.sum, analysed)))


def have_same_patients(new: StudyRows, earlier: StudyRows) -> bool:
    """By the columns that both have: row by row or, where those are too coarse, by their signatures."""
    kinds = {
        column.name: column.kind for column in earlier.columns if column.kind in ("numeric", "categorical")
    }
    names = [column.name for column in new.columns if kinds.get(column.name) == column.kind][:MOST_COLUMNS]
    if not names:
        return False
    both = pd.concat([earlier.table[names], new.table[names]])
    coded = [
        cells if kinds[str(name)] == "numeric" else cells.rank(method="dense") for name, cells in both.items()
    ]
    theirs, ours = np.split(np.column_stack(coded).astype(float), [len(earlier.patient)])
    if shared_patients(theirs, ours, earlier.ids, new.ids).sum() >= SHARED * min(len(theirs), len(ours)):
        return True
    return new.signature(set(names)).matches(earlier.signature(set(names)))
