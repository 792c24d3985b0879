"""A model that cannot estimate an unknown input is judged only on the patients who have them all."""

from collections.abc import Collection

from riskcore.cohort import Cohort
from riskcore.errors import RiskcoreError
from riskcore.formats import quoted
from riskcore.risk.model import RiskModel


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
