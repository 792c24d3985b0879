"""Inverse probability of censoring weights (IPCW), and the Aalen-Johansen estimate of a risk over time.

IPCW (Robins and Rotnitzky 1992) turns follow-up times into a label and a weight at one horizon.

`status` is 0 for censored, 1 for the event and 2 for a competing event. At a tie, events precede
censorings. Times are compared exactly, so round any that come from a subtraction. Everything here assumes
that censoring is independent of the outcome and of the predictors.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import ratio, running_total, weights_or_ones

CENSORED, EVENT, COMPETING = 0, 1, 2


def horizon_labels(time: ArrayLike, status: ArrayLike, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """1 for the event by the horizon and else 0, and whether that is known: not censored before it."""
    time, status = np.asarray(time, dtype=float), np.asarray(status)
    label = (status == EVENT) & (time <= horizon)
    return label.astype(int), (status != CENSORED) | (time >= horizon)


def censoring_weights(
    time: ArrayLike, status: ArrayLike, horizon: float, sampling: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """IPCW: each patient's label, and her sampling weight over her chance of being followed long enough.

    That chance is the Kaplan-Meier curve of censoring just before her exit or the horizon, whichever is
    first. A patient censored before the horizon weighs 0. The weighted mean label is then the Aalen-Johansen
    estimate, provided that the horizon is within the follow-up: the caller must refuse one beyond it.
    """
    label, _ = horizon_labels(time, status, horizon)
    return label, censoring_reweigher(time, status, horizon)(weights_or_ones(sampling, len(label)))


def censoring_reweigher(
    time: ArrayLike, status: ArrayLike, horizon: float
) -> Callable[[np.ndarray], np.ndarray]:
    """The function from sampling weights to censoring weights, with the sorting done once.

    A bootstrap calls it for each replicate, so that the censoring curve is estimated afresh.
    """
    time, status = np.asarray(time, dtype=float), np.asarray(status)
    _, known = horizon_labels(time, status, horizon)
    losses = np.unique(time[~known])
    # Slot 2k holds the known who left after k times of loss, and slot 2k + 1 those lost at the next.
    slot = 2 * np.searchsorted(losses, np.minimum(time, horizon), "left") + ~known
    slots = 2 * len(losses) + 1

    def reweigh(sampling: np.ndarray) -> np.ndarray:
        remaining = np.bincount(slot, sampling, slots)[::-1].cumsum()[::-1]
        exposed, stayed = remaining[1::2], remaining[2::2]
        inverse = np.zeros(slots)
        inverse[0] = 1
        inverse[2::2] = np.cumprod(exposed / np.where(stayed > 0, stayed, np.inf))
        return sampling * inverse[slot]

    return reweigh


def cumulative_incidence(
    time: ArrayLike, status: ArrayLike, at: ArrayLike, sampling: ArrayLike | None = None
) -> pd.DataFrame:
    """Cumulative incidence (Aalen and Johansen 1978) of the `event` and a `competing` one, by each `time`.

    `at_risk` counts the patients, unweighted, who are followed up to that time. Beyond the last exit the
    risks are NaN, unless nobody was left free of both events.
    """
    at = np.atleast_1d(np.asarray(at, dtype=float))
    time = np.asarray(time, dtype=float)
    weight = weights_or_ones(sampling, len(time))
    time, status, weight = time[weight != 0], np.asarray(status)[weight != 0], weight[weight != 0]
    times, slot = np.unique(time, return_inverse=True)
    exposed = np.bincount(slot, weight)[::-1].cumsum()[::-1]
    event, competing = (
        ratio(np.bincount(slot, weight * (status == code)), exposed) for code in (EVENT, COMPETING)
    )
    free = np.concatenate([[1.0], np.cumprod(1 - event - competing)])
    passed = np.searchsorted(times, at, "right")
    at_risk = len(time) - np.searchsorted(np.sort(time), at, "left")
    unknown = (at_risk == 0) & (free[-1] > 1e-12)
    return pd.DataFrame(
        {
            "time": at,
            "event": np.where(unknown, np.nan, running_total(free[:-1] * event)[passed]),
            "competing": np.where(unknown, np.nan, running_total(free[:-1] * competing)[passed]),
            "at_risk": at_risk,
        }
    )


def incidence_influence(
    time: ArrayLike, status: ArrayLike, horizon: float, sampling: ArrayLike | None = None
) -> tuple[float, np.ndarray]:
    """The Aalen-Johansen risk of the event by the horizon, and its infinitesimal jackknife.

    That is how far each patient moves the risk: its derivative by her sampling weight, times that weight.
    The squares sum to the risk's variance, which is Greenwood's where nothing competes and weights are equal.
    """
    time = np.asarray(time, dtype=float)
    weight = weights_or_ones(sampling, len(time))
    status = np.where(time <= horizon, status, CENSORED)
    event, ended = status == EVENT, status != CENSORED
    slot = np.unique(np.minimum(time, horizon), return_inverse=True)[1]
    exposed = np.bincount(slot, weight)[::-1].cumsum()[::-1]
    hazard, any_hazard = (np.bincount(slot, weight * each) / exposed for each in (event, ended))
    free = np.concatenate([[1.0], np.cumprod(1 - any_hazard)[:-1]])
    risk = np.cumsum(free * hazard)
    # An event adds to the risk at once, and either kind of exit takes from the risk that is still to come.
    gain, loss = free / exposed, np.nan_to_num(ratio(risk[-1] - risk, exposed * (1 - any_hazard)))
    expected = np.cumsum(gain * hazard - loss * any_hazard)
    return float(risk[-1]), weight * (event * gain[slot] - ended * loss[slot] - expected[slot])
