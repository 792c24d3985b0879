"""The matching table: each of the study's columns beside the file's, with what is in doubt and a proposal."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import pandas as pd

from riskcore.analysis.harmonise.codes import steps_of
from riskcore.analysis.harmonise.column import MOST_VALUES, Reading
from riskcore.analysis.harmonise.later import needed_absent, read_rows, with_doubts
from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.analysis.harmonise.names import own_id
from riskcore.analysis.harmonise.rows import Batch
from riskcore.analysis.harmonise.sought import for_risks, for_validation, id_name, targets, usual_values
from riskcore.analysis.harmonise.visits import as_patients, with_sources
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort import Column, ReadOptions, Source, as_text
from riskcore.data.cohort.columns.convert import find_gaps
from riskcore.data.cohort.columns.levels import in_order, level_key, match_level
from riskcore.data.cohort.columns.usual import Usual


@dataclass(frozen=True)
class Spread:
    """A column's distribution. NaN is "not known"."""

    low: float = np.nan
    lower: float = np.nan
    median: float = np.nan
    upper: float = np.nan
    high: float = np.nan
    mean: float = np.nan
    shares: dict[str, float] = field(default_factory=dict)
    #: The share of rows with no usable value and, among those, that of each value which is not matched.
    missing: float = 0
    unmatched: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Line:
    column: Column
    #: The file's column, if any is taken for it.
    theirs: str | None
    #: Whether its absence matters, as that of an id or a centre does not.
    is_missed: bool
    #: The unit that the file states.
    stated: str
    #: The rows of each of the file's values, and what each is read as. Of numbers, only codes and strays.
    counts: dict[str, int]
    read: dict[str, str | float | None]
    in_study: Spread
    in_file: Spread
    doubts: tuple[Doubt, ...]

    @property
    def open(self) -> list[Doubt]:
        return [doubt for doubt in self.doubts if doubt.is_open]


@dataclass(frozen=True)
class Review:
    matching: FileMapping
    lines: tuple[Line, ...]
    file_columns: tuple[str, ...]
    unused: tuple[str, ...]

    @property
    def absent(self) -> list[Line]:
        return [line for line in self.lines if line.is_missed]

    @property
    def doubts(self) -> list[Doubt]:
        return [doubt for line in self.lines for doubt in line.open]

    @property
    def proposed(self) -> FileMapping:
        """The mapping with every proposal accepted."""
        return reduce(FileMapping.plus, (each.remedy for each in self.doubts if each.remedy), self.matching)


def review(
    study: StudyData,
    source: Source,
    columns: Sequence[Column],
    matching: FileMapping,
    options: ReadOptions | None = None,
    by_label: bool = False,
) -> Review:
    """It refuses nothing that a mapping could put right."""
    batch, visits = read_rows(study, source, columns, matching, options, by_label), study.spec.visits
    with suppress(RiskcoreError):  # visits that cannot be placed yet are shown as the rows that they are
        batch = as_patients(batch, columns, visits)
    batch = with_doubts(
        study, batch, [each for each in columns if each.name in batch.table], matching, by_label
    )
    usual, name = usual_values(study), id_name(study)
    missed = {each.name for each in needed_absent(study, batch, columns)}
    missed &= {*study.model.columns, *targets(study.spec), *_behind_targets(study)}
    found = {name: reading.cells.name for name, reading in batch.readings.items()}
    if name not in (*found, *matching.absent) and not visits and (own := own_id(batch.unused, batch.raw)):
        found |= (
            {name: own} if any(each.name == name and each.kind == "identifier" for each in columns) else {}
        )
    lines = []
    for column in with_sources(columns, visits):
        reading = batch.readings.get(column.name)
        counts, read = _values(reading, usual.get(column.name, Usual()), matching) if reading else ({}, {})
        line = Line(
            column,
            found.get(column.name),
            column.name in missed,
            reading.stated if reading else "",
            counts,
            read,
            _in_study(study, column, usual.get(column.name, Usual())),
            _in_file(batch, column, reading, matching) if reading else Spread(),
            tuple(each for each in batch.doubts if each.column == column.name),
        )
        lines.append(line)
    unused = tuple(name for name in batch.file_columns if name not in found.values())
    return Review(matching, tuple(lines), batch.file_columns, unused)


