"""The guard against censoring that depends on a predictor, which breaks censoring weights in silence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import bdtr, ndtr

from riskcore.analysis.prepare.outcomes import CENSORED, Outcomes
from riskcore.data.cohort import Column
from riskcore.stats.metrics.censoring import censoring_origin, cumulative_hazard


def censoring_strata(x: np.ndarray, outcomes: Outcomes, until: float) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's stratum, and the columns of the filled matrix `x` on which censoring depends.

    A log-rank score test (1% over all columns) picks the columns, and a proportional-hazards fit on them
    ranks the patients by how fast they are censored. Each band of that rank then gets its own Kaplan-Meier
    curve, so the weights do not rest on the hazards being proportional. With no such column there is one
    stratum.
    """
    from sklearn.linear_model import PoissonRegressor

    lost = (outcomes.status == CENSORED) & (outcomes.time < until)
    none = np.zeros(len(x), dtype=int), np.array([], dtype=int)
    if lost.sum() < 20:
        return none
    start, stop = outcomes.entry, outcomes.time
    if start.any():
        origin = censoring_origin(stop, outcomes.status, until, start)
        start, stop = (np.round(np.minimum(each, until) - origin, 9) for each in (start, stop))
    exposure = cumulative_hazard(start, stop, lost, stop) - cumulative_hazard(start, stop, lost, start - 1e-9)
    low, middle, high = np.quantile(x, [0.005, 0.5, 0.995], axis=0)
    bends = np.flatnonzero((low < middle) & (middle < high))
    terms = np.clip(x, low, high)
    terms = np.column_stack([terms, np.abs(terms - middle)[:, bends]])
    source = np.concatenate([np.arange(x.shape[1]), bends])
    terms -= np.average(terms, axis=0, weights=exposure)
    spread = np.sqrt(exposure @ terms**2) + 1e-9
    chance = 2 * ndtr(-np.abs((lost - exposure) @ terms) / spread)
    found = np.unique(source[chance < 0.01 / len(chance)])
    if not found.size:
        return none
    z = (terms / spread * np.sqrt(exposure.sum()))[:, np.isin(source, found)]
    used = exposure > 0
    model = PoissonRegressor(alpha=0.01, solver="newton-cholesky", max_iter=200)
    rank = z @ model.fit(z[used], lost[used] / exposure[used], exposure[used]).coef_
    width = max(0.2, float(np.ptp(np.quantile(rank, [0.01, 0.99]))) / 15)
    return np.unique(np.floor(rank / width), return_inverse=True)[1], found


def strata_matter(outcomes: Outcomes, stratum: np.ndarray, horizons: Sequence[float]) -> bool:
    """Whether the strata move the observed risk, at any horizon, by more than its standard error.

    Where they do not, a study is scored with the one curve, so that its observed risks are the
    Aalen-Johansen estimates that any other software gives.
    """
    for horizon in horizons:
        label, weight = outcomes.at(horizon)
        risk = np.average(label, weights=weight)
        error = np.sqrt(((weight * (label - risk)) ** 2).sum()) / weight.sum()
        if abs(np.average(label, weights=outcomes.stratified(stratum).at(horizon)[1]) - risk) > error:
            return True
    return False


def out_of_reach(
    values: np.ndarray, column: Column, outcomes: Outcomes, horizon: float
) -> dict[str, Any] | None:
    """The patients, marked by this coded predictor, who cannot be followed to the horizon.

    They are given by their `level`, or by the `most` or the `least` that they have.
    No weight can stand in for them: those with a known outcome are all events, so the predictor would seem
    to foretell the event. A group counts if under 1 in 100 of those not ended by an event reach the
    horizon, far beyond chance, and if censoring rather than events is what empties it.
    """
    if outcomes.entry.any():  # those who entered too early or too late count for nothing there
        rows = outcomes.judged(horizon)
        values, outcomes = values[rows], outcomes[rows]
    reach = outcomes.followed(horizon)
    lost = (outcomes.status == CENSORED) & ~reach
    counted = (reach | lost) & ~np.isnan(values)
    if not (lost & counted).any():
        return None
    points, slot = np.unique(values[counted], return_inverse=True)
    tally = np.array([np.bincount(slot, each[counted]) for each in (reach, lost)])
    sides = (
        {"level": tally}
        if column.levels
        else {"most": tally.cumsum(1), "least": tally[:, ::-1].cumsum(1)[:, ::-1]}
    )
    for side, (reached, gone) in sides.items():
        chance = bdtr(reached, (reached + gone).astype(int), tally[0].sum() / tally.sum())
        suspects = np.flatnonzero((gone >= 20) & (reached <= gone / 100) & (chance < 1e-6))
        if suspects.size:
            point = points[suspects[gone[suspects].argmax()]]
            group = {"level": values == point, "most": values <= point, "least": values >= point}[side]
            if _still_well(outcomes[group]) >= 0.1:
                return {side: column.levels[int(point)] if column.levels else point}
    return None


def _still_well(outcomes: Outcomes) -> float:
    """The Kaplan-Meier share free of both events when a group's follow-up has all but run out."""
    order = np.lexsort((outcomes.status == CENSORED, outcomes.time))[:-3]
    exposed = len(outcomes) - np.arange(len(order))
    return float(np.prod(1 - (outcomes.status[order] != CENSORED) / exposed))
