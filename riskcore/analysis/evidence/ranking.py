"""The paper's table: every candidate's rates in both halves, with ranks."""

import numpy as np
import pandas as pd

from riskcore.analysis.study import StudyData
from riskcore.stats.metrics import choose

FIGURES = {"tpr": "TPR", "tnr": "TNR", "auc": "AUC"}
HERO, FINALIST, NEAREST, FAILED = "Hero", "Finalist", "Nearest", "Failed"


def with_standing(table: pd.DataFrame, lower: float, upper: float) -> pd.DataFrame:
    """One half of the candidates, each with its `standing` at these lines, which for most is empty."""
    standing = np.where(table["auc"].isna(), FAILED, "").astype(object)
    if table["auc"].notna().any():
        choice = choose(table["tpr"], table["tnr"], table["auc"], lower, upper)
        standing[choice.finalists] = FINALIST
        standing[choice.winner] = NEAREST if choice.hero is None else HERO
    return table.assign(standing=standing)


def ranking(study: StudyData) -> pd.DataFrame:
    """The candidates, best first: `failure`, and `<half>_tpr`, `_tnr`, `_auc` and `_rank` (of the AUC)."""
    table = study.candidates.set_index("name")
    wide = table[table["half"] == "cv"][["failure"]]
    for half in study.halves:
        own = table[table["half"] == half][list(FIGURES)]
        wide = wide.join(
            own.assign(rank=own["auc"].rank(method="min", ascending=False)).add_prefix(f"{half}_")
        )
    return wide.sort_values(f"{study.spec.chooses_on}_rank", kind="stable")
