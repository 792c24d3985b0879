"""Beside an equation that starts from known ones: each of those as it is, and the cohort alone."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from riskcore.analysis.evidence.figures import ALONE, KNOWN
from riskcore.analysis.fitting.folds import Fold
from riskcore.analysis.prepare.equation import fit_equation
from riskcore.analysis.prepare.known import common_only, known_sum
from riskcore.analysis.study import Table, as_arrays
from riskcore.base.tasks import Result
from riskcore.data.cohort.columns.units import DAYS
from riskcore.data.spec import Spec
from riskcore.data.starting_point import KnownRisks, StartingPoint
from riskcore.models.regression.known import KnownDesign, with_sums
from riskcore.models.risk.equation import Cause, Equation
from riskcore.models.risk.lkb import LOGIT_PER_PROBIT
from riskcore.models.risk.terms import Terms
from riskcore.stats.metrics import logit

if TYPE_CHECKING:
    from riskcore.models.regression.estimators import Regression

_NO_TERMS = Terms(factors=(), scales={})


def beside_known(fold: Fold, fit: "Regression") -> Result:
    """The test rows' risks from each source by itself. The fit on everyone gives what was borrowed."""
    spec, encoder = fold.spec, fold.encoder
    if not fold.test.size:
        return as_arrays({Table.BORROWED: _borrowed(spec, fit, fold.outcomes.sampling)})
    own = common_only(spec, fold.predictors, fold.values[fold.train], fold.patient)
    alone = spec.model_copy(update={"start_from": ()})
    fitted = fit_equation(alone, fold.predictors, encoder, own, fold.outcomes, fold.patient)
    found = {ALONE: fitted.equation_.risks(encoder.fill(fold.values[fold.test]))}
    return found | {name: _as_it_is(start, fold) for name, start in zip(KNOWN, spec.start_from, strict=False)}


def _as_it_is(start: StartingPoint, fold: Fold) -> np.ndarray:
    """Where it has no risk for a horizon, its linear predictor is shifted to the training rows' risk."""
    terms, (weights,) = with_sums(_NO_TERMS, [known_sum(start, fold.predictors, fold.encoder)])
    train, test = (terms(fold.encoder.fill(fold.values[rows])) @ weights for rows in (fold.train, fold.test))
    risks = []
    for horizon in fold.spec.horizons:
        if (own := own_risks(start.risks, fold.spec, horizon, test)) is None:
            label, weight = fold.outcomes.at(horizon)
            centre = train[:, 0].mean()
            own = expit(test[:, 0] - centre + _shift(train[:, 0] - centre, label, weight))
        risks.append(own)
    return np.column_stack(risks)


def _shift(odds: np.ndarray, label: np.ndarray, weight: np.ndarray) -> float:
    rate, reach = np.clip(np.average(label, weights=weight), 1e-6, 1 - 1e-6), np.abs(odds).max() + 20
    return float(brentq(lambda shift: weight @ (expit(odds + shift) - rate), -reach, reach))


def own_risks(
    known: KnownRisks | None, spec: Spec, horizon: float | None, linear: np.ndarray
) -> np.ndarray | None:
    """The known model's risks, unless it has none for this kind of outcome or for this horizon."""
    if known is None or spec.late_entry or (known.link == "cox") != (horizon is not None):
        return None
    time = horizon * DAYS[spec.follow_up.unit] / DAYS[known.unit] if horizon and spec.follow_up else 0.0
    if known.link != "cox":
        risk = expit(linear[:, 0]) if known.link == "logit" else ndtr(linear[:, 0] / LOGIT_PER_PROBIT)
    elif time <= known.times[-1] * 1.001:
        none = np.empty(0)
        causes = tuple(Cause(none, none, np.array(each), none, none) for each in known.baselines)
        at = np.array([time])
        risk = Equation(_NO_TERMS, causes, np.array(known.times), at, True, none).incidence(linear, at)[
            0, :, 0
        ]
    else:
        return None
    lines = [line for at, *line in known.lines if np.isclose(at, time, rtol=0.001)]
    if known.lines and not lines:
        return None
    return expit(lines[0][0] + lines[0][1] * logit(risk)) if lines else risk


def _borrowed(spec: Spec, fit: "Regression", sampling: np.ndarray) -> pd.DataFrame:
    """For each starting point: the `weight` of its linear predictor, and its `share` of the variance.

    `shifted` says that at some horizon its figures are with this cohort's average risk.
    """
    design = fit.design
    assert isinstance(design, KnownDesign)
    slopes = fit.solution.coefficients[-len(design.source) :]
    centred = (fit.linear - np.average(fit.linear, weights=sampling)) * sampling
    shares = np.bincount(design.source, centred @ design.scores * slopes) / max(centred @ fit.linear, 1e-12)
    shifted = [
        any(
            own_risks(each.risks, spec, horizon, np.zeros((1, len(each.terms[0].coefficients)))) is None
            for horizon in spec.horizons
        )
        for each in spec.start_from
    ]
    shares = shares.clip(0) / max(shares.clip(0).sum(), 1)
    return pd.DataFrame({"weight": slopes[design.is_apt], "share": shares, "shifted": shifted})
