"""A cohort's curves for one structure, on one axis of doses. They are patient data, and never leave."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.lkb import OrganDoses
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.privacy import fewest_people
from riskcore.data.cohort import Cohort, as_text

_POINTS = 81
#: The band holds the middle 80% of the patients.
BAND = (0.1, 0.9)
#: A mean dose stands out if, in logarithms, it is so many times further from the median than is typical,
#: and if it differs by at least this factor.
_FAR, _LEAST_RATIO = 6, 1.5


@dataclass(frozen=True, eq=False)
class CohortCurves:
    structure: str
    #: In Gy, where the doses are EQD2.
    alpha_beta: float | None
    doses: np.ndarray
    #: By patient, the share of the volume that gets at least each dose, and whether she had the event.
    shares: pd.DataFrame
    event: np.ndarray | None

    @classmethod
    def of(
        cls, cohort: Cohort, structure: str, id: str | None, event: np.ndarray | None
    ) -> "CohortCurves | None":
        """From its plans, or its Dx and Vx columns. None where it has no curves."""
        with suppress(RiskcoreError):
            organ, table = OrganDoses.of(cohort, structure), cohort.table
            if curves := [curve for curve in organ.curves if curve]:
                known = np.array([curve is not None for curve in organ.curves])
                ids = as_text(table[id]) if id in table else "Row " + table.index.astype(str).to_series()
                doses = np.linspace(
                    0, np.ceil(max(curve.dose[-1] for curve in curves) / 5 + 0.01) * 5, _POINTS
                )
                shares = pd.DataFrame([curve.share_at(doses) for curve in curves], ids.to_numpy()[known])
                return cls(
                    structure, organ.source.alpha_beta, doses, shares, None if event is None else event[known]
                )
        return None

    @classmethod
    def of_study(cls, study: StudyData, structure: str) -> "CohortCurves | None":
        if (patients := study.patients) is None:
            return None
        cohort = Cohort(patients.table, study.columns, curves=patients.curves)
        return cls.of(cohort, structure, study.spec.id, patients.outcomes.event.astype(bool))

    @property
    def band(self) -> np.ndarray | None:
        """Its lower edge, the median and its upper edge. None where an edge would be a few patients' own."""
        if self.shares.index.nunique() * BAND[0] < fewest_people():
            return None
        return np.quantile(self.shares, [BAND[0], 0.5, BAND[1]], axis=0)

    @property
    def outlying(self) -> list[str]:
        """The patients whose mean dose stands out, as with a wrong unit, the furthest first."""
        means = pd.Series(np.log(np.trapezoid(self.shares, self.doses) + 0.5), self.shares.index)
        apart = (means - means.median()).abs().sort_values(ascending=False)
        return list(apart.index[apart > max(_FAR * apart.median(), np.log(_LEAST_RATIO))].unique())
