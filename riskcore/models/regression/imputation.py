"""Multiple imputation by chained equations, with predictive mean matching.

It assumes that values are missing at random, given the other predictors and the outcome. Every imputed value
is some patient's own, so none is impossible.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtrs

from riskcore.models.risk.terms import Factor, Terms
from riskcore.stats.metrics.censoring import COMPETING, EVENT, cumulative_hazard

#: Each imputation is a chain of its own, which visits every predictor with gaps so many times.
CYCLES = 10
#: A gap's donor is one of so many patients whose predicted values are nearest.
DONORS = 5
#: For each row, a ridge that only keeps columns which are equal or constant from having no solution.
_RIDGE = 1e-6


@dataclass(frozen=True)
class Imputations:
    """Rows with gaps, which it gives completed, once for each imputation."""

    x: np.ndarray
    #: Imputations by gaps.
    cells: np.ndarray

    def __iter__(self) -> Iterator[np.ndarray]:
        gaps = np.isnan(self.x)
        for cells in self.cells:
            completed = self.x.copy()
            completed[gaps] = cells
            yield completed


def timed_outcome(time: np.ndarray, status: np.ndarray, entry: np.ndarray | None) -> np.ndarray:
    """For each kind of event: who had it, and the Nelson-Aalen hazard borne (White and Royston 2009)."""
    start, columns = np.zeros(len(time)) if entry is None else entry, []
    for happened in (status == EVENT, status == COMPETING):
        at_exit, at_entry = cumulative_hazard(start, time, happened, np.array([time, start]))
        columns += [happened, at_exit - at_entry * (start > 0)]
    return np.column_stack(columns)


def drawn_at_random(
    x: np.ndarray, predictors: Sequence[Sequence[int]], random: np.random.Generator
) -> np.ndarray:
    """The rows with each gap filled from any row that has none there. `predictors` are lists of columns."""
    x = x.copy()
    for columns in predictors:
        if (gaps := np.isnan(x[:, columns[0]])).any():
            donors = random.choice(np.flatnonzero(~gaps), gaps.sum())
            x[np.ix_(gaps, columns)] = x[np.ix_(donors, columns)]
    return x


def impute(
    x: np.ndarray,
    predictors: Sequence[Sequence[int]],
    terms: Terms,
    outcome: np.ndarray,
    number: int,
    random: np.random.Generator,
) -> Imputations:
    """Each predictor is imputed from the `outcome`, whose first column is the event, and the other `terms`.

    A predictor that is in a product has an effect that depends on its partner, so the event's product with
    that partner helps to impute it.
    """
    whole, width = np.column_stack([x, outcome]), x.shape[1]
    paired = dict.fromkeys(factor for term in terms.factors if len(term) > 1 for factor in term)
    added: list[tuple[Factor, ...]] = [(Factor(column),) for column in range(width, whole.shape[1])]
    added += [(Factor(width), factor) for factor in paired]
    terms = Terms(factors=(*terms.factors, *added), scales=terms.scales)
    gappy = [_Gaps.of(whole, columns, terms) for columns in predictors if np.isnan(x[:, columns[0]]).any()]
    gaps, cells = np.isnan(x), []
    for _ in range(number):
        completed = drawn_at_random(whole, [each.columns for each in gappy], random)
        z = np.ascontiguousarray(terms(completed))
        mean, spread = z.mean(axis=0), np.where(np.ptp(z, axis=0) > 0, z.std(axis=0), 1)
        mean[0] = 0
        z = (z - mean) / spread
        # With one such predictor, no round depends on the round before.
        for each in gappy * (CYCLES if len(gappy) > 1 else 1):
            donors = each.donors(completed, z, random)
            completed[each.rows[:, None], each.columns] = completed[donors[:, None], each.columns]
            own = each.terms(completed[each.rows])[:, 1:]
            z[each.rows[:, None], each.own] = (own - mean[each.own]) / spread[each.own]
        cells.append(completed[:, :width][gaps])
    return Imputations(x, np.array(cells))


@dataclass(frozen=True)
class _Gaps:
    """One predictor's gaps, and what they are imputed from."""

    #: Its columns of the rows, the rarest level first.
    columns: list[int]
    #: The rows that lack it, and those that have it.
    rows: np.ndarray
    known: np.ndarray
    #: The terms that it is in, their positions among all the terms, and the positions of the others.
    terms: Terms
    own: np.ndarray
    others: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, columns: Sequence[int], terms: Terms) -> "_Gaps":
        gaps = np.isnan(x[:, columns[0]])
        is_own = np.array([False, *(any(f.column in columns for f in term) for term in terms.factors)])
        factors = tuple(term for term, own in zip(terms.factors, is_own[1:], strict=True) if own)
        used = {factor.column for term in factors for factor in term}
        return cls(
            sorted(columns, key=lambda column: x[~gaps, column].sum()),
            np.flatnonzero(gaps),
            np.flatnonzero(~gaps),
            Terms(factors=factors, scales={at: scale for at, scale in terms.scales.items() if at in used}),
            np.flatnonzero(is_own),
            np.flatnonzero(~is_own),
        )

    def donors(self, x: np.ndarray, z: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each gap, the row to fill it from. Of several levels, each in turn is set against the rest."""
        z = z.take(self.others, axis=1)
        if len(self.columns) == 1:
            return self.known[_matches(x[self.known, self.columns[0]], z[self.known], z[self.rows], random)]
        found, known, left = np.zeros(len(self.rows), int), self.known, np.arange(len(self.rows))
        for column in self.columns[:-1]:
            found[left] = known[_matches(x[known, column], z[known], z[self.rows[left]], random)]
            left, known = left[x[found[left], column] == 0], known[x[known, column] == 0]
        found[left] = known[0]
        return found


def _matches(
    values: np.ndarray, z: np.ndarray, wanted: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """For each `wanted` row, the row of `z` whose value it takes.

    Its donor has a fitted value near its own under drawn coefficients. Where gaps gather at one end, donors
    lie mostly to one side, which would leave some confounding. So the donor's value is moved by the distance
    that remains (a local residual draw), and then to the nearest value that somebody has.
    """
    rows, terms = z.shape
    values = (values - values.mean()) / (values.std() or 1)
    lower = dpotrf(z.T @ z + _RIDGE * rows * np.eye(terms), lower=True)[0]
    coefficients = dpotrs(lower, values @ z, lower=True)[0]
    fitted = (z @ coefficients).round(9)
    error = np.sqrt(((values - fitted) ** 2).sum() / random.chisquare(max(rows - terms, 1)))
    drawn = coefficients + error * dtrtrs(lower, random.standard_normal(terms), lower=True, trans=1)[0]
    order, sought = fitted.argsort(kind="stable"), wanted @ drawn
    fitted, donors = fitted[order], min(DONORS, rows)
    # The nearest are a run of the sorted rows, which moves on while its first is further off than the next.
    first = np.searchsorted((fitted[:-donors] + fitted[donors:]) / 2, sought)
    picked = first + random.integers(donors, size=len(sought))
    if (fitted[1:] == fitted[:-1]).any():
        # Rows that are alike are all as near, so any may give: by the approximate Bayesian bootstrap.
        start, end = (np.searchsorted(fitted, fitted, side) for side in ("left", "right"))
        picked = random.integers(start, end)[random.integers(start[picked], end[picked])]
    shifted, ranked = values[order[picked]] + sought - fitted[picked], values.argsort(kind="stable")
    return ranked[np.searchsorted((values[ranked[:-1]] + values[ranked[1:]]) / 2, shifted)]
