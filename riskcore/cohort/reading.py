"""Read a cohort."""

from dataclasses import replace

import pandas as pd

from riskcore.cohort.deciding import read_column
from riskcore.cohort.kinds import is_patient_id
from riskcore.cohort.labels import distinct_labels
from riskcore.cohort.opening import open_table
from riskcore.cohort.options import Override, ReadOptions
from riskcore.cohort.schema import SYNTHETIC_ID, Cohort
from riskcore.cohort.source import Source
from riskcore.cohort.suspects import find_suspects
from riskcore.errors import RiskcoreError
from riskcore.formats import count, quoted
from riskcore.notices import Notice


def read_cohort(source: Source, options: ReadOptions | None = None) -> Cohort:
    """A file, an upload or a data frame as a typed cohort, with a notice for everything that was decided."""
    options = options or ReadOptions()
    raw = open_table(source, options)
    columns, values, notices, proposals = [], {}, raw.notices, []
    for cells in raw.columns:
        column, values[cells.name], said = read_column(
            cells, raw, options.columns.get(cells.name) or Override()
        )
        columns.append(column)
        notices += said
        for notice, proposal in find_suspects(column, values[cells.name]) if column.kind == "numeric" else ():
            notices.append(notice)
            proposals.append(proposal)
    if len(columns) == 1:
        message = "Only one column was found. If there are more, choose the separator or the header row."
        notices.append(Notice(code="one_column", severity="warning", message=message))
    if unused := [name for name in options.columns if name not in values]:
        message = f"A reading was set for {quoted(unused)}, but the table has no such column."
        notices.append(Notice(code="override_unused", severity="warning", message=message))
    cohort = Cohort(
        table=pd.DataFrame(values, index=pd.Index(raw.rows, dtype="int64")),
        columns=distinct_labels(columns),
        notices=tuple(notices),
        name=raw.name,
        synthetic=any(
            pd.Series(values[column.name]).str.startswith(SYNTHETIC_ID).all()
            for column in columns
            if column.kind == "identifier"
        ),
        sheet=raw.sheet,
        sheets=raw.sheets,
        header_row=raw.header_row,
        header_rows=raw.header_rows,
        proposals=tuple(proposals),
    )
    if options.merge_rows_by is not None:
        table, notice = merge_rows(cohort.table, cohort.column(options.merge_rows_by).name)
        return replace(cohort, table=table, notices=(*cohort.notices, notice))
    return replace(cohort, notices=(*cohort.notices, *_repeated_patients(cohort)))


def merge_rows(table: pd.DataFrame, id_name: str) -> tuple[pd.DataFrame, Notice]:
    """One row a patient, with each column's first known value, under the number of the first row."""
    if table[id_name].isna().any():
        raise RiskcoreError(f'Rows cannot be merged by "{id_name}", which has gaps. Give every row its id.')
    groups = table.groupby(table[id_name].to_numpy(), sort=False)
    merged = groups.first().set_axis(table.index[~table[id_name].duplicated()])
    varying = table.columns[(groups.nunique() > 1).any()]
    message = f"{count(len(table), 'row')} were merged into {count(len(merged), 'patient')}."
    if len(varying):
        message += f" Where a patient's rows differ, the first value was kept: in {quoted(varying)}."
    return merged, Notice(
        code="rows_merged", severity="warning" if len(varying) else "info", column=id_name, message=message
    )


def _repeated_patients(cohort: Cohort) -> list[Notice]:
    """The patient's id is taken to be the most varied that could be, as a trial's own id is constant."""
    ids = [
        column.name for column in cohort.columns if column.kind == "identifier" and is_patient_id(column.name)
    ]
    if not ids:
        return []
    name = max(ids, key=lambda name: cohort.table[name].nunique())
    known = cohort.table[name].dropna()
    patients, repeated = known.nunique(), known[known.duplicated()].unique()
    if patients < 2 or not len(repeated):
        return []
    message = (
        f'The {count(len(known), "row")} hold {count(patients, "patient")}: "{name}" repeats '
        f"{quoted(repeated)}. Correct the ids, or merge each patient's rows into one."
    )
    return [Notice(code="repeated_ids", severity="warning", column=name, message=message, quotes_cells=True)]
