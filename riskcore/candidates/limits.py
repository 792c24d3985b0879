"""The grid's classifiers: how each is made, how many rows it can take, and roughly how long it needs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskcore.candidates.folds import MAX_DMI_CELLS, MAX_DMI_ROWS, MAX_ROWS, Design, rare_kept, row_limit
from riskcore.candidates.resampling import MAX_SMOTE_ROWS
from riskcore.learners.base import BinaryClassifier
from riskcore.learners.bayes import NaiveBayes
from riskcore.learners.c45 import C45
from riskcore.learners.encoding import MAX_INPUTS, MAX_LEVELS, n_inputs
from riskcore.learners.forest import Forest
from riskcore.learners.linear import LinearSVM, Logistic
from riskcore.learners.lmt import LogisticModelTree
from riskcore.learners.neighbours import Neighbours
from riskcore.learners.network import BATCH, STEPS, Network
from riskcore.notices import Notice

#: Each family's estimator, and its name in a notice. The five `knn` are one family, with one search.
FAMILIES: dict[str, tuple[type[BinaryClassifier], str]] = {
    "nb": (NaiveBayes, "naive Bayes"),
    "lr": (Logistic, "logistic regression"),
    "ann": (Network, "the neural network"),
    "svm": (LinearSVM, "the support vector machine"),
    "knn": (Neighbours, "nearest neighbours"),
    "c45": (C45, "the C4.5 tree"),
    "lmt": (LogisticModelTree, "the logistic model tree"),
    "rf": (Forest, "the random forest"),
}
#: The families that see a category as one input a level.
ENCODED = ("lr", "ann", "svm", "lmt")


def family_of(learner: str) -> str:
    return "knn" if learner.startswith("knn") else learner


def k_of(learner: str) -> int:
    return int(learner.removeprefix("knn"))


def make(learner: str, categorical: np.ndarray, seed: int) -> BinaryClassifier:
    model = FAMILIES[family_of(learner)][0](categorical)
    if isinstance(model, Neighbours):
        return model.set_params(k=k_of(learner))
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model


@dataclass(frozen=True)
class Size:
    """What the time and the row limits of a grid depend on."""

    patients: int
    predictors: int
    #: Encoded inputs, before any are left out, and the categories with more levels than get one.
    inputs: int
    crowded: tuple[str, ...]
    training: int
    #: The training rows, and those of the rarer class, that a part can take.
    rows: int
    rare: int
    fits: int
    #: The training rows that gaps are filled from.
    fillers: int

    @classmethod
    def of(cls, design: Design) -> Self:
        levels = {}
        for column in np.flatnonzero(design.categorical):
            distinct = np.unique(design.values[:, column])
            levels[column] = int((~np.isnan(distinct)).sum())
        inputs = int((~design.categorical).sum()) + sum(map(n_inputs, levels.values()))
        crowded = tuple(design.names[column] for column, count in levels.items() if count > MAX_LEVELS)
        label = design.label[design.fold >= 0]
        rows, events = min(len(label), row_limit(design)), int(label.sum())
        rare = rare_kept(min(events, len(label) - events), len(label), rows)
        fits = len(np.unique(design.fold))
        limit = (
            row_limit(design, MAX_DMI_ROWS, MAX_DMI_CELLS) if np.isnan(design.values).any() else len(label)
        )
        return cls(
            len(design.label),
            len(design.names),
            inputs,
            crowded,
            len(label),
            rows,
            rare,
            fits,
            min(limit, len(label)),
        )

    @property
    def width(self) -> int:
        return min(max(self.inputs, 1), MAX_INPUTS)

    def treated_rows(self, treatment: str) -> int:
        balanced = 2 * (self.rows - self.rare)
        return {"rus": 2 * self.rare, "ros": balanced, "smote": balanced}.get(treatment, self.rows)

    def limit(self, family: str) -> int:
        """The most rows, after resampling, that a family is fitted to."""
        if family == "lmt":
            return int(np.clip(600_000 // max(self.width, self.predictors), 2000, 5000))
        if family == "knn":
            return max(10**11 // (self.patients * self.predictors), 2000)
        return 4_000_000 // self.width if family in ENCODED else 2 * MAX_ROWS

    def seconds(self, family: str, treatment: str) -> float:
        """A candidate's rough CPU time, from fits to cohorts of 500 to 40,000 patients."""
        n, p, d = min(self.treated_rows(treatment), self.limit(family)), self.predictors, self.width
        depth, batch = np.log2(n + 2), np.clip(n // 12, *BATCH)
        fit = {
            "nb": 4e-5 * p + 2e-8 * n * p,
            "lr": 15 * n * (3e-8 + 2e-9 * d + 2e-11 * d * d),
            "svm": 3e-3 + 25 * n * (5e-8 + 3e-9 * d + 2e-11 * d * d),
            "ann": np.clip(100 * n / batch, *STEPS)
            * (4e-5 + 1.5e-9 * d * d + batch * d * (2e-9 + 2e-11 * d)),
            "knn": n * self.patients / self.fits * (1e-9 + 1e-10 * p),
            "c45": 5e-9 * n * p * depth,
            "lmt": 0.01 + n * depth * (4e-6 + 3e-8 * p + 4e-8 * d),
            "rf": 5e-3 + 3.5e-7 * n * depth * (p.bit_length() + 2) + 1e-5 * self.patients / self.fits,
        }[family]
        return float(self.fits * (2e-3 + 2e-8 * self.rows * p + fit) + 3e-8 * self.patients * p)


def _names(families: list[str]) -> list[str]:
    return [FAMILIES[family][1] for family in families]


def limit_notices(size: Size, fitted: set[tuple[str, str]]) -> list[Notice]:
    """What was left out to keep the fitted (family, treatment) pairs within time and memory."""
    notices = []
    sampled: dict[int, list[str]] = {}
    if size.rows < size.training:
        notices.append(Notice.of("grid_sampled", rows=size.rows, training=size.training))
    if size.fillers < size.training:
        notices.append(Notice.of("imputation_sampled", rows=size.fillers))
    if size.rare > MAX_SMOTE_ROWS and any(treatment == "smote" for _, treatment in fitted):
        notices.append(Notice.of("smote_sampled", rows=MAX_SMOTE_ROWS))
    for family in FAMILIES:
        if any(name == family and size.treated_rows(how) > size.limit(family) for name, how in fitted):
            sampled.setdefault(size.limit(family), []).append(family)
    for limit, families in sampled.items():
        notices.append(Notice.of("learner_sampled", learners=_names(families), rows=limit))
    encoded = [family for family in ENCODED if any(name == family for name, _ in fitted)]
    for column in size.crowded if encoded else ():
        notices.append(Notice.of("levels_pooled", column, learners=_names(encoded), limit=MAX_LEVELS))
    if encoded and size.inputs > MAX_INPUTS:
        notices.append(
            Notice.of("inputs_screened", inputs=size.inputs, learners=_names(encoded), limit=MAX_INPUTS)
        )
    return notices
