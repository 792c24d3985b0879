"""A synthetic cohort, and the sheet on which one is drawn up column by column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskcore.base.notices import Notice
from riskcore.data.cohort.derived.compute import derive
from riskcore.data.cohort.schema import SYNTHETIC_ID, Cohort, Column
from riskcore.data.spec import Spec

ID = "patient_id"
#: Rows are numbered as in the exported file, whose first row is its header.
FIRST_ROW = 2
SYNTHETIC = Notice.of("synthetic")


@dataclass(frozen=True)
class Example:
    #: Without the derived columns, which `spec` adds.
    cohort: Cohort
    spec: Spec
    #: The risks from which the outcomes were drawn, on the cohort's index: "risk", or one column a horizon.
    true_risk: pd.DataFrame
    description: str
    #: Makes a ZIP of its patients' DICOM-RT files, where its doses come from plans.
    plans: Callable[[], bytes] | None = None

    @property
    def export(self) -> pd.DataFrame:
        """The table to write to a file: with the derived columns but for the plans', and the outcome last."""
        table = derive(self.cohort, self.spec.derived).table
        table = table.drop(columns=[column.name for column in self.cohort.columns if column.from_plan])
        last = [name for name in (self.spec.time, self.spec.outcome) if name]
        # Rounding drops only the float noise of the derived columns.
        return table[[*table.columns.drop(last), *last]].round(6)


class Sheet:
    """Columns with their labels, and the seeded draws from which they are made.

    A method that adds a column returns its values, so that later columns can depend on them.
    """

    def __init__(self, seed: int, patients: int) -> None:
        self.rng, self.patients = np.random.default_rng(seed), patients
        self.index = pd.RangeIndex(FIRST_ROW, FIRST_ROW + patients)
        self._values: dict[str, np.ndarray] = {}
        self._columns: list[Column] = []
        digits = max(4, len(str(patients)))
        ids = [f"{SYNTHETIC_ID}{number:0{digits}}" for number in range(1, patients + 1)]
        self._add(Column(name=ID, kind="identifier", label="Synthetic patient id"), np.array(ids))

    def __getitem__(self, name: str) -> np.ndarray:
        return self._values[name]

    def _add(self, column: Column, values: np.ndarray) -> np.ndarray:
        self._columns.append(column)
        self._values[column.name] = values
        return values

    def number(self, name: str, label: str, unit: str, values: ArrayLike, decimals: int = 0) -> np.ndarray:
        column = Column(name=name, kind="numeric", label=label, unit=unit)
        return self._add(column, np.asarray(values, dtype=float).round(decimals))

    def category(self, name: str, label: str, levels: Sequence[str], positions: ArrayLike) -> np.ndarray:
        """Adds the level at each patient's position, and returns these levels."""
        positions = np.asarray(positions, dtype=int)
        present = tuple(levels[position] for position in np.unique(positions))
        column = Column(name=name, kind="categorical", label=label, levels=present)
        return self._add(column, np.array(levels)[positions])

    def yes_no(self, name: str, label: str, yes: np.ndarray) -> np.ndarray:
        self.category(name, label, ("no", "yes"), yes)
        return yes

    def graded(
        self, name: str, label: str, shares: Mapping[str, float], leaning: np.ndarray | float = 0.0
    ) -> np.ndarray:
        """Adds levels in the given shares. A higher `leaning` makes a later level likelier."""
        return self.category(name, label, list(shares), self.split(list(shares.values()), leaning))

    def split(self, shares: Sequence[float], leaning: np.ndarray | float = 0.0) -> np.ndarray:
        """Positions 0, 1 ... in the given shares, to within a patient. `leaning` is in log-odds."""
        rank = (self.rng.logistic(size=self.patients) + leaning).argsort().argsort()
        return np.searchsorted(np.cumsum(shares)[:-1] / sum(shares), (rank + 0.5) / self.patients)

    def share(self, share: float, leaning: np.ndarray | float = 0.0) -> np.ndarray:
        """Yes for that share of the patients, to within one."""
        return self.split([1 - share, share], leaning) == 1

    def chance(self, probability: ArrayLike) -> np.ndarray:
        return self.rng.random(self.patients) < np.asarray(probability)

    def pick(self, values: Sequence[float], shares: Sequence[float] | None = None) -> np.ndarray:
        return self.rng.choice(values, self.patients, p=shares)

    def normal(self, mean: np.ndarray | float, deviation: float) -> np.ndarray:
        return self.rng.normal(0, deviation, self.patients) + mean

    def skewed(self, median: np.ndarray | float, spread: float) -> np.ndarray:
        """Log-normal values, kept within three standard deviations."""
        return np.exp(spread * self.normal(0, 1).clip(-3, 3)) * median

    def cohort(self, name: str, gaps: Mapping[str, np.ndarray], notices: Sequence[Notice] = ()) -> Cohort:
        """The typed cohort, with the cells marked in `gaps` left empty."""
        table = pd.DataFrame(
            {column: pd.Series(values, self.index) for column, values in self._values.items()}
        ).mask(pd.DataFrame(gaps, self.index).reindex(columns=list(self._values), fill_value=False))
        return Cohort(table, tuple(self._columns), (SYNTHETIC, *notices), name, synthetic=True)
