"""What a model that travels without its patients could still give away."""

import numpy as np

from riskcore.analysis.study import StudyData
from riskcore.base.notices import Notice

#: A column in which fewer patients than this stand out gives their other values away.
FEWEST_ALIKE = 3


def standing_out(study: StudyData) -> tuple[Notice, ...]:
    """Warn of patients who stand out. Only whoever passes the model on is told, as it points at them.

    A column's covariances with the others are sums over the patients who stand out in it.
    """
    model, encoder = study.model, study.model.encoder
    if not model.estimates_unknowns or study.origin.built_on_synthetic:
        return ()
    varying = np.flatnonzero(encoder.high > encoder.low)
    share = (encoder.mean - encoder.low)[varying] / (encoder.high - encoder.low)[varying]
    rare = varying[np.minimum(share, 1 - share) * study.summary.patients < FEWEST_ALIKE - 0.5]
    labels = dict.fromkeys(f"“{model.predictors[owner].label}”" for owner in encoder.owner[rare])
    return (Notice.of("stands_out", names=[*labels]),) if labels else ()
