"""Naive Bayes on supervised bins."""

import numpy as np
from scipy.special import expit

from riskcore.learners.base import BinaryClassifier
from riskcore.learners.discretise import binned_counts
from riskcore.learners.table import TrainingTable


class NaiveBayes(BinaryClassifier):
    """Naive Bayes with Laplace counts, on categories and on numbers cut into Fayyad-Irani MDL bins.

    A gap, a level that no training row had, and a number that was not worth a cut give no evidence.
    """

    _takes_gaps = True

    def _fit(self, table: TrainingTable, weight: np.ndarray) -> None:
        table, weight = table.merged(weight)
        others, events = np.bincount(table.label, weight) + 1
        self.prior_ = np.log(events / others)
        #: By column, its levels or cut points and the log likelihood ratio of each bin.
        self.evidence_: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for column, (edges, counts) in binned_counts(table, weight).items():
            likelihood = (counts + 1) / (counts + 1).sum(axis=1, keepdims=True)
            self.evidence_[column] = edges, np.log(likelihood[1] / likelihood[0])

    def _score(self, values: np.ndarray) -> np.ndarray:
        log_odds = np.full(len(values), self.prior_)
        for column, (edges, ratios) in self.evidence_.items():
            cells = values[:, column]
            bins = np.minimum(np.searchsorted(edges, cells), len(ratios) - 1)
            known = edges[bins] == cells if self.categorical_[column] else ~np.isnan(cells)
            log_odds += np.where(known, ratios[bins], 0.0)
        return expit(log_odds)
