"""A study's risk model on a list of patients."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from riskcore.analysis.evidence.population import identifies_patients, kinds_excluded
from riskcore.analysis.harmonise.later import read_later, unused_notices
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.names import own_id
from riskcore.analysis.harmonise.rows import Batch
from riskcore.analysis.harmonise.sought import for_risks, id_name
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed, quoted
from riskcore.base.notices import CATALOGUE, Notice
from riskcore.base.notices.wording import say
from riskcore.data.cohort import (
    Cohort,
    Column,
    Override,
    ReadOptions,
    Source,
    as_text,
    compute,
    describe,
    holds,
)
from riskcore.data.cohort.columns.convert import convert
from riskcore.data.cohort.columns.labels import name_key
from riskcore.models.risk.cautions import cautions
from riskcore.models.risk.model import roots
from riskcore.models.risk.patient_risk import PatientRisk

#: One patient's notices on one topic.
Notices = tuple[Notice, ...]
#: How a list may call the column that names each row's plan.
PLAN_COLUMNS = ("plan", "planname", "scenario")


@dataclass(frozen=True)
class Predictions:
    #: By row number.
    table: pd.DataFrame
    #: About the file as a whole.
    notices: tuple[Notice, ...]
    file_columns: tuple[str, ...]
    #: Each row's predictors: coded with their gaps, and encoded without.
    values: np.ndarray = field(repr=False)
    filled: np.ndarray = field(repr=False)
    #: The file's column of ids, if it has one, and each row's plan, if it names them.
    id_column: str | None = None
    plans: pd.Series | None = field(default=None, repr=False)


def risk_name(horizon: float | None, figure: str = "risk") -> str:
    return figure if horizon is None else f"{figure}_{horizon:g}"


def in_blocks(work: Callable[..., np.ndarray | None], *rows: np.ndarray) -> np.ndarray | None:
    """Intervals for many rows, a few at a time, since each row has an error for every coefficient."""
    found: list[Any] = [
        work(*(each[at : at + 500] for each in rows)) for at in range(0, max(len(rows[0]), 1), 500)
    ]
    return None if found[0] is None else np.concatenate(found, axis=1)


def read_patients(
    study: StudyData,
    source: Source,
    options: ReadOptions | None = None,
    matching: FileMapping | None = None,
    inputs: Sequence[Column] | None = None,
) -> Batch:
    """The id and the model's inputs, or these `inputs` too, read as the study's own cohort was."""
    inputs = inputs or study.model.inputs
    sought = {column.name: column for column in (*inputs, *for_risks(study))}
    batch = read_later(
        study, source, list(sought.values()), matching or FileMapping(), options, by_label=True
    )
    names = [column.name for column in inputs]
    if set(names) <= set(batch.absent):
        raise RiskcoreError(
            f"The file has none of the model's inputs. It has the columns {listed(batch.file_columns)}, and"
            f" the model takes {listed(names)}. Match the columns, or name them as in the study's cohort."
        )
    if not study.model.estimates_unknowns and (lacking := [name for name in names if name in batch.absent]):
        raise RiskcoreError(
            f"The file lacks {quoted(lacking)}, without which this equation gives no risk. It has"
            f" {quoted(batch.file_columns, 12)}. Match its columns, or add what is missing."
        )
    return _with_unused_columns(study, batch)


def _with_unused_columns(study: StudyData, batch: Batch) -> Batch:
    """A derived predictor is always computed. A file that brings its own is told so."""
    model, offered = study.model, {name_key(name) for name in batch.file_columns}
    for column in model.predictors:
        if not column.sources or not offered & {name_key(column.name), name_key(column.title)}:
            continue
        inputs = [study.label(name) for name in roots(column.name, model.columns)]
        notice = Notice.of("derived_unused", column.name, name=column.label, inputs=inputs)
        lost = np.isnan(model.values(batch.table, [column])[:, 0])
        rows = tuple(
            (*own, notice) if gap else own for own, gap in zip(batch.cell_notices, lost, strict=True)
        )
        batch = replace(batch, notices=(*batch.notices, notice), cell_notices=rows)
    return batch


def predict(
    study: StudyData,
    source: Source,
    options: ReadOptions | None = None,
    interval: bool = False,
    matching: FileMapping | None = None,
) -> Predictions:
    """A patient of whom nothing is known gets no risk. Whatever else weakens a risk is in its `notices`."""
    model, batch = study.model, read_patients(study, source, options, matching)
    values = model.values(batch.table)
    filled, surprise = model.encoder.fill_with_surprise(values)
    figures = {"risk": model.function.risks(filled)}
    if interval:
        figures["low"], figures["high"] = _intervals(study, filled)
    gaps = np.isnan(values)
    id_column, ids = _ids(study, batch, matching or FileMapping())
    named = id_column is not None and ids.name == study.spec.id
    proposed = [each.facts["theirs"] for each in batch.notices if each.code == "column_proposed"]
    by_topic = (
        _messages(batch.cell_notices),
        _messages(cautions(model, batch.table, values, surprise)),
        _unknowns(study, gaps),
        [Notice.of("columns_proposed", names=proposed).message if proposed else ""] * len(values),
        _messages(_fitted_on(study, ids, named, values)),
        _messages(_excluded_in_file(study, batch)),
    )
    notes = [" ".join(filter(None, row)) for row in zip(*by_topic, strict=True)]
    names = [risk_name(horizon, figure) for horizon in study.horizons for figure in figures]
    risks = np.stack(list(figures.values()), axis=2).reshape(len(values), len(names))
    risks[gaps.all(axis=1)] = np.nan
    table = pd.DataFrame(risks, batch.table.index, names).assign(notices=pd.array(notes, dtype="str"))
    table.insert(0, ids.name, ids.array, allow_duplicates=True)
    plan = next((cells.name for cells in batch.unused if name_key(cells.name) in PLAN_COLUMNS), None)
    inputs = [column.label for column in model.inputs if column.name in batch.absent]
    facts: dict[str, Any] = {"names": inputs, "number": len(inputs), "inputs": len(model.inputs)}
    notices = [Notice.of("absent_inputs.list", **facts)] if inputs else []
    notices += [*unused_notices(batch, (id_column, plan)), *batch.notices]
    plans = _texts(batch, plan) if plan else None
    return Predictions(table, tuple(notices), batch.file_columns, values, filled, id_column, plans)


def _ids(study: StudyData, batch: Batch, matching: FileMapping) -> tuple[str | None, pd.Series]:
    """The file's id column and its ids. Where none is matched, its own is taken, or else row numbers."""
    name = id_name(study)
    if name in batch.readings:
        theirs, ids = batch.readings[name].cells.name, as_text(batch.table[name])
        return theirs, ids if name == study.spec.id else ids.rename(theirs)
    if name not in matching.absent and (own := own_id(batch.unused, batch.raw)):
        return own, _texts(batch, own)
    return None, batch.table.index.to_series(name="row")


