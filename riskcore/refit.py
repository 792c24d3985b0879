"""Candidates are not stored, but any one can be fitted again from the cohort and the seed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from riskcore.candidates import grid
from riskcore.candidates.contest import design_of
from riskcore.cohort import Source
from riskcore.errors import RiskcoreError
from riskcore.patient.predict import read_patients
from riskcore.prepare.prepared import prepare
from riskcore.study import StudyData


@dataclass(frozen=True)
class Refitted:
    study: StudyData
    _fitted: Any

    def scores(self, source: Source) -> np.ndarray:
        """A score for each patient of a file or a table. It ranks, and flags at 0.5, but is no risk."""
        values = self.study.model.values(read_patients(self.study, source).table)
        return np.asarray(self._fitted.predict_proba(values)[:, 1])


def refit_candidate(study: StudyData, name: str) -> Refitted:
    if name not in set(study.candidates["name"]):
        raise RiskcoreError(f'This study has no candidate named "{name}". See the names in its `candidates`.')
    return Refitted(study, grid.refit(design_of(prepare(*study.definition())), study.spec, name))