def review_file(
    study: StudyData, source: Source, matching: FileMapping, options: ReadOptions | None = None
) -> tuple[Review, FileMapping]:
    """For a file that may or may not hold outcomes: its review, and the mapping with every proposal."""
    columns = for_validation(study)
    first = review(study, source, columns, matching, options)
    listed = {column.name for column in with_sources(for_risks(study), study.spec.visits)}
    if not any(line.theirs or line.open for line in first.lines if line.column.name not in listed):
        first = review(study, source, columns := for_risks(study), matching, options)
    last = first
    for _ in range(3):  # a column's codes and unit can be judged only once it is found
        if last.proposed != last.matching:
            last = review(study, source, columns, last.proposed, options)
    lines = tuple(_asking_outcome(study, each, matching) for each in first.lines)
    return replace(first, lines=lines), last.matching


def _asking_outcome(study: StudyData, line: Line, matching: FileMapping) -> Line:
    """Nothing is proposed: only the user knows which of another hospital's values is the event."""
    name, own = study.spec.outcome, list(study.origin.outcome_values)
    if line.column.name != name or matching.event or len(own) < 2:
        return line
    strange = [each for each in line.in_file.shares if match_level(each, own, study.column(name)) is None]
    notice = Notice.of("outcome_values", name, values=strange, levels=own)
    return replace(line, doubts=(*line.doubts, Doubt(name, notice))) if strange else line


def _behind_targets(study: StudyData) -> set[str]:
    visits = study.spec.visits
    sources = {source for name in targets(study.spec) for source in study.column(name).sources}
    return sources | set(visits.sources if visits else ())


def _values(
    reading: Reading, usual: Usual, matching: FileMapping
) -> tuple[dict[str, int], dict[str, str | float | None]]:
    cells, column = reading.cells, reading.column
    which = ~cells.blank
    if column.kind == "numeric" and not (which.sum() <= 12 and steps_of(column, usual)):
        keys = set(map(level_key, matching.values.get(column.name, ())))
        said = np.array([level_key(text) in keys for text in cells.values.to_pylist()]) if keys else False
        coded = np.isin(reading.converted.values, [float(code) for code in column.off_scale])
        which &= said | coded | (np.isnan(reading.converted.values) & ~find_gaps(cells, column))
    if column.kind in ("identifier", "date") or which.sum() > MOST_VALUES:
        return {}, {}
    counts, read = reading.tally(which)
    order = in_order(list(counts))
    return {text: counts[text] for text in order}, {text: read[text] for text in order}


def _spread(values: pd.Series, column: Column) -> Spread:
    known, missing = values.dropna(), float(values.isna().mean())
    if known.empty or column.kind in ("identifier", "date"):
        return Spread(missing=missing)
    if column.kind == "numeric":
        low, lower, median, upper, high = known.quantile([0, 0.25, 0.5, 0.75, 1])
        return Spread(low, lower, median, upper, high, known.mean(), missing=missing)
    shares = as_text(known).value_counts(normalize=True)
    if len(shares) > MOST_VALUES and column.kind == "text":
        return Spread(missing=missing)
    order = dict.fromkeys((*column.levels, *sorted(shares.index)))
    return Spread(shares={each: shares[each] for each in order if each in shares}, missing=missing)


def _in_file(batch: Batch, column: Column, reading: Reading, matching: FileMapping) -> Spread:
    """Of the patients, or else of the visits. Values that are not matched show how to match them."""
    cells, rows = reading.cells, pd.Series(reading.converted.by_row(reading.cells))
    unread = pd.isna(reading.converted.values) & ~find_gaps(cells, column)
    counts = reading.tally(unread)[0] if unread.sum() <= 12 else {}
    said = set(map(level_key, matching.values.get(column.name, ())))
    unmatched = {text: counts[text] / len(rows) for text in sorted(counts) if level_key(text) not in said}
    if unmatched or column.name not in batch.table:
        return replace(_spread(rows, column), unmatched=unmatched)
    return _spread(batch.table[column.name], column)


def _in_study(study: StudyData, column: Column, usual: Usual) -> Spread:
    if study.patients is not None and column.name in study.patients.table:
        return _spread(study.patients.table[column.name], column)
    if column.name == study.spec.outcome and study.has_cohort:
        counts = study.summary.outcome_values
        return Spread(shares={value: count / sum(counts.values()) for value, count in counts.items()})
    if column.steps and np.isnan(usual.low):
        return Spread(column.steps[0][0], high=column.steps[-1][0], mean=sum(x * p for x, p in column.steps))
    return Spread(usual.low, median=usual.median, high=usual.high, mean=usual.mean, shares=usual.shares)
