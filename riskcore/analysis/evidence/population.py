"""A cohort in a few figures for each column, and how two cohorts differ in them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from riskcore.analysis.evidence.curves import FEWEST_SHOWN
from riskcore.analysis.study import POPULATION_COLUMNS, StudyData
from riskcore.data.cohort import Column
from riskcore.data.cohort.derived.rules import Rule
from riskcore.stats.metrics.arrays import ratio

#: A standardised mean difference (SMD) of this size is worth a reader's notice.
NOTABLE = 0.25
#: Where more than this share of the patients have a twin in all their values, equal values show nothing.
MOST_TWINS = 0.1


def kinds_excluded(study: StudyData) -> list[Rule]:
    """The exclusions that describe a kind of patient: not a named one, nor a faulty record of follow-up."""
    spec = study.spec
    apart = {spec.id, spec.outcome, spec.time}
    apart |= {column.name for column in study.columns if column.kind == "identifier"}
    return [rule for rule in spec.exclusions if not any(each.column in apart for each in rule.conditions)]


def identifies_patients(values: np.ndarray, patient: np.ndarray) -> bool:
    """Whether a patient can be known by these coded predictors, as she cannot by a few coarse ones."""
    one_each = pd.DataFrame(values[np.unique(patient, return_index=True)[1]])
    return bool(pd.util.hash_pandas_object(one_each, index=False).duplicated(keep=False).mean() <= MOST_TWINS)


def compared_columns(study: StudyData) -> list[Column]:
    """The predictors, and the follow-up time, whose unit another file may not share."""
    time = study.spec.time
    return [*study.model.predictors, *(c for c in study.columns if c.name == time and c.kind == "numeric")]


def describe_population(table: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """The `mean` and `sd` of each number and of each `level`'s indicator, and the share `missing`."""
    rows = []
    for column in columns:
        known = table[column.name].dropna()
        missing = 1 - len(known) / len(table)
        levels = column.levels[1:] if len(column.levels) == 2 else column.levels
        lines = {level: known == level for level in levels} or {"": known}
        for level, values in lines.items():
            figures = (values.mean(), values.std(ddof=0)) if len(known) >= FEWEST_SHOWN else (np.nan, np.nan)
            rows.append((column.name, level, *map(float, figures), missing))
    return pd.DataFrame(rows, columns=POPULATION_COLUMNS)


def differences(own: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Two descriptions side by side, the largest standardised `difference` (other less own) first."""
    table = own.merge(other, on=["column", "level"], suffixes=("", "_new"))
    pooled = np.sqrt((table["sd"] ** 2 + table["sd_new"] ** 2) / 2)
    table["difference"] = ratio(table["mean_new"] - table["mean"], pooled)
    return table.sort_values("difference", key=np.abs, ascending=False, kind="stable", ignore_index=True)
