"""Small synthetic designs for the tests of the grid."""

import numpy as np

from riskcore.analysis.candidates.folds import DesignMatrix


def synthetic_design(n=360, seed=0, folds=3, validation=True):
    """About a fifth have the event, which depends on `dose` and `stage` alone. There are gaps."""
    random = np.random.default_rng(seed)
    dose, stage = random.normal(50, 10, n), random.integers(3, size=n)
    label = ((dose - 50) / 5 + (stage == 1) + random.logistic(size=n) > 2.6).astype(int)
    values = np.column_stack([dose, stage, random.normal(size=n), random.integers(2, size=n), np.ones(n)])
    values[random.random(values.shape) < 0.05] = np.nan
    place = np.argsort(np.argsort(label, kind="stable"))
    fold = np.where(place % 2, -1, place // 2 % folds) if validation else place % folds
    names = ("dose", "stage", "noise", "coin", "constant")
    return DesignMatrix(values, np.array([False, True, False, True, False]), names, label, fold)
