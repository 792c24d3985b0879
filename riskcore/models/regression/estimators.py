"""The equation as scikit-learn estimators."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from riskcore.models.regression.design import Design, make_design
from riskcore.models.regression.imputation import Imputations, drawn_at_random, impute, timed_outcome
from riskcore.models.regression.inference import Pooled
from riskcore.models.regression.known import KnownDesign, KnownSum, averaged_over_trust, known_design
from riskcore.models.regression.likelihoods import Binomial, Likelihood, Partial
from riskcore.models.regression.solver import Solution, averaged_by_evidence, maximum_likelihood
from riskcore.models.risk.coarse import PLAIN_STEPS, coarse_equation, event_times, round_times
from riskcore.models.risk.ends import ends
from riskcore.models.risk.equation import Cause, Equation
from riskcore.models.risk.terms import Scale, Terms
from riskcore.stats.learners.base import checked_weights
from riskcore.stats.metrics import calibration_line, censoring_weights, logit
from riskcore.stats.metrics.censoring import COMPETING, EVENT

#: Besides the horizons, a shrunken equation's baseline has at most so many even steps, few enough to print.
STEPS = 20
#: Fewer leave the variance among them, and so the pooled test, undefined.
FEWEST_IMPUTATIONS = 5


@dataclass(frozen=True)
class Regression:
    """One fitted regression with its rows, which the checks of a fit need."""

    design: Design
    likelihood: Likelihood
    solution: Solution
    #: Where gaps were imputed. The design's rows are then the last imputation's.
    pooled: Pooled | None = None

    @cached_property
    def linear(self) -> np.ndarray:
        return self.design.z @ self.solution.coefficients


class _Equation(BaseEstimator):
    def __init__(
        self,
        *,
        categories: Sequence[Sequence[int]] = (),
        rises: Sequence[int] = (),
        falls: Sequence[int] = (),
        plain: bool = False,
        splines: Sequence[int] = (),
        products: Sequence[tuple[int, int]] = (),
        known: Sequence[KnownSum] = (),
        errors: bool = True,
        imputations: int = 0,
        random_state: int = 0,
    ) -> None:
        self.categories = categories
        self.rises = rises
        self.falls = falls
        self.plain = plain
        self.splines = splines
        self.products = products
        self.known = known
        self.errors = errors
        self.imputations = imputations
        self.random_state = random_state

    def _validated(self, X: ArrayLike, y: Any, **checks: Any) -> tuple[np.ndarray, np.ndarray]:
        if self.imputations and (self.imputations < FEWEST_IMPUTATIONS or not self.plain):
            raise ValueError(f"Only the plain regression imputes, and at least {FEWEST_IMPUTATIONS} times.")
        finite = "allow-nan" if self.imputations else True
        return validate_data(self, X, y, dtype=np.float64, ensure_all_finite=finite, **checks)

    def _design(self, x: np.ndarray, weight: np.ndarray, people: np.ndarray | None) -> Design:
        grouped = {column for columns in self.categories for column in columns}
        numbers = [[column] for column in range(x.shape[1]) if column not in grouped]
        self.predictors_ = sorted([*map(list, self.categories), *numbers])
        position = {column: j for j, columns in enumerate(self.predictors_) for column in columns}
        directions = np.zeros(len(self.predictors_))
        directions[[position[column] for column in self.rises]] = 1
        directions[[position[column] for column in self.falls]] = -1
        products = [(position[first], position[second]) for first, second in self.products]
        if any(len(self.predictors_[j]) > 1 or j in np.ravel(products) for j in np.flatnonzero(directions)):
            raise ValueError("Only a number or a pair of levels, in no product, can be given a direction.")
        categorical = np.array([columns[0] in grouped for columns in self.predictors_])
        if self.known:
            return known_design(self.known, x, weight, self.predictors_, categorical, directions, people)
        splines = [position[column] for column in self.splines]
        if (gaps := np.isnan(x)).any():  # knots are fixed once, by the values that are known
            drawn = drawn_at_random(x, self.predictors_, np.random.default_rng(self.random_state))
            x = np.where(gaps, np.clip(drawn, *ends(x, people)), x)
        return make_design(
            x, weight, self.predictors_, categorical, directions, self.plain, splines, products, people
        )

    def _imputed(self, x: np.ndarray, design: Design, *outcome: np.ndarray) -> Imputations | None:
        """None where there is no gap. The `outcome` is columns, of which the first is the event."""
        if not np.isnan(x).any():
            return None
        random = np.random.default_rng(self.random_state)
        return impute(x, self.predictors_, design.terms, np.column_stack(outcome), self.imputations, random)

    def _regress(
        self,
        design: Design,
        likelihood: Likelihood,
        imputed: Imputations | None = None,
        groups: np.ndarray | None = None,
    ) -> Regression:
        if isinstance(design, KnownDesign):
            return Regression(design, likelihood, averaged_over_trust(likelihood, design, self.errors))
        if imputed is None:
            solve = maximum_likelihood if self.plain else averaged_by_evidence
            return Regression(design, likelihood, solve(likelihood, design, self.errors))
        solutions = []
        for x in imputed:
            fit = self._regress(design.at(x), likelihood)
            solutions.append(Solution(fit.solution.coefficients, self._root(fit, groups)))
        pooled = Pooled.of(solutions)
        solution = pooled.solution if self.errors else replace(fit.solution, coefficients=pooled.coefficients)
        return Regression(fit.design, likelihood, solution, pooled)

    def _root(self, fit: Regression, groups: np.ndarray | None) -> np.ndarray:
        """A square root of the coefficients' covariance: Huber's sandwich, where there are `groups`."""
        root = fit.solution.root.copy()
        if groups is None or not root.size or fit.pooled:
            return root
        scores = pd.DataFrame(fit.likelihood.residuals(fit.design.z, fit.linear)).groupby(groups).sum()
        return root @ root.T @ np.transpose(np.linalg.qr(scores.to_numpy(), mode="r"))

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


def _drawn_toward(fit: Regression, target: np.ndarray | None, weight: np.ndarray) -> np.ndarray:
    """The coefficients, shrunk uniformly by the slope of the `target` linear predictor on their own."""
    if target is None:
        return fit.solution.coefficients
    (spread, shared), _ = np.cov(fit.linear, target, aweights=weight)
    return fit.solution.coefficients * (np.clip(shared / spread, 0, 1) if spread > 0 else 1)


class LogisticEquation(ClassifierMixin, _Equation):
    """Logistic regression on restricted cubic splines, shrunk by as much as the Laplace evidence asks.

    Numbers are cut at their 1st and 99th percentiles and freed of skew, without a look at the outcome.

    Parameters
    ----------
    categories : lists of columns
        Each list is one category: an indicator a level with the reference first, or one indicator for a
        pair of levels. Every other column is a number.
    rises, falls : columns
        The risk never falls, or never rises, along these.
    plain : bool
        The textbook regression: straight lines on the columns' own scales, and no shrinkage.
    splines, products : columns, and pairs of columns
        For the plain regression. Any column of a category stands for all of it.
    known : sums of terms
        The linear predictors of known models, from which the shrunken equation starts.
    errors : bool
        Whether to work out the coefficients' covariance, which a fit that is only scored does not need.
    imputations, random_state : int
        For the plain regression: impute the gaps so many times, and pool the fits. With none, no cell may be
        missing. Rows to predict never may.

    Attributes
    ----------
    equation_ : Equation
        The fitted equation as plain data.

    Examples
    --------
    >>> dose = np.repeat([20.0, 60.0], 10)[:, None]
    >>> toxicity = [1, *[0] * 9, *[1] * 5, *[0] * 5]
    >>> LogisticEquation(plain=True).fit(dose, toxicity).predict_proba([[20], [40], [60]])[:, 1].round(2)
    array([0.1 , 0.25, 0.5 ])
    """

    def fit(
        self,
        X: ArrayLike,
        y: Any,
        sample_weight: ArrayLike | None = None,
        groups: np.ndarray | None = None,
        target: np.ndarray | None = None,
        people: np.ndarray | None = None,
    ) -> Self:
        """A weight counts as that many rows.

        `groups` names the independent units, and asks for sandwich errors. `target` is the linear predictor
        of a larger model from which these columns were selected, and undoes the selection's overfitting.
        With `people`, a number that one person's rows share, the equation describes no fewer than five.
        """
        x, y = self._validated(X, y)
        check_classification_targets(y)
        self.classes_, label = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported. Give an outcome with two values.")
        weight = checked_weights(sample_weight, len(label))
        used = np.flatnonzero(weight)
        x, label, weight = x[used], label[used], weight[used]
        if label.min() == label.max():
            raise ValueError("The training rows hold only one class. Give rows with and without the event.")
        design = self._design(x, weight, None if people is None else people[used])
        groups = None if groups is None else groups[used]
        imputed = self._imputed(x, design, label, weight)
        fit = self._regress(design, Binomial(label, weight), imputed, groups)
        coefficients = _drawn_toward(fit, None if target is None else target[used], weight).copy()
        if imputed is None:
            linear = fit.design.z @ coefficients
            coefficients[0] += brentq(lambda shift: weight @ (label - expit(linear + shift)), -100, 100)
        back, root = fit.design.back, self._root(fit, groups)
        nothing = np.empty(0)
        cause = Cause(back @ coefficients, back @ root, nothing, np.zeros((1, back.shape[0])), np.zeros(1))
        self.regressions_ = (fit,)
        self.equation_ = Equation(fit.design.terms, (cause,), nothing, nothing, self.plain, np.zeros((1, 2)))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        x = self._checked(X)
        risk = self.equation_.risks(x)
        return np.hstack([1 - risk, risk])

    def predict(self, X: ArrayLike) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class CoxEquation(_Equation):
    """Cause-specific Cox regression, with the terms, the shrinkage and the parameters of `LogisticEquation`.

    One model is for the event, and one for all competing events. It assumes proportional hazards, and
    censoring that is independent given the predictors. A direction binds the competing hazard the other way,
    or more competing events could turn the event's risk round.

    Parameters
    ----------
    horizons : times
        `predict` gives the cumulative incidence of the event by each.
    entry : column
        When each patient entered, on the scale of time (delayed entry). She is at risk only after it, and her
        risks run from it.
    entry_term : bool
        Whether the entry is a predictor too. If not, it must be the last column.

    Examples
    --------
    >>> exits = np.column_stack([[1, 2, 3, 4, 5, 6], [1, 1, 0, 1, 1, 0]])
    >>> size = np.array([[9], [4], [7], [6], [2], [3]])
    >>> large, small = CoxEquation(horizons=[2, 5]).fit(size, exits).predict([[8], [3]])
    >>> (large > small).tolist()
    [True, True]
    """

    def __init__(
        self,
        *,
        horizons: Sequence[float] = (1.0,),
        entry: int | None = None,
        entry_term: bool = True,
        categories: Sequence[Sequence[int]] = (),
        rises: Sequence[int] = (),
        falls: Sequence[int] = (),
        plain: bool = False,
        splines: Sequence[int] = (),
        products: Sequence[tuple[int, int]] = (),
        known: Sequence[KnownSum] = (),
        errors: bool = True,
        imputations: int = 0,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            categories=categories,
            rises=rises,
            falls=falls,
            plain=plain,
            splines=splines,
            products=products,
            known=known,
            errors=errors,
            imputations=imputations,
            random_state=random_state,
        )
        self.horizons = horizons
        self.entry = entry
        self.entry_term = entry_term

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: np.ndarray | None = None,
        target: np.ndarray | None = None,
        people: np.ndarray | None = None,
    ) -> Self:
        """`y` has two columns: the time, and 0 for censored, 1 for the event or 2 for a competing event."""
        x, exits = self._validated(X, y, multi_output=True, y_numeric=True)
        if exits.shape != (len(x), 2):
            raise ValueError("Give y as two columns: the time, and the status 0, 1 or 2.")
        weight = checked_weights(sample_weight, len(x))
        used = np.flatnonzero(weight)
        if self.entry is not None:  # who leaves as she enters is never at risk
            used = used[(exits[used, 0] > x[used, self.entry]) | (x[used, self.entry] == 0)]
        used = used[np.argsort(exits[used, 0], kind="stable")]
        x, (time, status), weight = x[used], exits[used].T, weight[used]
        if EVENT not in status:
            raise ValueError("The training rows hold no event.")
        horizons, entry = np.array(self.horizons, float), None if self.entry is None else x[:, self.entry]
        people, first = None if people is None else people[used], 0.0
        if entry is not None:
            first = np.floor(entry.min() if people is None else ends(entry[:, None], people)[0].item())
        # The plain regression steps at every event, as other software does, until its `people` are hidden.
        steps = time[status > 0] if self.plain else np.linspace(first, horizons.max(), STEPS + 1).round(6)
        times = np.union1d([0, first, *horizons], steps[steps < horizons.max()])
        design, fits, causes = self._design(x if self.entry_term else x[:, :-1], weight, people), [], []
        groups = None if groups is None else groups[used]
        imputed = self._imputed(x, design, timed_outcome(time, status, entry), weight)
        for code in (each for each in (EVENT, COMPETING) if each in status):
            own = design if code == EVENT else design.reversed()
            likelihood = Partial(time, status == code, weight, entry)
            fits.append(fit := self._regress(own, likelihood, imputed, groups))
            wanted = target[used] if code == EVENT and target is not None else None
            coefficients = _drawn_toward(fit, wanted, weight)
            root = self._root(fit, groups)
            root[0] = 0  # the intercept is not estimated
            samples = map(design.terms, imputed or [x])
            baseline = _mean_baseline(likelihood, samples, design.back @ coefficients, times, horizons)
            cause = Cause(design.back @ coefficients, design.back @ root, *baseline)
            if self.known and root.size:  # a term that few patients have must not show in the mean of all
                cause = replace(cause, centre=cause.centre @ cause.root @ np.linalg.pinv(cause.root))
            if entry is not None:
                cause = replace(cause, variance=_variance(likelihood, fit.design.z @ coefficients, times))
            causes.append(cause)
        self.regressions_, terms, x = tuple(fits), design.terms, next(iter(imputed or [x]))
        if not self.entry_term:
            terms = Terms(factors=terms.factors, scales=terms.scales | {x.shape[1] - 1: Scale()})
        self.equation_ = Equation(
            terms, tuple(causes), times, horizons, self.plain, np.zeros((len(horizons), 2)), entry=self.entry
        )
        if people is not None:
            events = [event_times(time, status == code, people) for code in (EVENT, COMPETING)[: len(causes)]]
            offered = round_times(first, horizons.max(), PLAIN_STEPS) if self.plain else times
            self.equation_ = coarse_equation(
                self.equation_, events, offered, first, x if self.errors else None
            )
        if self.errors and not self.plain:
            for misfit, horizon, risk in zip(
                self.equation_.misfit, horizons, self.equation_.risks(x).T, strict=True
            ):
                label, ipcw = censoring_weights(time, status, horizon, weight, entry)
                misfit[:] = _misfit(label, risk, ipcw)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        x = self._checked(X)
        return self.equation_.risks(x)


def _misfit(label: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The calibration line's departure from (0, 1), less what chance explains (James-Stein shrinkage)."""
    line = np.array(calibration_line(label, risk, weight))
    if not np.isfinite(line).all():
        return np.zeros(2)
    departure, z = line - [0, 1], np.column_stack([np.ones(len(risk)), logit(risk)])
    likelihood = Binomial(label, weight)
    shift = likelihood.information(z, z @ line) @ departure
    scores = likelihood.residuals(z, z @ line)
    wald = shift @ np.linalg.pinv(scores.T @ scores) @ shift
    return departure * (1 - 2 / max(wald, 2))


