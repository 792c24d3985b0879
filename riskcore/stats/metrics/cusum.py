"""The risk-adjusted cumulative sum chart (CUSUM) of Steiner et al. (2000).

Patients are taken in order, and each adds the log-likelihood ratio of her outcome: were her odds double what
the model says, against its being right. A second sum does the same for half the odds. Neither falls below
zero, so old patients who fitted the model do not hide a recent change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

#: The odds ratios that the two sums look for.
ODDS = np.array([2.0, 0.5])
#: The chance that either sum ever crosses the limit, over all the patients, if the model is right.
FALSE_ALARMS = 0.05
#: However few the patients, an alarm takes outcomes that are 20 times as likely under a change.
LOWEST_LIMIT = float(np.log(20))
SIMULATIONS = 1000


class CusumStep(NamedTuple):
    """Consecutive patients, who move the chart together."""

    label: np.ndarray
    risk: np.ndarray
    weight: np.ndarray


def _ratios(label: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Summed over the last axis, which is the patients', for each of `ODDS`."""
    expected = np.log1p(np.outer(risk, ODDS - 1))
    return np.asarray((weight * label).sum(axis=-1)[..., None] * np.log(ODDS) - weight @ expected)


def cusum(steps: Sequence[CusumStep]) -> np.ndarray:
    """Both sums after each step."""
    total = np.cumsum([_ratios(*step) for step in steps], axis=0)
    return np.asarray(total - np.minimum(np.minimum.accumulate(total), 0))


def cusum_limit(steps: Sequence[CusumStep], seed: int = 0) -> float:
    """Found by drawing these patients' outcomes from their own risks, so it suits their number and case mix.

    Censoring weights are drawn again from the step's own, whatever the outcome. That makes the limit a
    little too high.
    """
    random = np.random.default_rng(seed)
    sums, highest = np.zeros((SIMULATIONS, len(ODDS))), np.zeros(SIMULATIONS)
    for _, risk, weight in steps:
        shape = SIMULATIONS, len(risk)
        drawn = random.choice(weight, shape) if np.ptp(weight) else np.broadcast_to(weight, shape)
        sums = np.maximum(sums + _ratios(random.random(shape) < risk, risk, drawn), 0)
        highest = np.maximum(highest, sums.max(axis=1))
    return max(float(np.quantile(highest, 1 - FALSE_ALARMS, method="higher")), LOWEST_LIMIT)
