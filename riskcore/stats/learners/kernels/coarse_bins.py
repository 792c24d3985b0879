"""The coarse bins on which DMI grows its trees, found for all columns at once."""

from typing import NamedTuple

import numpy as np

from riskcore.stats.learners.kernels.jit import loop
from riskcore.stats.learners.kernels.ranks import class_totals, ranked

#: Bins 0 to GAP - 1 hold a number's quantiles or a category's commonest levels.
GAP = 32
_QUANTILES = np.arange(1, GAP) / GAP


@loop
def _find_bins(
    edges: np.ndarray, offsets: np.ndarray, categorical: np.ndarray, values: np.ndarray, bins: np.ndarray
) -> None:
    for column in range(len(bins)):
        own = edges[offsets[column] : offsets[column + 1]]
        for row in range(len(values)):
            cell, at = values[row, column], 0
            for place in range(len(own)):
                at += own[place] < cell
            known = at < len(own) and own[at] == cell if categorical[column] else not np.isnan(cell)
            bins[column, row] = at if known else GAP


class Edges(NamedTuple):
    """A category's commonest levels, or the upper ends of a number's bins but the last; both in order."""

    #: Column c's are `edges[offsets[c] : offsets[c + 1]]`.
    edges: np.ndarray
    offsets: np.ndarray
    categorical: np.ndarray

    @classmethod
    def learn(cls, values: np.ndarray, categorical: np.ndarray, weight: np.ndarray) -> "Edges":
        data = ranked(
            np.require(values, np.float64, ["C", "W"]), categorical, np.zeros(len(values), np.uint8)
        )
        totals, n_distinct = class_totals(data, weight)[:, 0], np.diff(data.offsets)
        kept = np.ones(len(totals), bool)
        kept[data.offsets[1:][~categorical & (n_distinct > 0)] - 1] = False
        for column in np.flatnonzero(n_distinct > GAP):
            own = slice(data.offsets[column], data.offsets[column + 1])
            if categorical[column]:
                chosen = np.argsort(-totals[own], kind="stable")[:GAP]
            else:
                below = totals[own].cumsum()
                chosen = below.searchsorted(below[-1] * _QUANTILES)
            kept[own] = False
            kept[own][chosen] = True
        return cls(data.distinct[kept], np.searchsorted(np.flatnonzero(kept), data.offsets), categorical)

    @property
    def n_bins(self) -> np.ndarray:
        return np.diff(self.offsets) + ~self.categorical

    def of(self, column: int) -> np.ndarray:
        return self.edges[self.offsets[column] : self.offsets[column + 1]]

    def bins(self, values: np.ndarray) -> np.ndarray:
        """Columns x rows. A level that is rare or new counts as a gap."""
        bins = np.empty(values.shape[::-1], np.uint8)
        _find_bins(*self, np.require(values, np.float64, ["C", "W"]), bins)
        return bins
