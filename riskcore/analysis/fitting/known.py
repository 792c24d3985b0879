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
    equation, found = fitted.equation_, zip(KNOWN, spec.start_from, strict=False)
    known = {name: _as_it_is(start, fold, equation) for name, start in found}
    return known | {ALONE: equation.risks(encoder.fill(fold.values[fold.test]))}


def _as_it_is(start: StartingPoint, fold: Fold, alone: Equation) -> np.ndarray:
    """Where it has no risk of its own, it gets the baseline and the average risk of the equation `alone`."""
    terms, (weights,) = with_sums(_NO_TERMS, [known_sum(start, fold.predictors, fold.encoder)])
    train, test = (fold.encoder.fill(fold.values[rows]) for rows in (fold.train, fold.test))
    linear, sampling = terms(test) @ weights, fold.outcomes.sampling
    own = [own_risks(start.risks, fold.spec, horizon, linear) for horizon in fold.spec.horizons]
    if all(each is not None for each in own):
        return np.array(own).T
    score = terms(train) @ weights[:, 0]

    def risks(x: np.ndarray, event: np.ndarray) -> np.ndarray:
        return alone._risks(np.outer(event - score.mean(), np.eye(len(alone.causes))[0]), alone.entries(x))

    wanted, reach = (sampling @ alone.risks(train)).sum(), np.ptp(score) + 30
    shift = brentq(lambda by: (sampling @ risks(train, score + by)).sum() - wanted, -reach, reach, xtol=1e-4)
    shifted = risks(test, linear[:, 0] + shift).T
    return np.array([other if each is None else each for each, other in zip(own, shifted, strict=True)]).T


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
