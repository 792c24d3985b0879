"""A multivariate normal, conditioned on each row's known cells. Scoring a patient must not wait for numba.

Columns that are always unknown together, such as the levels of one category, are a block. Blocks are
integrated out one after another (Schur complements), each once for all the rows that have lacked the same
blocks so far. The few gaps that are left are solved for many rows at a time.
"""

from collections import defaultdict

import numpy as np
from scipy.linalg import lapack

#: So many columns with the same gaps make a block.
_WIDE = 12
#: The most numbers in one batch of small solves.
_BATCH = 2_000_000


def conditioned(z: np.ndarray, precision: np.ndarray, certainty: np.ndarray | None = None) -> np.ndarray:
    """Centred rows, with conditional means in their gaps.

    `certainty` holds the diagonal of `precision` for each row. It is lowered in place, to the precision of
    each known cell given only the other known ones.
    """
    gaps = np.isnan(z)
    z, alike = np.where(gaps, 0.0, z), defaultdict(list)
    for j in np.flatnonzero(gaps.any(axis=0)).tolist():
        alike[gaps[:, j].tobytes()].append(j)
    blocks = [columns for columns in alike.values() if len(columns) >= _WIDE]
    narrow = np.array([j for columns in alike.values() if len(columns) < _WIDE for j in columns], int)
    order = np.array([*(j for columns in blocks for j in columns), *narrow], int)

    def fill(rows: np.ndarray, first: int, reduced: np.ndarray) -> None:
        """`reduced` is the precision given what is integrated out so far: its rows from block `first` on."""
        for i, columns in enumerate(blocks[first:], start=first):
            head, reduced, lacks = reduced[: len(columns)], reduced[len(columns) :], gaps[rows, columns[0]]
            if not lacks.any():
                continue
            root = lapack.dtrtri(np.linalg.cholesky(head[:, columns]), lower=True)[0]
            across, lacking, rows = root @ head, rows[lacks], rows[~lacks]
            fill(lacking, i + 1, reduced - across[:, order[len(order) - len(reduced) :]].T @ across)
            z[np.ix_(lacking, columns)] = -(z[lacking] @ across.T) @ root
            if certainty is not None:
                certainty[lacking] -= np.einsum("ij,ij->j", across, across)
        _fill_narrow(z, rows, gaps[np.ix_(rows, narrow)], narrow, reduced, certainty)

    fill(np.flatnonzero(gaps.any(axis=1)), 0, precision[order])
    return z


def _fill_narrow(
    z: np.ndarray,
    rows: np.ndarray,
    gaps: np.ndarray,
    columns: np.ndarray,
    precision: np.ndarray,
    certainty: np.ndarray | None,
) -> None:
    """Fill, in place, the `gaps` that these `rows` have in these `columns`, whose rows `precision` holds.

    Rows with about as many gaps are solved together, with their systems padded to one size.
    """
    counts = gaps.sum(axis=1)
    widths = np.minimum(-(-counts // 4) * 4, len(columns))
    for width in set(widths.tolist()) - {0}:
        alike, size = np.flatnonzero(widths == width), _BATCH // (width * z.shape[1]) + 1
        for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
            unknown = np.argsort(~gaps[batch], axis=1, kind="stable")[:, :width]
            real, own = np.arange(width) < counts[batch, None], rows[batch]
            both = real[:, :, None] & real[:, None]
            square = precision[unknown[:, :, None], columns[unknown][:, None]]
            spread, block = np.linalg.inv(np.where(both, square, np.eye(width))) * both, precision[unknown]
            z[own[:, None], columns[unknown]] -= (spread @ (block @ z[own, :, None]))[..., 0]
            if certainty is not None:
                certainty[own] -= np.einsum("ijk,ijk->ik", block, spread @ block)
