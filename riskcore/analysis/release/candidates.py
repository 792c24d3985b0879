"""The candidates' confusion matrices, and the rates that would give their cells back."""

import numpy as np
import pandas as pd

from riskcore.analysis.release.cells import is_small

_RATES = {"tpr": ("tp", "fn"), "tnr": ("tn", "fp")}
#: Keeps the candidate that was picked ahead of those whose rates have become the same as its own.
_AHEAD = 1e-6


def confusion(table: pd.DataFrame, least: int, picked: str | None) -> pd.DataFrame:
    """A small cell is withheld with its pair. Their rate is that of the middle of the small counts."""
    table = table.copy()
    for rate, pair in _RATES.items():
        right, wrong = (is_small(table[cell], least) for cell in pair)
        middle = np.minimum(least / 2 / table[list(pair)].sum(axis=1), 0.5)
        coded = middle.where(right, 1 - middle) + _AHEAD * (table["name"] == picked)
        table[rate] = table[rate].mask(right | wrong, coded)
        table.loc[right | wrong, list(pair)] = np.nan
    return table


def ties(table: pd.DataFrame, contest: pd.DataFrame, picked: str | None) -> pd.DataFrame:
    """Less each difference in a rate that is withheld. `contest` has the released candidates on that half."""
    table, counts = table.copy(), contest.set_index("name")
    for rate, (cell, _) in _RATES.items():
        gone = counts[cell].isna()
        hidden = gone.reindex(table["name"]).to_numpy(bool) | gone.get(picked, False)
        table.loc[hidden, [rate, f"{rate}_low", f"{rate}_high"]] = np.nan
    return table
