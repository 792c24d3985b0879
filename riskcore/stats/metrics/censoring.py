"""Inverse probability of censoring weights (IPCW), and the Aalen-Johansen estimate of a risk over time.

IPCW (Robins and Rotnitzky 1992) turns follow-up times into a label and a weight at one horizon.

`status` is 0 for censored, 1 for the event and 2 for a competing event. At a tie, events precede
censorings. Times are compared exactly, so round any that come from a subtraction. Everything here assumes
that censoring is independent of the outcome and of the predictors.

With an `entry` (delayed entry, or left truncation), a patient is at risk only after it. A label then says
whether she had the event between her own entry and the horizon.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import xlogy

from riskcore.stats.metrics.arrays import ratio, running_total, weights_or_ones

CENSORED, EVENT, COMPETING = 0, 1, 2
#: The fewest patients, still followed at a horizon, who may stand in for those censored before it.
FEWEST_FOLLOWED = 10
#: A patient who enters late is judged at a horizon only with this chance of being followed so far.
LEAST_CHANCE = 0.05


def horizon_labels(time: ArrayLike, status: ArrayLike, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """1 for the event by the horizon and else 0, and whether that is known: not censored before it."""
    time, status = np.asarray(time, dtype=float), np.asarray(status)
    label = (status == EVENT) & (time <= horizon)
    return label.astype(int), (status != CENSORED) | (time >= horizon)


def cumulative_hazard(start: np.ndarray, stop: np.ndarray, happened: np.ndarray, at: ArrayLike) -> np.ndarray:
    """The Nelson-Aalen estimate by each time, of rows at risk from `start` to `stop`, both included."""
    times, counts = np.unique(stop[happened], return_counts=True)
    exposed = np.searchsorted(np.sort(start), times, "right") - np.searchsorted(np.sort(stop), times)
    return running_total(counts / exposed)[np.searchsorted(times, np.asarray(at), "right")]


def censoring_origin(time: np.ndarray, status: np.ndarray, horizon: float, entry: np.ndarray) -> np.ndarray:
    """Where each patient's clock of censoring starts: at 0 or at her entry, whichever explains it better.

    Some studies follow everybody up to an age, and others for so many years. The clocks are compared by the
    likelihood of a hazard of censoring that is steady between its deciles.
    """
    entered = entry < horizon
    lost = ((status == CENSORED) & (time < horizon))[entered]

    def likelihood(origin: np.ndarray) -> float:
        start, stop = (entry - origin)[entered], (np.minimum(time, horizon) - origin)[entered]
        edges = np.unique([0, *np.quantile(stop[lost], np.linspace(0, 1, 11)).round(6), np.inf])
        exposure = np.diff([(np.clip(edge, start, stop) - start).sum() for edge in edges])
        losses = np.bincount(np.searchsorted(edges[1:], stop[lost].round(6)), minlength=len(exposure))
        return float(xlogy(losses, losses / np.maximum(exposure, 1e-9)).sum())

    return max((np.zeros(len(entry)), entry), key=likelihood) if lost.any() else np.zeros(len(entry))


def within_reach(time: np.ndarray, status: np.ndarray, horizon: float, entry: np.ndarray) -> np.ndarray:
    """Who entered before the horizon, and late enough that patients like her are followed so far.

    Of those who entered earlier only the events are known, and no weight can stand in for the others. Who is
    within reach depends on her entry alone, and so biases nothing.
    """
    origin, entered = censoring_origin(time, status, horizon, entry), entry < horizon
    lost = (status == CENSORED) & (time < horizon)
    if not lost.any():
        return entered
    start, stop, end = (np.round(each - origin, 9) for each in (entry, time, horizon))
    rows = start[entered], np.minimum(stop, end)[entered], lost[entered]
    hazard = cumulative_hazard(*rows, end - 1e-9) - cumulative_hazard(*rows, start - 1e-9)
    return entered & (end <= np.sort(stop)[-FEWEST_FOLLOWED:][0]) & (hazard <= -np.log(LEAST_CHANCE))


def censoring_weights(
    time: ArrayLike,
    status: ArrayLike,
    horizon: float,
    sampling: ArrayLike | None = None,
    entry: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """IPCW: each patient's label, and her sampling weight over her chance of being followed long enough.

    That chance is the Kaplan-Meier curve of censoring just before her exit or the horizon, whichever is
    first. A patient censored before the horizon weighs 0. The weighted mean label is then the Aalen-Johansen
    estimate, provided that the horizon is within the follow-up: the caller must refuse one beyond it.
    """
    label, _ = horizon_labels(time, status, horizon)
    weight = weights_or_ones(sampling, len(label))
    if entry is not None:
        weight = weight * within_reach(np.asarray(time, float), np.asarray(status), horizon, entry)
    return label, censoring_reweigher(time, status, horizon, entry)(weight)


def censoring_reweigher(
    time: ArrayLike, status: ArrayLike, horizon: float, entry: np.ndarray | None = None
) -> Callable[[np.ndarray], np.ndarray]:
    """The function from sampling weights to censoring weights, with the sorting done once.

    A bootstrap calls it for each replicate, so that the censoring curve is estimated afresh.
    """
    time, status = np.asarray(time, dtype=float), np.asarray(status)
    _, known = horizon_labels(time, status, horizon)
    start, stop = np.zeros(len(time)), np.minimum(time, horizon)
    if entry is not None:
        origin = censoring_origin(time, np.asarray(status), horizon, entry)
        start, stop = (np.round(each - origin, 9) for each in (np.minimum(entry, horizon), stop))
    losses = np.unique(stop[~known])
    # Slot 2k holds the known who left after k times of loss, and slot 2k + 1 those lost at the next.
    slot = 2 * np.searchsorted(losses, stop, "left") + ~known
    slots, missed = 2 * len(losses) + 1, np.searchsorted(losses, start, "left")

    def reweigh(sampling: np.ndarray) -> np.ndarray:
        remaining = np.bincount(slot, sampling, slots)[::-1].cumsum()[::-1]
        exposed, stayed = remaining[1::2], remaining[2::2]
        if entry is not None:
            to_enter = np.bincount(missed, sampling, len(losses) + 1)[::-1].cumsum()[::-1][1:]
            exposed, stayed = exposed - to_enter, (stayed - to_enter).round(9)
        inverse = np.zeros(slots)
        inverse[0] = 1
        inverse[2::2] = np.cumprod(np.divide(exposed, stayed, out=np.ones(len(losses)), where=stayed > 0))
        weight = sampling * inverse[slot]
        return weight if entry is None else weight / inverse[2 * missed]

    return reweigh


def with_entries(
    time: ArrayLike, status: ArrayLike, sampling: ArrayLike | None, entry: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The times, statuses and weights whose sums honour delayed entry, and the row that each is of.

    A patient who enters late gets a second row, censored at her entry, whose negative weight cancels hers
    until then. One who leaves as she enters was never at risk.
    """
    time, status = np.asarray(time, dtype=float), np.asarray(status)
    weight, rows = weights_or_ones(sampling, len(time)), np.arange(len(time))
    if entry is None:
        return time, status, weight, rows
    late, weight = np.flatnonzero(entry > 0), weight * ((time > entry) | (entry == 0))
    added = entry[late], np.full(len(late), CENSORED), -weight[late], late
    time, status, weight, rows = map(np.append, (time, status, weight, rows), added)
    return time, status, weight, rows


