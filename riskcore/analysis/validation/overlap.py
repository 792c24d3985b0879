"""Which patients of another cohort were also in the study's own.

Ids alone will not do, since unrelated cohorts both count from 1, and values alone will not do where a few
categories describe many patients. So each kind of match is believed only far beyond what chance gives.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

#: Rows under one id are alike where this share of the values known in both is equal, or nearly.
ALIKE = 0.8
CHANCE = 1e-3


def shared_patients(
    own: np.ndarray, other: np.ndarray, own_ids: pd.Series | None, other_ids: pd.Series | None
) -> np.ndarray:
    """For each row of the `other` coded predictors, whether that patient seems to be among the `own`."""
    given = ~np.isnan(other).all(axis=0)
    own, other = own[:, given], other[:, given]
    shared = _by_values(own, other)
    if own_ids is not None and other_ids is not None:
        shared |= _by_ids(own, other, own_ids, other_ids)
    return shared


def _beyond_chance(matches: int, trials: int, rate: float) -> bool:
    return matches > 0 and bool(bdtrc(matches - 1, trials, min(rate, 1.0)) < CHANCE)


def _lowest_chance(own: np.ndarray) -> float:
    """That two patients are equal throughout, were the predictors independent."""
    shares = (pd.Series(values).value_counts(normalize=True, dropna=False) for values in own.T)
    return float(np.prod([each @ each for each in shares]))


def _by_values(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Equal in every predictor. Chance is how often the study's own patients have such a twin."""
    mine, theirs = (
        pd.util.hash_pandas_object(pd.DataFrame(np.where(np.isnan(x), np.inf, x.round(6) + 0.0)), index=False)
        for x in (own, other)
    )
    equal = theirs.isin(mine).to_numpy() & (np.isnan(other).mean(axis=1) <= 0.5)
    rate = max(mine.duplicated(keep=False).mean(), -np.expm1(-len(own) * _lowest_chance(own)))
    # Another population can be somewhat richer in common patterns, so chance is given a margin.
    return equal & _beyond_chance(int(equal.sum()), len(other), 3 * rate)


def _by_ids(own: np.ndarray, other: np.ndarray, own_ids: pd.Series, other_ids: pd.Series) -> np.ndarray:
    """The same id and nearly the same values. Chance is how often other pairs of rows are as alike."""
    pairs = pd.merge(*(_numbered(ids) for ids in (own_ids, other_ids)), on="id")
    mine, theirs = pairs["row_x"].to_numpy(), pairs["row_y"].to_numpy()
    alike = _alike(own[mine], other[theirs])
    random = np.random.default_rng(0)
    by_chance = _alike(
        own[random.integers(len(own), size=5000)], other[random.integers(len(other), size=5000)]
    )
    shared = np.zeros(len(other), dtype=bool)
    if _beyond_chance(int(alike.sum()), len(pairs), 1.5 * (by_chance.sum() + 1) / len(by_chance)):
        shared[theirs[alike]] = True
    return shared


def _numbered(ids: pd.Series) -> pd.DataFrame:
    """Spreadsheets drop leading zeros. An id keeps few rows, lest a constant one pair all with all."""
    table = pd.DataFrame({"id": ids.str.strip().str.casefold().str.lstrip("0").array, "row": range(len(ids))})
    return table.dropna().groupby("id").head(10)


def _alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    known = (~np.isnan(first) & ~np.isnan(second)).sum(axis=1)
    return (known > 0) & (np.isclose(first, second, rtol=0.005).sum(axis=1) >= ALIKE * known)
