"""Observed risks in bins of one number. No bin is small enough to tell of a single patient."""

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.outcomes import FEWEST_FOLLOWED, Outcomes
from riskcore.stats.metrics import risk_interval

FEWEST_IN_BIN = 20
MOST_BINS = 8
#: A bin's rate says little with fewer events than this, on average.
_EVENTS_A_BIN = 8
COLUMNS = ["horizon", "value", "patients", "observed", "low", "high"]


def bins_of(values: np.ndarray, person: np.ndarray, wanted: int) -> list[np.ndarray]:
    """The rows of up to so many bins of about equal size. Ties stay together, and small bins are pooled."""
    order = np.argsort(values, kind="stable")
    shares = np.quantile(values, np.arange(1, wanted) / wanted, method="lower")
    cuts = np.union1d(*(np.searchsorted(values[order], shares, side) for side in ("left", "right")))
    fewest, edges = max(FEWEST_IN_BIN, len(values) / wanted / 2), [0]
    for cut in cuts:
        sides = order[edges[-1] : cut], order[cut:]
        if all(len(rows) >= fewest and len(np.unique(person[rows])) >= FEWEST_IN_BIN for rows in sides):
            edges.append(cut)
    return np.split(order, edges[1:]) if len(np.unique(person)) >= FEWEST_IN_BIN else []


def observed_bins(
    values: np.ndarray, outcomes: Outcomes, person: np.ndarray, horizons: tuple[float | None, ...]
) -> pd.DataFrame:
    """At each `horizon`, each bin's mean `value`, its `patients` and its `observed` risk, `low` to `high`.

    Censoring weights (IPCW) are estimated within the bin, which is left out where too few of it are followed
    for so long.
    """
    wanted, found = int(np.clip(outcomes.event.sum() // _EVENTS_A_BIN, 3, MOST_BINS)), []
    for rows in bins_of(values, person, wanted):
        own = outcomes[rows]
        mean = float(f"{np.average(values[rows], weights=own.sampling):.4g}")
        for horizon in horizons:
            label, weight = own.at(horizon)
            if (
                horizon is None
                or weight.all()
                or (weight > 0) @ own.followed(horizon).astype(int) >= FEWEST_FOLLOWED
            ):
                found.append((horizon, mean, len(rows), *risk_interval(label, weight)[:3]))
    return pd.DataFrame(found, columns=COLUMNS, dtype=float).astype({"patients": int})
