"""What must be known of a file before a model is judged on it: its inputs, and what is in doubt."""

import numpy as np

from riskcore.analysis.harmonise.column import UNREAD
from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.analysis.harmonise.mapping import Doubt
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.models.risk.model import RiskModel

#: Leaving out this share of the patients can move the figures.
_MANY = 0.05
#: Values that cannot be read are strays in under this share of the rows.
_STRAYS = 0.1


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


def open_doubts(file: HarmonisedFile) -> list[Notice]:
    """The file's open doubts that bear on its figures.

    Those of an id or a centre do not, nor do a few stray values that count as unknown, as any gap would.
    """
    spec = file.study.spec
    idle = {spec.id, spec.centre} - {*file.study.model.columns, *(spec.visits.sources if spec.visits else ())}

    def matters(doubt: Doubt) -> bool:
        if doubt.notice.code in UNREAD and not doubt.notice.is_unmatched:
            return doubt.asks_meanings or file.readings[doubt.column].unread_rows >= _STRAYS * len(
                file.patient
            )
        return doubt.column not in idle and doubt.notice.code != "unnamed_level"

    return [doubt.notice for doubt in file.doubts if doubt.is_open and matters(doubt)]
