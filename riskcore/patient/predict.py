"""A study's risk model on a list of patients."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from riskcore.cohort import (
    Batch,
    Cohort,
    Column,
    ReadOptions,
    Source,
    as_text,
    compute,
    describe,
    holds,
    read_like,
)
from riskcore.cohort.columns.kinds import is_patient_id
from riskcore.cohort.columns.labels import name_key
from riskcore.cohort.new_visits import as_patients, with_sheets, with_sources
from riskcore.errors import RiskcoreError
from riskcore.evidence.population import kinds_excluded
from riskcore.formats import listed, quoted
from riskcore.notices import CATALOGUE, Notice
from riskcore.notices.wording import say
from riskcore.risk.cautions import cautions
from riskcore.risk.model import roots
from riskcore.risk.patient_risk import PatientRisk
from riskcore.study import StudyData

#: One patient's notices on one topic.
Notices = tuple[Notice, ...]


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
    rename: Mapping[str, str] | None = None,
) -> Batch:
    """The id and the model's inputs, read as the study's own cohort was."""
    columns = list(study.model.inputs)
    if study.spec.id and study.spec.id not in study.model.columns:
        columns.append(Column(name=study.spec.id, kind="identifier", label=study.label(study.spec.id)))
    batch = _read(study, source, columns, options, rename)
    names = [column.name for column in study.model.inputs]
    if set(names) <= set(batch.absent):
        raise RiskcoreError(
            f"The file has none of the model's inputs. It has the columns {listed(batch.file_columns)}, and"
            f" the model takes {listed(names)}. Name the columns as in the study's cohort."
        )
    if not study.model.estimates_unknowns and (lacking := [name for name in names if name in batch.absent]):
        raise RiskcoreError(
            f"The file lacks {quoted(lacking)}, without which this equation gives no risk. It has"
            f" {quoted(batch.file_columns, 12)}. Add what is missing, or rename its columns."
        )
    return _with_unused_columns(study, batch)


def _read(
    study: StudyData,
    source: Source,
    columns: list[Column],
    options: ReadOptions | None,
    rename: Mapping[str, str] | None = None,
) -> Batch:
    """Where every list comes in. A file of visits becomes patients by the study's recipe."""
    visits = study.spec.visits
    sought = with_sources(columns, visits)
    batch = read_like(with_sheets(source, options, visits), sought, options, rename, by_label=True)
    return as_patients(batch, columns, visits)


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
    study: StudyData, source: Source, options: ReadOptions | None = None, interval: bool = False
) -> Predictions:
    """A patient of whom nothing is known gets no risk. Whatever else weakens a risk is in its `notices`."""
    model, batch, id_column = study.model, read_patients(study, source, options), study.spec.id
    if model.metadata.published and not id_column and (id_column := _patient_id(batch, model.columns)):
        columns = [Column(name=id_column, kind="identifier", label=id_column), *model.inputs]
        batch = replace(batch, table=read_like(source, columns, options).table)
    values = model.values(batch.table)
    filled, surprise = model.encoder.fill_with_surprise(values)
    figures = {"risk": model.function.risks(filled)}
    if interval:
        figures["low"], figures["high"] = _intervals(study, filled)
    gaps = np.isnan(values)
    named = id_column is not None and id_column not in batch.absent
    ids = as_text(batch.table[id_column]) if named else batch.table.index.to_series(name="row")
    by_topic = (
        _messages(batch.cell_notices),
        _messages(cautions(model, batch.table, values, surprise)),
        _unknowns(study, gaps),
        _messages(_fitted_on(study, ids, named, values)),
        _messages(_excluded_in_file(study, source, options) or [()] * len(values)),
    )
    notes = [" ".join(filter(None, row)) for row in zip(*by_topic, strict=True)]
    names = [risk_name(horizon, figure) for horizon in study.horizons for figure in figures]
    risks = np.stack(list(figures.values()), axis=2).reshape(len(values), len(names))
    risks[gaps.all(axis=1)] = np.nan
    table = pd.DataFrame(risks, batch.table.index, names).assign(notices=pd.array(notes, dtype="str"))
    table.insert(0, ids.name, ids.array, allow_duplicates=True)
    return Predictions(table, batch.notices, batch.file_columns, values, filled)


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


def _patient_id(batch: Batch, inputs: Collection[str]) -> str | None:
    """A paper names no id column, so the file's own is taken where its name leaves no doubt."""
    return next((name for name in batch.file_columns if is_patient_id(name) and name not in inputs), None)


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
        seen = pd.util.hash_pandas_object(pd.DataFrame(values), index=False).isin(
            pd.util.hash_pandas_object(pd.DataFrame(own), index=False)
        )
    notice = Notice.of("fitted_on", by_id=named and bool(study.spec.id))
    return [(notice,) if each else () for each in seen]


def _excluded_in_file(study: StudyData, source: Source, options: ReadOptions | None) -> list[Notices] | None:
    """An exclusion may rest on columns that the model does not take."""
    if not (rules := kinds_excluded(study)):
        return None
    columns = {column.name: column for column in study.columns}
    sought = {root for rule in rules for each in rule.conditions for root in roots(each.column, columns)}
    sought |= {column.name for column in study.model.inputs} | ({study.spec.id} if study.spec.id else set())
    batch = _read(study, source, [column for column in study.columns if column.name in sought], options)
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
