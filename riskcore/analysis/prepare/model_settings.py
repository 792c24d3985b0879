"""Whether the settings of the risk model fit the predictors."""

from collections.abc import Sequence

import numpy as np

from riskcore.analysis.prepare.equation import encoder_for
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, Column
from riskcore.data.cohort.columns.levels import is_yes_no
from riskcore.data.spec import Spec
from riskcore.models.risk.model import roots


def check_model_settings(
    spec: Spec, cohort: Cohort, predictors: Sequence[Column], values: np.ndarray
) -> list[Notice]:
    by_name, directed = {column.name: column for column in predictors}, (*spec.rises, *spec.falls)
    asked = {"a direction": directed, "a spline": spec.splines, "a product": sum(spec.products, ())}
    for what, names in asked.items():
        for name in (each for each in names if each not in by_name):
            raise RiskcoreError(f'"{name}" is no predictor, so it cannot have {what}. Add it, or drop that.')
    for name in (each for each in spec.splines if by_name[each].levels):
        raise RiskcoreError(f'"{name}" is a category, and only a number can have a spline.')
    for name in directed:
        if by_name[name].levels and not is_yes_no(by_name[name].levels):
            raise RiskcoreError(f'"{name}" is a category. Only a number, or a yes/no, can have a direction.')
    notices = [
        Notice.of("interaction_directed", first=first, second=second)
        for first, second in spec.interactions
        if {first, second}.intersection(directed)
    ]
    if not directed:
        return notices
    encoder = encoder_for(spec, predictors, values, np.ones(len(values)))
    free = [predictors[j].name for j in np.unique(encoder.owner[encoder.followers])]
    columns = {column.name: column for column in cohort.columns}
    free += [name for name in by_name if name not in directed and set(roots(name, columns)) & set(directed)]
    if free:
        notices.append(Notice.of("direction_incomplete", free[0], names=list(dict.fromkeys(free))))
    return notices
