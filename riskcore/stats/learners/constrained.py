"""Least squares under linear inequalities (Lawson and Hanson 1974, chapter 23)."""

import numpy as np
from scipy.linalg import solve_triangular


def constrained_solve(lower: np.ndarray, moment: np.ndarray, constraints: np.ndarray) -> np.ndarray:
    """The b that minimises b'Hb / 2 - moment'b subject to `constraints @ b >= 0`.

    `lower` is the Cholesky factor of H. The dual problem is non-negative least squares.
    """
    target = solve_triangular(lower, moment, lower=True, check_finite=False)
    if len(constraints):
        from scipy.optimize import nnls

        normals = solve_triangular(lower, constraints.T, lower=True, check_finite=False)
        normals /= np.linalg.norm(normals, axis=0)
        target = target + normals @ nnls(normals, -target, maxiter=50 * len(constraints))[0]
    return solve_triangular(lower, target, lower=True, trans="T", check_finite=False)
