"""The dates in another cohort's file, by which its validation is followed over time."""

import pandas as pd

from riskcore.analysis.evidence.drift import drift_tables, is_date
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.harmonise.outcomes import FileMapping, wanted_columns
from riskcore.analysis.study import StudyData
from riskcore.analysis.validation.external import Validation
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.data.cohort import Override, ReadOptions, Source
from riskcore.data.cohort.columns.inference import read_column
from riskcore.data.cohort.columns.labels import name_key
from riskcore.data.cohort.files.opening import open_table

#: By the file's name for it, a column's values for the judged patients. None where 03/04 may be either way.
Dates = dict[str, pd.Series | None]


def file_dates(
    study: StudyData, found: Validation, source: Source, matching: FileMapping, options: ReadOptions | None
) -> Dates:
    """Every column of dates or years in the table that was validated on."""
    options = options or ReadOptions()
    sought = {name_key(matching.columns.get(each.name, each.name)) for each in wanted_columns(study)}
    raw = open_table(source, options, sought)
    dates: Dates = {}
    for cells in raw.columns:
        read = read_column(cells, raw, options.columns.get(cells.name) or Override())
        values = pd.Series(read.values, raw.rows, name=cells.name).loc[found.cohort.table.index]
        if read.column.question == "date_order":
            dates[cells.name] = None
        elif is_date(read.column, values):
            dates[cells.name] = values
    return dates


def over_time(study: StudyData, found: Validation, dates: Dates, name: str) -> Tables:
    """The tables of `evidence.drift`, to add to the validation's."""
    if name not in dates:
        remedy = f"Choose from {quoted(dates)}." if dates else "It has none, so add one."
        raise RiskcoreError(f'"{name}" is not a column of dates or years in this file. {remedy}')
    if (values := dates[name]) is None:
        raise RiskcoreError(
            f'The dates in "{name}" could have the day or the month first. Give its date order, or write them'
            " as 2024-03-31."
        )
    risks = {horizon: found.scored(horizon) for horizon in found.horizons}
    return drift_tables(risks, values, found.cohort.table, study.model.predictors)
