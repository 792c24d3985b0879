"""A model that cannot estimate an unknown input is judged only on the patients who have them all."""

from collections.abc import Collection

import numpy as np

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort
from riskcore.data.spec import Spec
from riskcore.models.risk.model import RiskModel

#: Leaving out this share of the patients can move the figures.
_MANY = 0.05
#: Months taken for years would make the follow-up this many times the last horizon, or more.
_FAR = 5


def require_inputs(model: RiskModel, cohort: Cohort, absent: Collection[str]) -> None:
    """Refuse a file that lacks an input, or spells a level otherwise, which would drop all who have it."""
    if model.estimates_unknowns:
        return
    if lacking := [column.name for column in model.inputs if column.name in absent]:
        raise RiskcoreError(
            f"The file lacks {quoted(lacking)}, without which this equation gives no risk. Match the file's"
            " columns to the equation's inputs, or add what is missing."
        )
    for notice in (each for each in cohort.notices if each.code == "unknown_level"):
        if column := model.columns.get(notice.column or ""):
            found = set(cohort.table[column.name].dropna())
            if lacking := [level for level in column.levels if level not in found]:
                raise RiskcoreError(
                    f'The equation has the level {quoted(lacking)} of "{column.name}", which the file lacks.'
                    f" {notice.message} Spell the levels alike in the equation and in the file."
                )
    for column in (each for each in model.inputs if cohort.table[each.name].isna().all()):
        why = "".join(f" {notice.message}" for notice in cohort.notices if notice.column == column.name)
        raise RiskcoreError(
            f'The file has no usable value of "{column.name}", without which this equation gives no risk.'
            f"{why} Correct the file, or the equation's input."
        )


def complete_cases(model: RiskModel, values: np.ndarray) -> list[Notice]:
    """A warning against the bias of a complete-case analysis. `values` are everybody's coded predictors."""
    without = ~model.gives_risk(values)
    if model.estimates_unknowns or without.mean() < _MANY:
        return []
    gaps = np.isnan(values).sum(axis=0)
    names = [model.metadata.predictors[j] for j in np.argsort(-gaps, kind="stable") if gaps[j]]
    return [Notice.of("complete_cases", number=without.sum(), share=without.mean(), names=names or None)]


def doubtful_time(spec: Spec, time: np.ndarray) -> list[Notice]:
    """For a study with no follow-up of its own to compare the file's with."""
    if spec.follow_up is None or time.mean() < _FAR * (last := spec.follow_up.horizons[-1]):
        return []
    return [
        Notice.of("time_unit.published", spec.time, mean=time.mean(), horizon=last, unit=spec.follow_up.unit)
    ]