def _variance(likelihood: Partial, linear: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The variance of the cumulative baseline hazard at each time, were the coefficients known."""
    steps = likelihood.steps(np.ones((len(linear), 1)), linear)[0]
    return np.append(0, (steps**2).cumsum())[
        np.searchsorted(likelihood.times[likelihood.slot], times, "right")
    ]


def _mean_baseline(
    likelihood: Partial,
    samples: Iterable[np.ndarray],
    coefficients: np.ndarray,
    times: np.ndarray,
    horizons: np.ndarray,
) -> list[np.ndarray]:
    """Over the `samples` of the rows' terms, of which there is one unless gaps were imputed."""
    found = [_baseline(likelihood, terms, terms @ coefficients, times, horizons) for terms in samples]
    return [np.mean(each, axis=0) for each in zip(*found, strict=True)]


def _baseline(
    likelihood: Partial, terms: np.ndarray, linear: np.ndarray, times: np.ndarray, horizons: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Cause` that belong to a Cox model."""
    steps, means = likelihood.steps(terms, linear)
    when = likelihood.times[likelihood.slot]
    baseline = np.append(0, steps.cumsum())[np.searchsorted(when, times, "right")]
    by_horizon = steps * (when <= horizons[:, None])
    shares = by_horizon / np.maximum(by_horizon.sum(axis=1, keepdims=True), 1e-300)
    return baseline, shares @ means, np.linalg.norm(shares, axis=1)
