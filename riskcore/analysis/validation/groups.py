"""Subgroup analysis in another cohort, by any of the model's predictors."""

import numpy as np
import pandas as pd

from riskcore.analysis.evidence.figures import replicates_for
from riskcore.analysis.evidence.subgroups import groups_of, subgroup_table
from riskcore.analysis.study import StudyData
from riskcore.analysis.validation.external import Validation
from riskcore.data.cohort import Column


def table_names(study: StudyData) -> dict[str, str]:
    """By predictor, the name of its table among a validation's. It goes by position, as it names a file."""
    return {column.name: f"groups_{i}" for i, column in enumerate(study.model.predictors)}


def group_table(found: Validation, column: Column) -> pd.DataFrame:
    """At every horizon, so that it can be kept."""
    group = groups_of(found.cohort.table[column.name], column)
    replicates = replicates_for(found.patients, len(found.horizons))
    return pd.concat(
        (
            subgroup_table(found.scored(each), each, group, 0, replicates).assign(horizon=each or np.nan)
            for each in found.horizons
        ),
        ignore_index=True,
    )
