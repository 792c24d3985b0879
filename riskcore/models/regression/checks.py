"""What can be wrong with a fitted regression: collinearity, separation, non-proportional hazards."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from riskcore.models.regression.estimators import Regression
from riskcore.models.regression.likelihoods import Partial

#: A column of which the others leave less than this share of the variance has no estimate of its own.
ALIASED = 1e-6
#: The usual limit for the variance inflation factor.
INFLATED = 10
#: An estimate that runs off to infinity leaves this little information, on the standardised scale.
NO_INFORMATION = 1e-3
#: Hazards are clearly not proportional below this p-value, shared out among the predictors (Bonferroni).
NOT_PROPORTIONAL = 0.01


class Collinear(NamedTuple):
    """Predictors by position, or -1 for a product."""

    predictor: int
    #: Those that go furthest to decide it, the most first.
    others: list[int]
    #: The share of its variance that the others leave: 1 over the variance inflation factor.
    tolerance: float


def collinearity(fit: Regression) -> Collinear | None:
    """The column that the other predictors decide most nearly, where they decide over 90% of it.

    A product always goes with its own factors, so it counts only where it is decided exactly.
    """
    z, owner = fit.design.z[:, 1:], fit.design.owner[1:]
    spread = z.std(axis=0)
    if (constant := spread < 1e-9).any():
        return Collinear(int(owner[constant.argmax()]), [], 0.0)
    correlation = np.atleast_2d(np.corrcoef(z, rowvar=False))
    for used, limit in ((np.ones(len(owner), bool), ALIASED), (owner >= 0, 1 / INFLATED)):
        own, whose = correlation[np.ix_(used, used)], owner[used]
        precision = np.linalg.inv(own + 1e-10 * np.eye(len(own)))
        # The levels of one category go together, which is no fault.
        within = np.diag(np.linalg.inv(own * (whose[:, None] == whose) + 1e-10 * np.eye(len(own))))
        tolerance = (1 if limit == ALIASED else within) / np.diag(precision)
        worst = int(np.flatnonzero(tolerance <= 1.01 * tolerance.min())[-1])
        if tolerance[worst] < limit:
            pull = np.abs(precision[worst]) * (whose != whose[worst])
            others = [int(whose[k]) for k in np.argsort(-pull) if pull[k] > 0.2 * pull.max()]
            return Collinear(int(whose[worst]), list(dict.fromkeys(others)), float(tolerance[worst]))
    return None


def separation(fit: Regression) -> list[int]:
    """The predictors that part the outcomes, so that no finite estimate exists (Albert and Anderson 1984)."""
    information = fit.likelihood.information(fit.design.z, fit.linear)
    sizes, axes = np.linalg.eigh(information)
    flat = axes[:, sizes < NO_INFORMATION]
    if not flat.size:
        return []
    coefficients = fit.solution.coefficients
    # Where every patient is parted, no direction keeps any information, and the largest estimate is to blame.
    runaway = np.abs(flat @ (flat.T @ coefficients))[1:]
    blamed = [k for k in np.argsort(-runaway) if runaway[k] > 0.3 * runaway.max()]
    return list(dict.fromkeys(fit.design.owner[1:][blamed].tolist()))


def not_proportional(p_values: ArrayLike) -> np.ndarray:
    """Which predictors' effects clearly change with time, by the p-values of all that were tested."""
    return np.asarray(p_values) < NOT_PROPORTIONAL / max(np.size(p_values), 1)


def proportional_hazards(fit: Regression) -> dict[int, tuple[float, bool]]:
    """By predictor: the p-value for an effect that changes with time, and whether that effect fades.

    It is the score test of Grambsch and Therneau (1994) against the rank of time, for each predictor's own
    part of the linear predictor, taking the information to be the same at every event.
    """
    likelihood, design = fit.likelihood, fit.design
    assert isinstance(likelihood, Partial)
    predictors = np.unique(design.owner[design.owner >= 0])
    parts = design.z @ (fit.solution.coefficients[:, None] * (design.owner[:, None] == predictors))
    parts = np.column_stack([design.z[:, 0], parts])
    residuals = likelihood.schoenfeld(parts, fit.linear)[:, 1:]
    rank = (np.bincount(likelihood.slot) / 2 + likelihood.first)[likelihood.slot]
    rank -= np.average(rank, weights=likelihood.mean_weight)
    information = np.diag(likelihood.information(parts, fit.linear))[1:] / likelihood.mean_weight.sum()
    variance = information * ((rank * likelihood.weight[likelihood.events]) ** 2).sum()
    return {
        int(j): (float(chdtrc(1, score**2 / spread)), bool(score < 0))
        for j, score, spread in zip(predictors, rank @ residuals, variance, strict=True)
        if spread > 1e-12
    }
