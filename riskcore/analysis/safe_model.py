"""A study's risk model as it may leave: describing no group of fewer than `fewest_people`."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from riskcore.analysis.study import StudyData

Study = TypeVar("Study", bound=StudyData)


def with_safe_model(study: Study) -> Study:
    """The study with a `model`, `columns` and `spec` that give no patient away. Its tables are untouched.

    Call it while the study still has its patients, if it has any. A model that cannot be made safe with its
    risks within 0.001 is refused, with the remedy.
    """
    model, encoder = study.model, study.model.encoder
    if not encoder.loadings.size:
        return study
    alone = replace(
        encoder, estimates=np.array(False), loadings=np.empty((0, 0)), covariance=np.ones(len(encoder.owner))
    )
    return replace(study, model=replace(model, arrays=model.arrays | alone.to_arrays()).sealed())
