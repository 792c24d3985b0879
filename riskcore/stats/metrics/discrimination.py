"""Discrimination: how well a score puts the patients who had the event above those who did not."""

import numpy as np
from numpy.typing import ArrayLike

from riskcore.stats.metrics.arrays import counted, ratio, running_total


class Ranking:
    """Patients sorted by score once, so that a figure under new weights costs a single pass.

    A method's `weight` has one value a patient on its last axis, and may hold many replicates in rows.
    """

    def __init__(self, label: np.ndarray, score: np.ndarray) -> None:
        order = np.argsort(score)
        self.cases, self.controls = order[label[order]], order[~label[order]]
        of_cases, of_controls = score[self.cases], score[self.controls]
        self._controls_below = np.searchsorted(of_controls, of_cases, "left")
        self._controls_up_to = np.searchsorted(of_controls, of_cases, "right")
        self._cases_below = np.searchsorted(of_cases, of_cases, "left")
        self._complete = not np.isnan(score).any()

    def auc_and_ap(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self._complete:
            undefined = np.full(weight.shape[:-1], np.nan)
            return undefined, undefined
        case_weight = weight.take(self.cases, axis=-1)
        cases, controls = running_total(case_weight), running_total(weight.take(self.controls, axis=-1))
        below = controls.take(self._controls_below, axis=-1)
        beaten = (below + controls.take(self._controls_up_to, axis=-1)) / 2
        area = ratio(np.vecdot(case_weight, beaten), cases[..., -1] * controls[..., -1])

        caught = cases[..., -1:] - cases.take(self._cases_below, axis=-1)
        flagged = caught + (controls[..., -1:] - below)
        precision = caught / np.where(flagged > 0, flagged, 1)
        return area, ratio(np.vecdot(case_weight, precision), cases[..., -1])


def auc(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Area under the ROC curve (Hanley and McNeil 1982): the chance that a case scores above a control.

    A tie counts half. NaN without both a case and a control, or where a score is missing.
    """
    label, score, weight = counted(label, score, weight)
    return float(Ranking(label, score).auc_and_ap(weight)[0])


def average_precision(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Average precision: the mean, over cases, of the share of cases among those who score at least as high.

    Nothing is interpolated, so a constant score gets the event rate. NaN without a case.
    """
    label, score, weight = counted(label, score, weight)
    return float(Ranking(label, score).auc_and_ap(weight)[1])
