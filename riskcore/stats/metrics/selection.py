"""The rules that pick one candidate, or one setting, from many."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskcore.base.errors import RiskcoreError

LOWER, UPPER = 0.63, 0.70
#: Rates this close are equal: 1 - 0.37 must reach a line at 0.63, however either was rounded.
SLACK = 1e-9


class Choice(NamedTuple):
    finalists: np.ndarray
    #: The finalist with the highest TPR, then the highest AUC. None where nothing crosses.
    hero: int | None
    #: The candidate whose smaller rate is highest, then whose AUC is.
    nearest: int

    @property
    def winner(self) -> int:
        return self.nearest if self.hero is None else self.hero


def choose(
    tpr: ArrayLike, tnr: ArrayLike, auc: ArrayLike, lower: float = LOWER, upper: float = UPPER
) -> Choice:
    """The threshold lines of Aldraimli et al.: the smaller rate must reach `lower`, and the larger `upper`.

    A candidate with a NaN has failed, and is never chosen. Of exact equals, the first is taken.
    """
    auc = np.asarray(auc, dtype=float)
    tpr, tnr = (np.where(np.isnan(auc), np.nan, np.asarray(rate, dtype=float)) for rate in (tpr, tnr))
    smaller = np.minimum(tpr, tnr)
    if np.isnan(smaller).all():
        raise RiskcoreError("No candidate has scores to compare. Run the study with other classifiers.")

    def highest_auc(among: np.ndarray) -> int:
        return int(among[np.argmax(auc[among])])

    finalists = _crossing(tpr, tnr, lower, upper)
    hero = highest_auc(contenders(tpr, tnr, lower, upper)) if finalists.any() else None
    return Choice(finalists, hero, highest_auc(_leaders(smaller)))


def contenders(tpr: np.ndarray, tnr: np.ndarray, lower: float, upper: float) -> np.ndarray:
    """The positions of the candidates that lead on the two rates, among whom the AUC decides the winner."""
    finalists = _crossing(tpr, tnr, lower, upper)
    return _leaders(np.where(finalists, tpr, np.nan) if finalists.any() else np.minimum(tpr, tnr))


def _crossing(tpr: np.ndarray, tnr: np.ndarray, lower: float, upper: float) -> np.ndarray:
    return (np.minimum(tpr, tnr) >= lower - SLACK) & (np.maximum(tpr, tnr) >= upper - SLACK)


def _leaders(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(values >= np.nanmax(values) - SLACK)


def rank_settings(auc: ArrayLike, ap: ArrayLike, scaled_brier: ArrayLike) -> np.ndarray:
    """The mean of the three metrics, each scaled to 0-1 over the settings tried: higher is better.

    A metric on which all settings tie counts 0 for all, and so does a NaN for its setting.
    """
    return np.mean([_scaled(np.asarray(metric, dtype=float)) for metric in (auc, ap, scaled_brier)], axis=0)


def _scaled(metric: np.ndarray) -> np.ndarray:
    known = metric[~np.isnan(metric)]
    if not len(known) or np.ptp(known) < SLACK:
        return np.zeros(len(metric))
    return np.nan_to_num((metric - known.min()) / np.ptp(known))
