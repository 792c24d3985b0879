"""Typed columns as text, as a download and as a summary."""

import re
from typing import Any

import numpy as np
import pandas as pd

from riskcore.data.cohort.columns.cells import cell_text
from riskcore.data.cohort.columns.dates import NO_DATE
from riskcore.data.cohort.schema import Cohort, Column, Kind

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def gaps(kind: Kind, rows: int) -> Any:
    """A column of this kind with no known value."""
    if kind in ("numeric", "date"):
        return np.full(rows, np.nan if kind == "numeric" else NO_DATE)
    return pd.array([None] * rows, dtype="str")


def as_text(series: pd.Series) -> pd.Series:
    """Any typed column as `str` labels: 1.0 is "1", a date is 2020-04-23, and a gap stays a gap."""
    if isinstance(series.dtype, pd.StringDtype):
        return series.astype("str")
    index, values = pd.factorize(series)
    labels = pd.array([cell_text(value) for value in values], dtype="str")
    return pd.Series(labels.take(index, allow_fill=True), index=series.index, name=series.name)


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV without the index, marked as UTF-8 for Excel. Text that would run as a formula gets a leading '."""
    safe = table.copy(deep=False)
    for position, (_, values) in enumerate(table.items()):
        if values.dtype.kind not in "biufmM":
            safe.isetitem(position, values.astype(object).map(_as_literal).to_numpy())
    header = [_as_literal(str(name)) for name in table.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def inspect(cohort: Cohort) -> dict[str, Any]:
    """How a file was read, ready for JSON."""
    return {
        "rows": len(cohort.table),
        "columns": [_summary(column, cohort.table[column.name]) for column in cohort.columns],
        "notices": [notice.as_json() for notice in cohort.notices],
        "sheet": cohort.sheet,
        "sheets": list(cohort.sheets),
        "header_row": cohort.header_row,
    }


def _as_literal(value: object) -> object:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value


def _summary(column: Column, values: pd.Series) -> dict[str, Any]:
    summary: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": int(values.isna().sum())}
    if column.kind in ("numeric", "date"):
        plain = float if column.kind == "numeric" else cell_text
        ends = {"min": values.min(), "max": values.max()}
        summary |= {key: None if pd.isna(end) else plain(end) for key, end in ends.items()}
    if column.kind == "categorical":
        summary["levels"] = list(column.levels)
    return summary | {"label": column.label, "unit": column.unit}
