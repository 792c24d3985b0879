"""Penalised logistic regression under glmnet's objective (Friedman, Hastie and Tibshirani 2010)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.special import expit, logit
from sklearn.linear_model import enet_path

#: From so many columns, if there are fewer rows, their Gram matrix costs more than it saves.
_WIDE = 400
#: The curvature is most of the cost, and is worked out anew once the log-odds have moved this far (RMS).
_DRIFT = 0.1


class _Curvature:
    """The weighted, centred rows of the least-squares problem that stands in for the log loss near `odds`."""

    def __init__(self, z: np.ndarray, share: np.ndarray, odds: np.ndarray) -> None:
        self.odds, self.each = odds, np.maximum(expit(odds) * expit(-odds), 1e-5)
        self.weight = share * self.each
        self.centre = self.weight @ z / self.weight.sum()
        self.rows = (z - self.centre) * np.sqrt(self.weight)[:, None]

    @cached_property
    def gram(self) -> np.ndarray:
        return self.rows.T @ self.rows


def elastic_net(
    x: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    alpha: float,
    penalties: Sequence[float],
    signs: np.ndarray | None = None,
) -> np.ndarray:
    """One row of (intercept, coefficients) for each lambda in `penalties`, on the predictors' own scale.

    Minimises the weighted mean log loss + lambda ((1 - alpha) / 2 |b|_2^2 + alpha |b|_1), with the
    predictors standardised by the weights. Each fit starts from the one before, so give the largest lambda
    first. A constant predictor gets 0, and labels of one class give a constant model. A coefficient whose
    entry in `signs` is 1 or -1 has that sign, or is 0.
    """
    used = weight > 0
    x, label, share = x[used], label[used], weight[used] / weight.sum()
    mean = share @ x
    scale = np.sqrt(share @ (x - mean) ** 2)
    varies = scale > 1e-9
    z = (x - mean)[:, varies] / scale[varies]
    signs = np.zeros(z.shape[1]) if signs is None else signs[varies]
    axes = None
    if alpha == 0 and (free := signs == 0).sum() > len(z):
        # A ridge is the same in every direction, so free slopes lie among the few that the rows span.
        axes, spanned = np.linalg.qr(z[:, free].T)
        z, signs = np.hstack([spanned.T, z[:, ~free]]), np.pad(signs[~free], (len(spanned), 0))
    rate = float(share @ label)
    intercept, slopes = float(logit(np.clip(rate, 1e-4, 1 - 1e-4))), np.zeros(z.shape[1])
    path, near = np.zeros((len(penalties), x.shape[1] + 1)), None
    for row, penalty in zip(path, penalties, strict=True):
        if varies.any() and label.min() != label.max():
            intercept, slopes, near = _newton(z, label, share, alpha, penalty, signs, intercept, slopes, near)
        own = slopes
        if axes is not None:
            own = np.empty(len(free))
            own[free], own[~free] = axes @ slopes[: axes.shape[1]], slopes[axes.shape[1] :]
        row[1:][varies] = own / scale[varies]
        row[0] = intercept - row[1:] @ mean
    return path


def _newton(
    z: np.ndarray,
    label: np.ndarray,
    share: np.ndarray,
    alpha: float,
    penalty: float,
    signs: np.ndarray,
    intercept: float,
    slopes: np.ndarray,
    near: _Curvature | None,
) -> tuple[float, np.ndarray, _Curvature | None]:
    def objective(intercept: float, slopes: np.ndarray) -> float:
        odds = intercept + z @ slopes
        size = (1 - alpha) / 2 * slopes @ slopes + alpha * np.abs(slopes).sum()
        return float(share @ (np.logaddexp(0, odds) - label * odds) + penalty * size)

    value = objective(intercept, slopes)
    for _ in range(50):
        odds = intercept + z @ slopes
        if near is None or np.mean((odds - near.odds) ** 2) > _DRIFT**2:
            near = _Curvature(z, share, odds)
        target = odds + (label - expit(odds)) / near.each
        new_intercept, new_slopes = _least_squares(near, target, alpha, penalty, signs, slopes)
        for _ in range(20):
            new_value = objective(new_intercept, new_slopes)
            if new_value <= value + 1e-12:
                break
            new_intercept, new_slopes = (intercept + new_intercept) / 2, (slopes + new_slopes) / 2
        gain = value - new_value
        intercept, slopes, value = new_intercept, new_slopes, new_value
        if gain < 1e-8:
            break
    return intercept, slopes, near


def _least_squares(
    near: _Curvature,
    target: np.ndarray,
    alpha: float,
    penalty: float,
    signs: np.ndarray,
    start: np.ndarray,
) -> tuple[float, np.ndarray]:
    rows, centre, level = near.rows, near.centre, near.weight @ target / near.weight.sum()
    response = (target - level) * np.sqrt(near.weight)
    if alpha > 0 and rows.shape[1] > max(len(rows), _WIDE):
        slopes = _descent_on_rows(rows, response, alpha, penalty, signs, start)
        return float(level - centre @ slopes), slopes
    gram, moment = near.gram, rows.T @ response
    if signs.any():
        # A free slope is one positive part less another. The lasso is then linear in the parts.
        turn = np.hstack([np.eye(len(signs))[:, signs >= 0], -np.eye(len(signs))[:, signs <= 0]])
        lower = np.linalg.cholesky(
            turn.T @ gram @ turn + (penalty * (1 - alpha) + 1e-9) * np.eye(turn.shape[1])
        )
        slopes = (
            turn
            @ nnls(
                lower.T,
                solve_triangular(lower, moment @ turn - penalty * alpha, lower=True),
                maxiter=50 * len(lower),
            )[0]
        )
    elif alpha == 0:
        slopes = np.linalg.solve(gram + penalty * np.eye(len(gram)), moment)
    else:
        slopes = enet_path(
            rows,
            response,
            l1_ratio=alpha,
            alphas=np.array([penalty / len(rows)]),
            precompute=gram,
            Xy=moment,
            coef_init=start.copy(),
            check_input=False,
            tol=1e-7,
            max_iter=200_000,
        )[1][:, 0]
    return float(level - centre @ slopes), slopes


def _descent_on_rows(
    rows: np.ndarray, response: np.ndarray, alpha: float, penalty: float, signs: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Coordinate descent on each slope's positive and negative part, as far as its sign allows them."""
    columns = np.concatenate([np.flatnonzero(signs >= 0), np.flatnonzero(signs <= 0)])
    side = np.where(np.arange(len(columns)) < (signs >= 0).sum(), 1.0, -1.0)
    parts = enet_path(
        np.asfortranarray(rows[:, columns] * side),
        response,
        l1_ratio=alpha,
        alphas=np.array([penalty / len(rows)]),
        precompute=False,
        coef_init=np.maximum(start[columns] * side, 0),
        positive=True,
        tol=1e-6,
        max_iter=200_000,
    )[1][:, 0]
    return np.bincount(columns, parts * side)