def _texts(batch: Batch, name: str) -> pd.Series:
    """One of the file's columns as it was typed, for the batch's rows."""
    cells = next(each for each in batch.raw.columns if each.name == name)
    texts = convert(cells, Column(name=name, kind="text", label=name), batch.raw, Override()).by_row(cells)
    every = pd.Series(texts, batch.raw.rows, name=name)
    return (
        every
        if len(every) == len(batch.table) and every.index.equals(batch.table.index)
        else every.loc[batch.table.index]
    )


def _messages(rows: Iterable[Sequence[Notice]]) -> list[str]:
    return [" ".join(notice.message for notice in row) if row else "" for row in rows]


def _intervals(study: StudyData, filled: np.ndarray) -> np.ndarray:
    found = in_blocks(PatientRisk(study.model).intervals, filled)
    if found is None:
        raise RiskcoreError(
            "This risk model cannot say how sure a risk is: it has neither its coefficients' covariance nor"
            " refits on other samples. Ask for the risks without an interval."
        )
    return found


def _unknowns(study: StudyData, gaps: np.ndarray) -> list[str]:
    """Only the sentences. Nearly every row may have gaps of its own, and a notice costs more than a risk."""
    labels, estimates = [column.label for column in study.model.predictors], study.model.estimates_unknowns

    @cache
    def said(pattern: bytes) -> str:
        if not (names := list(compress(labels, pattern))):
            return ""
        known = "inputs_estimated" if len(names) < len(labels) else "nothing_known"
        return say(CATALOGUE[known if estimates else "inputs_needed"].words, names=names)

    return [said(row.tobytes()) for row in gaps]


def _fitted_on(study: StudyData, ids: pd.Series, named: bool, values: np.ndarray) -> list[Notices]:
    """The kept model has partly memorised its own patients. Without ids, they are known by their values."""
    if study.patients is None:
        return [()] * len(ids)
    if named and study.spec.id:
        seen = ids.isin(as_text(study.patients.table[ids.name]).dropna())
    else:
        own = study.model.values(study.patients.table)
        if not identifies_patients(own, study.patients.rows["patient"].to_numpy()):
            return [()] * len(ids)
        seen = pd.util.hash_pandas_object(pd.DataFrame(values), index=False).isin(
            pd.util.hash_pandas_object(pd.DataFrame(own), index=False)
        )
    notice = Notice.of("fitted_on", by_id=named and bool(study.spec.id))
    return [(notice,) if each else () for each in seen]


def _excluded_in_file(study: StudyData, batch: Batch) -> list[Notices]:
    if not kinds_excluded(study):
        return [()] * len(batch.table)
    return exclusion_notices(study, batch.table.drop(columns=list(batch.absent), errors="ignore"))


def exclusion_notices(study: StudyData, table: pd.DataFrame) -> list[Notices]:
    """For each row of a typed table, the study's exclusions that its columns show to hold."""
    columns = {column.name: column for column in study.columns}
    cohort = Cohort(compute(table, study.columns, study.spec.derived), study.columns)
    found: list[Notices] = [()] * len(table)
    for rule in kinds_excluded(study):
        if any(root in table for each in rule.conditions for root in roots(each.column, columns)):
            notice = Notice.of("excluded.patient", rule=describe(rule, study.label))
            for row in np.flatnonzero(holds(rule, cohort).fillna(False).to_numpy(bool)):
                found[row] += (notice,)
    return found
