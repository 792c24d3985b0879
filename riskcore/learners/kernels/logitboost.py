"""LogitBoost on one-predictor regressions (Friedman, Hastie and Tibshirani 2000), for two classes."""

from typing import NamedTuple

import numpy as np

from riskcore.learners.kernels.jit import arithmetic, sigmoid
from riskcore.learners.kernels.vectors import LANES, load, spread, store, vectors

#: Working responses are cut off here, which keeps badly fitted rows from taking over.
MAX_RESPONSE = 3.0


class Boosting(NamedTuple):
    """Weighted training rows, and room to boost on any of them."""

    #: Single precision, and widened with zeros to whole vectors.
    inputs: np.ndarray
    #: 1 for the event, and -1 without it.
    sign: np.ndarray
    weight: np.ndarray
    #: As in `TrainingTable`. Copies are boosted as one row.
    original: np.ndarray
    #: The distinct rows at hand; and by row, its place among them, which is -1 between calls.
    distinct: np.ndarray
    places: np.ndarray
    #: Their sign, weight and log odds.
    own: np.ndarray
    #: Their working weights w, and w times the working response z.
    working: np.ndarray
    #: Each column's sums of w x, w x x and w z x.
    moments: np.ndarray


def boosting(inputs: np.ndarray, label: np.ndarray, original: np.ndarray, weight: np.ndarray) -> Boosting:
    n_rows, width = len(inputs), max(inputs.shape[1], 1)
    wide = vectors(n_rows, width)
    wide[:, : inputs.shape[1]] = inputs
    working, moments = np.empty((2, n_rows), np.float32), vectors(3, width)
    distinct, places = np.empty(n_rows, np.uint32), np.full(n_rows, -1)
    return Boosting(
        wide,
        2.0 * label - 1,
        weight,
        original,
        distinct,
        places,
        np.empty((3, n_rows)),
        working,
        moments,
    )


@arithmetic
def _moments(inputs: np.ndarray, rows: np.ndarray, w: np.ndarray, wz: np.ndarray, out: np.ndarray) -> None:
    """Measured from the first row, a column that is constant here is exactly zero, and is never chosen."""
    for column in range(0, inputs.shape[1], LANES):
        origin = load(inputs, rows[0], column)
        first = second = cross = spread(0.0)
        for place in range(len(rows)):
            x = load(inputs, rows[place], column) - origin
            weighted = spread(w[place]) * x
            first, second, cross = first + weighted, second + weighted * x, cross + spread(wz[place]) * x
        store(out, 0, column, first)
        store(out, 1, column, second)
        store(out, 2, column, cross)


@arithmetic
def boost(data: Boosting, chosen: np.ndarray, log_odds: np.ndarray, steps: np.ndarray) -> None:
    """Refine `log_odds` on the `chosen` rows, and give `steps` each round's column, slope and intercept."""
    inputs, moments, w, wz = data.inputs, data.moments, data.working[0], data.working[1]
    sign, weight, odds = data.own[0], data.own[1], data.own[2]
    size = 0
    for row in chosen:
        first = data.original[row]
        if data.places[first] < 0:
            data.places[first], data.distinct[size] = size, first
            sign[size], weight[size], odds[size] = data.sign[row], 0.0, log_odds[row]
            size += 1
        weight[data.places[first]] += data.weight[row]
    rows = data.distinct[:size]
    for step in range(len(steps)):
        total = pull = 0.0
        for place in range(len(rows)):
            wrong = sigmoid(-sign[place] * odds[place])
            w[place] = weight[place] * wrong * max(1 - wrong, 1 / MAX_RESPONSE)
            wz[place] = weight[place] * wrong * sign[place]
            total, pull = total + w[place], pull + wz[place]
        _moments(inputs, rows, w, wz, moments)
        best, most, slope, mean = 0, 0.0, 0.0, 0.0
        per_weight = 1 / total
        for column in range(inputs.shape[1]):
            centre = moments[0, column] * per_weight
            variance = moments[1, column] - centre * moments[0, column]
            cross = moments[2, column] - centre * pull
            if cross * cross > most * variance and variance > 1e-4 * moments[1, column]:
                best, most, slope, mean = column, cross * cross / variance, cross / variance, centre
        intercept = pull * per_weight - slope * (mean + inputs[rows[0], best])
        for place in range(len(rows)):
            odds[place] += intercept + slope * inputs[rows[place], np.uint64(best)]
        steps[step, 0], steps[step, 1], steps[step, 2] = best, slope, intercept
    for row in chosen:
        log_odds[row] = odds[data.places[data.original[row]]]
    for row in rows:
        data.places[row] = -1