def _exposed(slot: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weight at risk in each slot. Where there is none, it is infinite, so that no hazard comes of it."""
    exposed = np.bincount(slot, weight)[::-1].cumsum()[::-1]
    return np.where(exposed > 1e-9, exposed, np.inf)


def cumulative_incidence(
    time: ArrayLike,
    status: ArrayLike,
    at: ArrayLike,
    sampling: ArrayLike | None = None,
    entry: np.ndarray | None = None,
) -> pd.DataFrame:
    """Cumulative incidence (Aalen and Johansen 1978) of the `event` and a `competing` one, by each `time`.

    `at_risk` counts the patients, unweighted, who are followed up to that time. Beyond the last exit the
    risks are NaN, unless nobody was left free of both events.
    """
    at = np.atleast_1d(np.asarray(at, dtype=float))
    time, status, weight, _ = with_entries(time, status, sampling, entry)
    time, status, weight = time[weight != 0], status[weight != 0], weight[weight != 0]
    times, slot = np.unique(time, return_inverse=True)
    exposed = _exposed(slot, weight)
    event, competing = (
        ratio(np.bincount(slot, weight * (status == code)), exposed) for code in (EVENT, COMPETING)
    )
    free = np.concatenate([[1.0], np.cumprod(1 - event - competing)])
    passed = np.searchsorted(times, at, "right")
    at_risk = (
        np.sign(weight).sum() - running_total(np.bincount(slot, np.sign(weight)))[times.searchsorted(at)]
    )
    unknown = (at > time.max(initial=-np.inf)) & (free[-1] > 1e-12)
    return pd.DataFrame(
        {
            "time": at,
            "event": np.where(unknown, np.nan, running_total(free[:-1] * event)[passed]),
            "competing": np.where(unknown, np.nan, running_total(free[:-1] * competing)[passed]),
            "at_risk": at_risk.astype(int),
        }
    )


def incidence_influence(
    time: ArrayLike,
    status: ArrayLike,
    horizon: float,
    sampling: ArrayLike | None = None,
    entry: np.ndarray | None = None,
) -> tuple[float, np.ndarray]:
    """The Aalen-Johansen risk of the event by the horizon, and its infinitesimal jackknife.

    That is how far each patient moves the risk: its derivative by her sampling weight, times that weight.
    The squares sum to the risk's variance, which is Greenwood's where nothing competes and weights are equal.
    """
    time, status, weight, rows = with_entries(time, status, sampling, entry)
    status = np.where(time <= horizon, status, CENSORED)
    event, ended = status == EVENT, status != CENSORED
    slot = np.unique(np.minimum(time, horizon), return_inverse=True)[1]
    exposed = _exposed(slot, weight)
    hazard, any_hazard = (np.bincount(slot, weight * each) / exposed for each in (event, ended))
    free = np.concatenate([[1.0], np.cumprod(1 - any_hazard)[:-1]])
    risk = np.cumsum(free * hazard)
    # An event adds to the risk at once, and either kind of exit takes from the risk that is still to come.
    gain, loss = free / exposed, np.nan_to_num(ratio((risk[-1] - risk) / exposed, 1 - any_hazard))
    expected = np.cumsum(gain * hazard - loss * any_hazard)
    influence = weight * (event * gain[slot] - ended * loss[slot] - expected[slot])
    return float(risk[-1]), np.bincount(rows, influence)
