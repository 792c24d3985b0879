"""A column that ranks patients: a risk, or a bare score on any scale, such as a prognostic index."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.outcomes import Outcomes
from riskcore.analysis.prepare.splits import stratified_folds
from riskcore.analysis.prepare.times import rows_named
from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Column
from riskcore.data.cohort.columns.labels import name_words
from riskcore.stats.metrics import auc

FOLDS = 5
#: Where no more than this share of a column lies outside 0 to 1, it is taken for risks with slips in them.
SLIPS = 0.2
_RISK_WORD = re.compile(r"\w*risk\w*|risiko|risque|riesgo|prob(ability)?|pred(icted|iction)?|chance|ntcp|p")
_VOLUME = re.compile(r"v\d*|vol(ume)?|fraction|ratio")


def numbers_of(column: Column, cells: pd.Series) -> pd.Series:
    """Cells marked with % are divided by 100. A few whole numbers may have been read as categories."""
    if column.question:
        raise RiskcoreError(f'The decimal mark of "{column.name}" is in doubt. Write its values as 0.125.')
    values = pd.to_numeric(cells, errors="coerce").astype(float)
    if column.kind == "date" or values.isna().all() or values.count() < cells.count():
        raise RiskcoreError(
            f'The column "{column.name}" holds no numbers. Choose one with risks from 0 to 1 or with a score,'
            " or code its categories as numbers in their order."
        )
    return values / 100 if column.unit == "%" else values


def holds_risks(name: str, values: pd.Series, certain: bool = False) -> bool:
    """Whole numbers are a score. Just 0 and 1 are a flag, unless a risk is expected and may be `certain`."""
    known = values.dropna()
    outside = (known < 0) | (known > 1)
    if (known % 1 == 0).all():
        return certain and not outside.any()
    if outside.mean() > SLIPS:
        return False
    if outside.any():
        raise RiskcoreError(
            f'A risk lies between 0 and 1, but "{name}" is outside that in {rows_named(outside)}. Its values'
            f" run from {known.min():g} to {known.max():g}. Correct them, or empty those cells if they stand"
            " for an unknown risk."
        )
    return True


def is_measurement(column: Column) -> bool:
    """A percentage or a share, such as an organ's V20, is no risk unless it is called one."""
    is_named = any(map(_RISK_WORD.fullmatch, name_words(column.name) + name_words(column.label)))
    return not is_named and bool(column.unit or any(map(_VOLUME.fullmatch, name_words(column.name))))


def falls_with_risk(score: np.ndarray, outcomes: Outcomes, horizons: Sequence[float | None]) -> bool:
    """Whether a lower score is the worse one, as with a performance status. One answer for all horizons."""
    areas = [auc(label, score, weight) for label, weight in map(outcomes.at, horizons)]
    return bool(np.nansum(np.subtract(areas, 0.5)) < 0)


def calibrated(
    score: np.ndarray, outcomes: Outcomes, patient: np.ndarray, horizon: float | None
) -> np.ndarray:
    """Cross-validated calibration: each patient's risk from a rising curve in the score, fitted to others."""
    from riskcore.models.regression.estimators import LogisticEquation

    risks, x = np.empty(len(score)), score[:, None]
    fold = stratified_folds(outcomes.at(horizon)[0], patient, FOLDS, seed=0)
    for held in (fold == k for k in np.unique(fold)):
        label, weight = outcomes[~held].at(horizon)
        curve = LogisticEquation(rises=[0], errors=False).fit(x[~held], label, weight / weight.mean())
        risks[held] = curve.predict_proba(x[held])[:, 1]
    return risks
