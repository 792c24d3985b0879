"""The dates in another cohort's file, by which its validation is followed over time."""

import pandas as pd

from riskcore.analysis.evidence.drift import drift_tables, is_date
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.validation.external import Validation
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted


def dates_in(found: Validation) -> dict[str, pd.Series | None]:
    """Each of the file's columns of dates or years, with every judged patient's earliest.

    None stands for a column in which 03/04 may be either way round.
    """
    file, dates = found.file, dict[str, pd.Series | None]()
    for column in file.as_given.columns:
        values = file.as_given.table[column.name]
        if column.question == "date_order":
            dates[column.name] = None
        elif is_date(column, values):
            values = values if column.kind == "date" else pd.to_numeric(values)
            dates[column.name] = file.by_patient(values).min().loc[found.cohort.table.index]
    return dates


def over_time(found: Validation, name: str) -> Tables:
    """The tables of `evidence.drift` by the file's column of this name, to add to the validation's."""
    if name not in (dates := dates_in(found)):
        remedy = f"Choose from {quoted(dates)}." if dates else "It has none, so add one."
        raise RiskcoreError(f'"{name}" is not a column of dates or years in this file. {remedy}')
    if (values := dates[name]) is None:
        raise RiskcoreError(
            f'The dates in "{name}" could have the day or the month first. Give its date order, or write them'
            " as 2024-03-31."
        )
    risks = {horizon: found.scored(horizon) for horizon in found.horizons}
    return drift_tables(risks, values, found.cohort.table, found.file.study.model.predictors)
