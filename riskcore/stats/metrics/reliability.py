"""Calibration plots: observed against predicted risk, as a smooth curve and by risk group."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from riskcore.stats.metrics.arrays import counted, weights_or_ones
from riskcore.stats.metrics.calibration import calibration_slope
from riskcore.stats.metrics.intervals import Z, patient_numbers, risk_interval
from riskcore.stats.metrics.logistic import fit_logistic, logit

#: The fewest patients of the rarer outcome for a spline, and the quantiles of its knots (Harrell's).
#: No knots is a straight line in the log-odds.
KNOTS = ((100, (0.05, 0.35, 0.65, 0.95)), (20, (0.1, 0.5, 0.9)), (0, ()))


def calibration_curve(
    label: ArrayLike,
    risk: ArrayLike,
    weight: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    points: int = 100,
) -> pd.DataFrame:
    """`observed` against `predicted` risk, with a pointwise 95% band from `low` to `high`.

    It is a logistic fit on a restricted cubic spline of the log-odds, with fewer knots where events or
    distinct risks are few. The band is from the sandwich variance, which takes the weights as known and the
    rows of one of `groups` as one patient. It spans the middle 99% of the risks, and is empty where the
    calibration slope is undefined.
    """
    rows = len(np.asarray(label))
    patients = patient_numbers(groups, rows)[weights_or_ones(weight, rows) != 0]
    label, risk, weight = counted(label, risk, weight)
    columns = ["predicted", "observed", "low", "high"]
    if np.isnan(calibration_slope(label, risk, weight)):
        return pd.DataFrame(columns=columns, dtype=float)

    odds = logit(risk)
    centre, spread = odds.mean(), odds.std()
    knots, design, coefficients = _fit_spline(label, (odds - centre) / spread, weight)
    fitted = expit(design @ coefficients)
    information = (design.T * (weight * fitted * (1 - fitted))) @ design
    scores = np.array([np.bincount(patients, column * weight * (label - fitted)) for column in design.T])
    influence = np.linalg.solve(information, scores)

    predicted = np.linspace(np.quantile(risk, 0.005), np.quantile(risk, 0.995), points)
    at = _spline((logit(predicted) - centre) / spread, knots)
    middle, reach = at @ coefficients, Z * np.sqrt(np.vecdot(at @ (influence @ influence.T), at).clip(0))
    curves = (predicted, expit(middle), expit(middle - reach), expit(middle + reach))
    return pd.DataFrame(dict(zip(columns, curves, strict=True)))


def _fit_spline(
    label: np.ndarray, values: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The knots, design and coefficients of the most flexible spline that the patients can support."""
    rarer = min(label.sum(), (~label).sum())
    for fewest, quantiles in KNOTS:
        knots = np.quantile(values, quantiles)
        if rarer >= fewest and (np.diff(knots) > 1e-6).all():
            design = _spline(values, knots)
            coefficients = fit_logistic(design, weight * label, weight)
            if np.isfinite(coefficients).all():
                break
    return knots, design, coefficients


def _spline(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Restricted cubic spline basis: cubic between the knots and straight beyond them."""
    columns = [np.ones(len(values)), values]
    if len(knots):
        cubes = np.maximum(values[:, None] - knots, 0) ** 3
        bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        columns += list((bends[:, :-1] - bends[:, -1:]).T)
    return np.column_stack(columns)


def risk_groups(
    label: ArrayLike,
    risk: ArrayLike,
    weight: ArrayLike | None = None,
    sampling: ArrayLike | None = None,
    count: int = 5,
) -> pd.DataFrame:
    """Mean `predicted` against `observed` risk (interval `low` to `high`) in `count` groups of equal size.

    Groups are numbered from 1, lowest risk first. Equal risks stay together, so there may be fewer. Give
    every patient: the censored count among a group's `patients` and in its predicted risk, as they do in
    `observed_expected`. Empty where a risk is missing.
    """
    label, risk = np.asarray(label) == 1, np.asarray(risk, dtype=float)
    weight, sampling = weights_or_ones(weight, len(risk)), weights_or_ones(sampling, len(risk))
    label, risk, weight, sampling = (values[sampling != 0] for values in (label, risk, weight, sampling))
    group = (pd.Series(risk).rank().to_numpy() - 0.5) * count // max(1, len(risk))
    rows = []
    for number, value in enumerate([] if np.isnan(risk).any() else np.unique(group), start=1):
        inside = group == value
        predicted = np.average(risk[inside], weights=sampling[inside])
        observed = risk_interval(label[inside], weight[inside])
        rows.append((number, inside.sum(), label[inside].sum(), predicted, *observed))
    columns = ["group", "patients", "events", "predicted", "observed", "low", "high", "method"]
    return pd.DataFrame(rows, columns=columns)
