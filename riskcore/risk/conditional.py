"""A multivariate normal, conditioned on each row's known cells. Scoring a patient must not wait for numba.

Columns that are always unknown together, such as the levels of one category, are integrated out once for all
the rows that lack them (a Schur complement). The few gaps that are left are solved for many rows at a time.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.linalg import lapack

#: So many columns with the same gaps are integrated out together.
_WIDE = 12
#: The most numbers in one batch of small solves.
_BATCH = 2_000_000


def _alike(flags: np.ndarray) -> Iterable[np.ndarray]:
    """The positions of equal rows."""
    found = defaultdict(list)
    for i, row in enumerate(np.packbits(flags, axis=1)):
        found[row.tobytes()].append(i)
    return map(np.array, found.values())


def conditioned(z: np.ndarray, precision: np.ndarray, certainty: np.ndarray | None = None) -> np.ndarray:
    """Centred rows, with conditional means in their gaps.

    `certainty` holds the diagonal of `precision` for each row. It is lowered in place, to the precision of
    each known cell given only the other known ones.
    """
    gaps = np.isnan(z)
    z, wide = np.where(gaps, 0.0, z), np.zeros(len(precision), bool)
    for columns in _alike(gaps.T):
        wide[columns] = len(columns) >= _WIDE
    lacking = np.flatnonzero(gaps.any(axis=1))
    for members in _alike(gaps[lacking] & wide):
        rows = lacking[members]
        out, narrow = np.flatnonzero(gaps[rows[0]] & wide), np.flatnonzero(gaps[rows].any(axis=0) & ~wide)
        own, reduced = z[rows], precision[narrow]
        if out.size:
            lower, _ = lapack.dpotrf(precision[out][:, out], lower=True, clean=True)
            root, _ = lapack.dtrtri(lower, lower=True)
            across = root @ precision[out]
            reduced = reduced - across[:, narrow].T @ across
        lost = _fill_narrow(own, gaps[rows][:, narrow], narrow, reduced, certainty is not None)
        if out.size:
            own[:, out] = -(own @ across.T) @ root
            lost += np.einsum("ij,ij->j", across, across)
        z[rows] = own
        if certainty is not None:
            certainty[rows] -= lost
    return z


def _fill_narrow(
    z: np.ndarray, gaps: np.ndarray, columns: np.ndarray, precision: np.ndarray, with_loss: bool
) -> np.ndarray:
    """Fill the `gaps` of these `columns` in place, and return the precision that every cell loses by them.

    `precision` has the rows of these columns only.
    """
    pull, counts, lost = z @ precision.T, gaps.sum(axis=1), np.zeros_like(z)
    for count in np.unique(counts[counts > 0]):
        alike, size = np.flatnonzero(counts == count), _BATCH // (count * z.shape[1]) + 1
        for rows in np.split(alike, range(size, len(alike), size)):
            unknown = np.nonzero(gaps[rows])[1].reshape(len(rows), count)
            spread = np.linalg.inv(precision[unknown[:, :, None], columns[unknown][:, None]])
            z[rows[:, None], columns[unknown]] = -(spread @ pull[rows[:, None], unknown, None])[..., 0]
            if with_loss:
                block = precision[unknown]
                lost[rows] = np.einsum("ijk,ijk->ik", block, spread @ block)
    return lost
