"""The paper's table: every candidate's rates in both halves, with ranks."""

import pandas as pd

from riskcore.studies import words
from riskcore.studies.study import Study

FIGURES = {"tpr": "TPR", "tnr": "TNR", "auc": "AUC"}


def ranking(study: Study) -> pd.DataFrame:
    """By name, best first: `model`, `failure`, and `<half>_tpr`, `_tnr`, `_auc` and `_rank` (of the AUC)."""
    table = study.candidates.set_index("name")
    wide = table[table["half"] == "cv"][["failure"]]
    wide.insert(0, "model", wide.index.map(words.candidate))
    for half in study.halves:
        own = table[table["half"] == half][list(FIGURES)]
        wide = wide.join(
            own.assign(rank=own["auc"].rank(method="min", ascending=False)).add_prefix(f"{half}_")
        )
    return wide.sort_values(f"{study.spec.chooses_on}_rank", kind="stable")
