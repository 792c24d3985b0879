"""What the grid's classifiers share: two classes, weights, gaps and a mask of category columns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from riskcore.stats.learners.table import TrainingTable


def checked_table(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> np.ndarray:
    return validate_data(estimator, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=reset)


def checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weight = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weight.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weight.shape}; give one weight for each of {n_rows} rows."
        )
    if (weight < 0).any() or not weight.any():
        raise ValueError("Sample weights must not be negative, nor all be zero.")
    return weight


def checked_mask(mask: ArrayLike | None, n_columns: int, *, default: bool = False) -> np.ndarray:
    flags = np.full(n_columns, default) if mask is None else np.array(mask)
    if flags.dtype != bool or flags.shape != (n_columns,):
        raise ValueError(f"A column mask needs one True or False for each of the {n_columns} columns.")
    return flags


def typical_values(values: np.ndarray, categorical: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Each column's weighted mean or commonest category among its known cells; 0 for an empty column."""
    known = ~np.isnan(values)
    total = weight @ known
    typical = weight @ np.where(known, values, 0.0) / np.where(total > 0, total, 1.0)
    # Rounding must not move the mean of a constant column off its one value.
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    typical = np.where(total > 0, np.clip(typical, low, high), 0.0)
    for column in np.flatnonzero(categorical & (total > 0)):
        rows = known[:, column]
        levels, codes = np.unique(values[rows, column], return_inverse=True)
        typical[column] = levels[np.bincount(codes, weight[rows]).argmax()]
    return typical


@dataclass(eq=False, repr=False)
class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """Checks the input, so that a learner writes only `_fit` and `_score`.

    A weight counts as that many rows, and rows of weight 0 are left out. Gaps take the training mean or
    commonest category, unless the learner sets `_takes_gaps`. The event is the second of `classes_`.
    """

    categorical: ArrayLike | None = None
    _takes_gaps = False

    def _fit(self, table: TrainingTable, weight: np.ndarray) -> None:
        raise NotImplementedError

    def _score(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        values, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        classes, label = np.unique(y, return_inverse=True)
        if len(classes) > 2:
            raise ValueError("Only binary classification is supported. Give an outcome with two values.")
        weight = checked_weights(sample_weight, len(label))
        used = weight > 0
        values, label, weight = values[used], label[used], weight[used]
        if label.min() == label.max():
            raise ValueError("The training rows hold only one class. Give rows with and without the event.")
        categorical = checked_mask(self.categorical, values.shape[1])
        if not self._takes_gaps:
            self.typical_ = typical_values(values, categorical, weight)
        self.fit_table(TrainingTable.of(self._filled(values), categorical, label), weight)
        self.classes_ = classes
        return self

    def fit_table(self, table: TrainingTable, weight: np.ndarray) -> Self:
        """`fit` without its checks: both classes, positive weights, and no gaps here or in rows to score."""
        self.classes_, self.categorical_ = np.arange(2), table.categorical
        self.n_features_in_ = len(table.categorical)
        self._fit(table, weight)
        return self

    def score_table(self, values: np.ndarray) -> np.ndarray:
        """The event's column of `predict_proba`, without its checks."""
        return self._score(np.require(values, np.float64, ["C", "W"]))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        score = self._score(self._checked(X))
        return np.column_stack([1 - score, score])

    def predict(self, X: ArrayLike) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._filled(checked_table(self, X, reset=False))

    def _filled(self, values: np.ndarray) -> np.ndarray:
        """A fresh row-major copy: compiled code is specialised to that one kind of array."""
        filled = np.array(values, order="C")
        if not self._takes_gaps and (gaps := np.isnan(filled)).any():
            np.copyto(filled, self.typical_, where=gaps)
        return filled

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags
