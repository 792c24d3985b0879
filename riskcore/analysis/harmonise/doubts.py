"""The doubts that only a file's patients show: of each scale, and of the columns that seem to be absent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.analysis.harmonise.names import own_id, propose_columns
from riskcore.analysis.harmonise.rows import Rows
from riskcore.analysis.harmonise.scale import scale_doubt
from riskcore.analysis.harmonise.sought import id_name, usual_values
from riskcore.analysis.harmonise.units import conversion
from riskcore.analysis.harmonise.visits import with_sources
from riskcore.analysis.study import StudyData
from riskcore.base.notices import Notice
from riskcore.data.cohort import Column
from riskcore.models.risk.model import roots

#: Months taken for years would make the mean follow-up this many times the last horizon, or more.
_FAR = 5
#: No cohort is followed for so many years.
_LONGEST_YEARS = 60


def with_doubts(study: StudyData, rows: Rows, columns: Sequence[Column], by_label: bool) -> Rows:
    """The rows with those doubts too. One of a scale stands beside each patient who has a value."""
    for name, doubt in _of_scales(study, rows, columns, by_label).items():
        rows = rows.doubting(doubt, beside=rows.table[name].notna().to_numpy() & doubt.is_open)
    for doubt in (
        *_of_visit_days(study, rows),
        *_of_follow_up(study, rows),
        *_of_names(study, rows, columns, by_label),
    ):
        rows = rows.doubting(doubt)
    return rows


def needed_absent(study: StudyData, rows: Rows, columns: Sequence[Column]) -> list[Column]:
    """The absent columns that matter: not one that can be derived, nor the source of one that came ready."""
    every, visits, absent = {c.name: c for c in study.columns}, study.spec.visits, set(rows.absent)
    derived = {c.name: set(roots(c.name, every)) for c in columns if c.sources}
    spare = {name for name, sources in derived.items() if not sources & absent}
    spare |= {root for name in derived.keys() - absent for root in derived[name]} - set(study.model.columns)
    if (
        visits
    ):  # nor is a column that visits would make sought under another name, while its sources are lacking
        spare |= {name for name, sources in visits.made.items() if absent.intersection(sources)}
    if visits and not rows.of_visits:
        if absent.isdisjoint(visits.made):  # one row a patient, with all that is made
            spare |= set(visits.sources) - {each.name for each in columns}
        if absent.intersection(visits.timing):
            spare -= set(visits.made)
    return [each for each in with_sources(columns, visits) if each.name in absent - spare]


def _of_names(study: StudyData, rows: Rows, columns: Sequence[Column], by_label: bool) -> Iterator[Doubt]:
    lacking = {c.name: c for c in needed_absent(study, rows, columns) if c.name not in rows.mapping.absent}
    name, visits = id_name(study), study.spec.visits
    proposed = propose_columns([each for each in lacking.values() if each.name != name], rows.unread)
    # A list of patients is named by its own ids, whatever they are called. Visits cannot do without theirs.
    is_timed = visits and set(visits.timing) <= {*rows.readings, *proposed}
    if name in lacking and (is_timed or (lacking[name].kind != "identifier" and not visits)):
        free = [each for each in rows.unread if each.name not in proposed.values()]
        proposed |= {name: own} if (own := own_id(free, rows.raw)) else propose_columns([lacking[name]], free)
    for ours, theirs in proposed.items():
        notice = Notice.of(
            "column_proposed", ours, name=lacking[ours].label if by_label else ours, theirs=theirs
        )
        yield Doubt(ours, notice, FileMapping(columns={ours: theirs}), confirmable=False)


def _source(study: StudyData, rows: Rows, name: str) -> str | None:
    """The file's column whose unit this one has."""
    visits = study.spec.visits
    if not (visits and rows.of_visits and name in visits.made):
        return name
    if visits.outcome and name == visits.outcome.time:
        return visits.when
    measure = next(each for each in visits.columns if each.output(visits.counted_in) == name)
    return None if measure.take == "count" else measure.column


def _of_scales(study: StudyData, rows: Rows, columns: Sequence[Column], by_label: bool) -> dict[str, Doubt]:
    """By the patients' column that shows it. The doubt itself names the file's column to put right."""
    usual, mapping, found = usual_values(study, columns), rows.mapping, {}
    for column in (each for each in columns if each.kind == "numeric"):
        source = rows.readings.get(_source(study, rows, column.name) or "")
        if source is None or source.column.kind != "numeric" or any(each.refuses for each in source.doubts):
            continue
        name, values = column.label if by_label else column.name, rows.table[column.name].to_numpy(float)
        if (doubt := scale_doubt(column, name, source.column, values, usual[column.name])) is None:
            continue
        if doubt.column in (*mapping.units, *mapping.factors):  # a proposal would undo that conversion
            doubt = Doubt(doubt.column, Notice.of("outside_range.converted", column.name, name=name))
        if source.is_confirmed:
            doubt = Doubt(doubt.column, doubt.notice.model_copy(update={"severity": "info"}))
        found[column.name] = doubt
    # The ages at entry and at exit are on one scale, so one remedy is for both.
    time, entry = found.get(str(study.spec.time)), str(study.spec.entry)
    if time and time.remedy and entry in rows.readings:
        unit, column = time.remedy.units.get(time.column), rows.readings[time.column].column
        factor = (
            change(1.0) if unit and (change := conversion(unit, column)) else time.remedy.factors[time.column]
        )
        found[str(study.spec.time)] = replace(
            time, remedy=FileMapping(factors={time.column: factor, entry: factor})
        )
        found |= {entry: replace(found[entry], remedy=None)} if entry in found else {}
    return found


def _of_follow_up(study: StudyData, rows: Rows) -> Iterator[Doubt]:
    """A typed equation has no follow-up of its own to compare the file's with, but only its horizons."""
    follow_up = study.spec.follow_up
    if follow_up is None or follow_up.time not in rows.readings:
        return
    name, last = follow_up.time, follow_up.horizons[-1]
    if rows.readings[name].is_confirmed or name in set(study.population["column"]):
        return
    time, in_years = rows.table[name], follow_up.unit == "years" and not follow_up.is_age
    if time.mean() >= _FAR * last or (in_years and time.quantile(0.99) > max(_LONGEST_YEARS, last)):
        facts = {"mean": time.mean(), "horizon": last, "unit": follow_up.unit}
        yield Doubt(name, Notice.of("time_unit.published", name, **facts))


def _of_visit_days(study: StudyData, rows: Rows) -> Iterator[Doubt]:
    """Visits counted in weeks end long before a window that is counted in days."""
    visits = study.spec.visits
    if not (visits and rows.of_visits and (outcome := visits.outcome)) or outcome.timed or visits.start:
        return
    when, until = rows.readings.get(visits.when or ""), outcome.until
    if when is None or when.column.kind != "numeric" or when.is_confirmed or until is None:
        return
    if outcome.name in rows.table and np.nanmax(when.converted.values) <= until / 2:
        name = when.column.name
        yield Doubt(name, Notice.of("visit_unit", name, until=until, unit=visits.counted_in))
