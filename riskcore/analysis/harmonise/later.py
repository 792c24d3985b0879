"""A later file is read in the study's terms, and whatever does not fit the study is said."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.analysis.harmonise.names import own_id, propose_columns
from riskcore.analysis.harmonise.rows import Batch, read_mapped
from riskcore.analysis.harmonise.scale import DAYS, scale_doubt
from riskcore.analysis.harmonise.sought import check_names, id_name, usual_values
from riskcore.analysis.harmonise.visits import as_patients, with_sheets, with_sources
from riskcore.analysis.study import StudyData
from riskcore.base.notices import Notice
from riskcore.data.cohort import Column, ReadOptions, Source
from riskcore.data.cohort.columns.usual import Usual
from riskcore.models.risk.model import roots


def read_later(
    study: StudyData,
    source: Source,
    columns: Sequence[Column],
    matching: FileMapping,
    options: ReadOptions | None,
    by_label: bool = False,
) -> Batch:
    """One row a patient, with these `columns`. A file of visits becomes patients by the study's recipe."""
    rows = read_rows(study, source, columns, matching, options, by_label)
    rows.refuse()
    return with_doubts(study, as_patients(rows, columns, study.spec.visits), columns, matching, by_label)


def read_rows(
    study: StudyData,
    source: Source,
    columns: Sequence[Column],
    matching: FileMapping,
    options: ReadOptions | None,
    by_label: bool = False,
) -> Batch:
    check_names(study, matching)
    visits, usual = study.spec.visits, usual_values(study)
    source = with_sheets(source, options, visits, matching.columns)
    return read_mapped(source, with_sources(columns, visits), options, matching, usual, by_label)


def with_doubts(
    study: StudyData, batch: Batch, columns: Sequence[Column], matching: FileMapping, by_label: bool = False
) -> Batch:
    """Those that only the patients' rows show: of each scale, and of the columns that seem to be absent."""
    usual, beside, doubts = usual_values(study), batch.cell_notices, []
    for column in (each for each in columns if each.kind == "numeric" and each.name in usual):
        doubt = _of_scale(study, batch, column, usual, by_label)
        if doubt and doubt.column in (*matching.units, *matching.factors):  # a proposal would undo that one
            name = column.label if by_label else column.name
            doubt = Doubt(doubt.column, Notice.of("outside_range.converted", column.name, name=name))
        if doubt and doubt.column in matching.confirmed:
            doubts.append(Doubt(doubt.column, doubt.notice.model_copy(update={"severity": "info"})))
        elif doubt:
            doubts.append(doubt)
            known = batch.table[column.name].notna()
            beside = tuple(
                (*own, doubt.notice) if has else own for own, has in zip(beside, known, strict=True)
            )
    # The remedy for an age at exit is for the age at entry too.
    if any(each.remedy and each.column == study.spec.time for each in doubts):
        doubts = [replace(each, remedy=None) if each.column == study.spec.entry else each for each in doubts]
    doubts += _of_visit_days(study, batch, matching)
    lacking = [each for each in needed_absent(study, batch, columns) if each.name not in matching.absent]
    name, visits = id_name(study), study.spec.visits
    ids = [each for each in lacking if each.name == name]
    proposed = propose_columns([each for each in lacking if each not in ids], batch.unused)
    # A list of patients is named by its own ids, whatever they are called. Visits cannot do without theirs.
    of_visits = visits and set(visits.timing) <= {*batch.readings, *proposed}
    if ids and (of_visits or (ids[0].kind != "identifier" and not visits)):
        free = [each for each in batch.unused if each.name not in proposed.values()]
        proposed |= {name: own} if (own := own_id(free, batch.raw)) else propose_columns(ids, free)
    for name, theirs in proposed.items():
        label = next(each.label for each in lacking if each.name == name) if by_label else name
        notice = Notice.of("column_proposed", name, name=label, theirs=theirs)
        doubts.append(Doubt(name, notice, FileMapping(columns={name: theirs})))
    notices = (*batch.notices, *(doubt.notice for doubt in doubts))
    return replace(batch, notices=notices, cell_notices=beside, doubts=(*batch.doubts, *doubts))


def needed_absent(study: StudyData, batch: Batch, columns: Sequence[Column]) -> list[Column]:
    """The absent columns that matter: not one that can be derived, nor the source of one that came ready."""
    every, visits, absent = {c.name: c for c in study.columns}, study.spec.visits, set(batch.absent)
    derived = {c.name: set(roots(c.name, every)) for c in columns if c.sources}
    spare = {name for name, sources in derived.items() if not sources & absent}
    spare |= {root for name in derived.keys() - absent for root in derived[name]} - set(study.model.columns)
    # Nor is a column that visits would make sought under another name, while its sources are lacking.
    if visits:
        spare |= {name for name, sources in visits.made.items() if absent.intersection(sources)}
        if not (
            _is_of_visits(batch) or absent & set(visits.made)
        ):  # one row a patient, with all that is made
            spare |= set(visits.sources) - {each.name for each in columns}
        spare -= set() if _is_of_visits(batch) or absent.isdisjoint(visits.timing) else set(visits.made)
    return [each for each in with_sources(columns, visits) if each.name in absent - spare]


def _is_of_visits(batch: Batch) -> bool:
    return any(notice.code == "visits_collapsed" for notice in batch.notices)


def _source(study: StudyData, batch: Batch, name: str) -> str | None:
    """The file's column whose unit this one has."""
    visits = study.spec.visits
    if not (visits and _is_of_visits(batch) and name in visits.made):
        return name
    if visits.outcome and name == visits.outcome.time:
        return visits.when
    measure = next(each for each in visits.columns if each.output(visits.counted_in) == name)
    return None if measure.take == "count" else measure.column


def _of_scale(
    study: StudyData, batch: Batch, column: Column, usual: Mapping[str, Usual], by_label: bool
) -> Doubt | None:
    source = batch.readings.get(_source(study, batch, column.name) or "")
    if source is None or source.column.kind != "numeric" or any(each.refuses for each in source.doubts):
        return None
    name, values = column.label if by_label else column.name, batch.table[column.name].to_numpy(float)
    doubt = scale_doubt(column, name, source.column, values, usual[column.name])
    entry = study.spec.entry
    if doubt and doubt.remedy and entry in batch.readings and column.name == study.spec.time:
        # The ages at entry and at exit are on one scale.
        factor = DAYS[doubt.notice.facts["unit"]] / DAYS[doubt.notice.facts["own"]]
        return replace(doubt, remedy=FileMapping(factors=dict.fromkeys((doubt.column, str(entry)), factor)))
    return doubt


def _of_visit_days(study: StudyData, batch: Batch, matching: FileMapping) -> list[Doubt]:
    """Visits counted in weeks end long before a window that is counted in days."""
    visits = study.spec.visits
    if not (visits and visits.outcome and _is_of_visits(batch)) or visits.when in matching.confirmed:
        return []
    reading, until = batch.readings.get(visits.when or ""), visits.outcome.until
    if reading is None or reading.column.kind != "numeric" or until is None or visits.start:
        return []
    last = float(np.nanmax(reading.converted.values))
    if visits.outcome.name not in batch.table or last > until / 2 or visits.outcome.timed:
        return []
    name = reading.column.name
    return [Doubt(name, Notice.of("visit_unit", name, until=until, unit=visits.counted_in))]


def unused_notices(batch: Batch, used: Collection[str | None] = ()) -> list[Notice]:
    """`used` are further columns of the file that the caller reads."""
    names = [cells.name for cells in batch.unused if cells.name not in used]
    return [Notice.of("unused_columns", names=names)] if names else []
