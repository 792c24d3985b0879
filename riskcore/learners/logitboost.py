"""LogitBoost on one-predictor regressions (Friedman, Hastie and Tibshirani 2000), for two classes."""

import numpy as np
from numba import njit

#: Working responses are cut off here, which keeps badly fitted rows from taking over.
MAX_RESPONSE = 3.0


def padded(inputs: np.ndarray) -> np.ndarray:
    """Single-precision inputs, widened with zeros to whole vector registers."""
    wide = np.zeros((len(inputs), (inputs.shape[1] // 16 + 1) * 16), np.float32)
    wide[:, : inputs.shape[1]] = inputs
    return wide


@njit(cache=True, fastmath={"contract"})
def _moments(cells: np.ndarray, w: np.ndarray, wz: np.ndarray, out: np.ndarray) -> None:
    """Each column's sums of w x, w x x and w z x. Four rows at a time spare most of the writing."""
    out[:] = 0
    first, second, cross = out[0], out[1], out[2]
    for row in range(0, len(cells), 4):
        w0, w1, w2, w3 = w[row], w[row + 1], w[row + 2], w[row + 3]
        z0, z1, z2, z3 = wz[row], wz[row + 1], wz[row + 2], wz[row + 3]
        for column in range(cells.shape[1]):
            a, b = cells[row, column], cells[row + 1, column]
            c, d = cells[row + 2, column], cells[row + 3, column]
            first[column] += w0 * a + w1 * b + w2 * c + w3 * d
            second[column] += w0 * a * a + w1 * b * b + w2 * c * c + w3 * d * d
            cross[column] += z0 * a + z1 * b + z2 * c + z3 * d


@njit(cache=True, error_model="numpy")
def boost(
    inputs: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    rows: np.ndarray,
    log_odds: np.ndarray,
    rounds: int,
) -> np.ndarray:
    """Refine `log_odds` on `rows` in place, and return each round's column, slope and intercept."""
    n_rows, width = len(rows), inputs.shape[1]
    # Measured from the first row, a column that is constant here is exactly zero, and is never chosen.
    origin = inputs[rows[0]]
    cells = np.zeros(((n_rows + 3) // 4 * 4, width), np.float32)
    for place in range(n_rows):
        for column in range(width):
            cells[place, column] = inputs[rows[place], column] - origin[column]
    w, wz = np.zeros(len(cells), np.float32), np.zeros(len(cells), np.float32)
    moments, steps = np.zeros((3, width), np.float32), np.zeros((rounds, 3))
    for step in range(rounds):
        total = pull = 0.0
        for place in range(n_rows):
            row = rows[place]
            sign = 2.0 * label[row] - 1.0
            wrong = 1 / (1 + np.exp(min(sign * log_odds[row], 30.0)))
            w[place] = weight[row] * wrong * max(1 - wrong, 1 / MAX_RESPONSE)
            wz[place] = weight[row] * wrong * sign
            total, pull = total + w[place], pull + wz[place]
        _moments(cells, w, wz, moments)
        best, most, slope, mean = 0, 0.0, 0.0, 0.0
        per_weight = 1 / total
        for column in range(width):
            centre = moments[0, column] * per_weight
            spread = moments[1, column] - centre * moments[0, column]
            cross = moments[2, column] - centre * pull
            if cross * cross > most * spread and spread > 1e-4 * moments[1, column]:
                best, most, slope, mean = column, cross * cross / spread, cross / spread, centre
        intercept = pull * per_weight - slope * mean
        for place in range(n_rows):
            log_odds[rows[place]] += intercept + slope * cells[place, best]
        steps[step, 0], steps[step, 1], steps[step, 2] = best, slope, intercept - slope * origin[best]
    return steps
