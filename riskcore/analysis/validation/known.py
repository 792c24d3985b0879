"""A model that cannot estimate an unknown input is judged only on the patients who have them all."""

import numpy as np

from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.spec import Spec
from riskcore.models.risk.model import RiskModel

#: Leaving out this share of the patients can move the figures.
_MANY = 0.05
#: Months taken for years would make the follow-up this many times the last horizon, or more.
_FAR = 5


def require_inputs(file: HarmonisedFile) -> list[str]:
    """Return the inputs that the file lacks, where the model can do without them.

    Otherwise it is refused, as it is for another spelling of a level, which would drop all who have it.
    """
    model = file.study.model
    absent = [column.name for column in file.require(model.inputs)]
    for column in () if model.estimates_unknowns else model.inputs:
        values, reading = file.table[column.name], file.readings.get(column.name)
        why = "".join(f" {notice.message}" for notice in file.notices if notice.column == column.name)
        lacking = [level for level in column.levels if not values.eq(level).any()]
        if lacking and reading and reading.has_strange_levels:
            raise RiskcoreError(
                f'The equation has the level {quoted(lacking)} of "{column.name}", which the file lacks.'
                f"{why} Spell the levels alike in the equation and in the file."
            )
        if values.isna().all():
            raise RiskcoreError(
                f'The file has no usable value of "{column.name}", without which this equation gives no risk.'
                f"{why} Correct the file, or the equation's input."
            )
    return absent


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
