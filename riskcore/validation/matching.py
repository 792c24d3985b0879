"""Another cohort's file, read in a study's terms: its columns, its derived columns and its outcome."""

from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd
from pydantic import Field

from riskcore.cohort import Cohort, Column, ReadOptions, Source, derive, match_level, read_cohort, read_like
from riskcore.cohort.columns.cells import RawTable
from riskcore.cohort.columns.labels import name_key
from riskcore.cohort.columns.levels import find_levels, level_key, matcher
from riskcore.cohort.files.opening import open_table
from riskcore.cohort.new_visits import as_patients, with_sheets, with_sources
from riskcore.errors import RiskcoreError
from riskcore.formats import quoted
from riskcore.notices import Choices
from riskcore.prepare.outcomes import outcome_counts, settle_outcome
from riskcore.prepare.patients import repeats_in
from riskcore.prepare.predictors import likely_id
from riskcore.risk.model import roots
from riskcore.spec import Spec
from riskcore.study import StudyData


class Matching(Choices):
    """What the user says about the other file. Whatever is named as in the study needs no mention."""

    #: The file's name for a column, by the study's.
    columns: dict[str, str] = Field(default_factory=dict)
    #: The file's own outcome values.
    event: str | None = None
    censored: tuple[str, ...] = ()
    #: Leave out the patients who are in both cohorts.
    without_shared: bool = False


@dataclass(frozen=True)
class Matched:
    #: Under the study's names, with derived columns. What the file lacks is all gaps.
    cohort: Cohort
    #: The study's, less whatever this file cannot supply. Its outcome values are still the study's.
    spec: Spec
    absent: tuple[str, ...]
    file_columns: tuple[str, ...]


def _targets(spec: Spec) -> list[str]:
    """The columns without which nothing can be judged."""
    return [name for name in (spec.outcome, spec.time, spec.entry) if name]


def wanted_columns(study: StudyData) -> list[Column]:
    """What is sought in the file. What is derived, or made from visits, may come so or as its sources."""
    return with_sources(_patients_columns(study), study.spec.visits)


def _patients_columns(study: StudyData) -> list[Column]:
    spec, columns = study.spec, {column.name: column for column in study.columns}
    rules = [condition.column for rule in spec.exclusions for condition in rule.conditions]
    others = [spec.id, spec.centre, spec.weight, *rules]
    names = [*_targets(spec), *(column.name for column in study.model.inputs), *filter(None, others)]
    sought = [*_targets(spec), *(root for name in names for root in roots(name, columns))]
    return [columns[name] for name in dict.fromkeys(sought)]


def match_file(
    study: StudyData, source: Source, matching: Matching, options: ReadOptions | None = None
) -> Matched:
    spec, wanted = study.spec, {column.name: column for column in _patients_columns(study)}
    sought, source = (
        [column.name for column in wanted_columns(study)],
        with_sheets(source, options, spec.visits),
    )
    if unknown := [name for name in matching.columns if name not in sought]:
        raise RiskcoreError(f"The study uses no column {quoted(unknown)}. It uses {quoted(sought, 12)}.")
    # These have values of their own in another cohort, which the study's categories would turn into gaps.
    free = {spec.outcome, spec.centre, spec.id} - set(study.model.columns)
    asked = [c.model_copy(update={"kind": "text"}) if c.name in free else c for c in wanted.values()]
    batch = read_like(source, with_sources(asked, spec.visits), options, matching.columns)
    batch = as_patients(batch, asked, spec.visits)
    keys = {name_key(matching.columns.get(name, name)) for name in sought}
    raw = open_table(source, options or ReadOptions(), keys)
    every = {column.name: column for column in study.columns}
    recomputed = {
        name
        for name, column in wanted.items()
        if column.sources and (name in batch.absent or not set(roots(name, every)) & set(batch.absent))
    }
    table, columns = batch.table.drop(columns=list(recomputed)), []
    for column in (each for each in wanted.values() if each.name not in recomputed):
        if column.name in free - {spec.id}:
            table[column.name], column = _own_levels(
                table[column.name], column, _value_labels(raw, column, matching)
            )
        kind = "identifier" if column.name in free & {spec.id} else column.kind
        columns.append(column.model_copy(update={"sources": (), "kind": kind}))
    recipes = tuple(
        recipe
        for recipe in spec.derived
        if all(name not in table and set(roots(name, every)) <= set(table) for name in recipe.outputs)
    )
    cohort = derive(Cohort(table, tuple(columns), batch.notices, raw.name, raw.is_synthetic), recipes)
    ready_made = [name for name, column in wanted.items() if column.sources and name not in recomputed]
    spare = {root for name in ready_made for root in roots(name, every)} - set(study.model.columns)
    absent = tuple(
        name
        for name in batch.absent
        if name not in spare and (name not in recomputed or cohort.table[name].isna().all())
    )
    spec = spec.with_follow_up(weight=None if spec.weight in absent else spec.weight)
    changes = {"derived": recipes, "centre": None if spec.centre in absent else spec.centre}
    if len(cohort.table) == len(raw.rows):
        place = {"sheet": raw.sheet, "header_row": raw.header_row, "header_rows": raw.header_rows}
        with suppress(RiskcoreError):  # a column that the study does not use is no reason to refuse the file
            own = read_cohort(source, (options or ReadOptions()).model_copy(update=place))
            cohort = _with_repeats(cohort, own, spec, matching)
    return Matched(cohort, spec.model_copy(update=changes), absent, batch.file_columns)


def _with_repeats(cohort: Cohort, own: Cohort, spec: Spec, matching: Matching) -> Cohort:
    """Rows of one patient are sought in all the file's `own` columns, since its id may have any name."""
    name = spec.id and name_key(matching.columns.get(spec.id, spec.id))
    named = next((each.name for each in own.columns if name_key(each.name) == name), None)
    if spec.id and named is None and cohort.table[spec.id].count():
        own = replace(own, table=own.table.assign(**{spec.id: cohort.table[spec.id]}))
        own, named = replace(own, columns=(*own.columns, cohort.column(spec.id))), spec.id
    found = repeats_in(own, spec.model_copy(update={"id": named or likely_id(own)}))
    notices = [each for each in found.notices if each not in cohort.notices]
    return replace(cohort, patient=found.patient, notices=(*cohort.notices, *notices))


def _value_labels(raw: RawTable, column: Column, matching: Matching) -> dict[str, str]:
    """The file's own labels for a column's codes, which say what they mean whatever the study's did."""
    names = (
        [matching.columns[column.name]] if column.name in matching.columns else [column.name, column.title]
    )
    found = (cells for name in names for cells in raw.columns if name_key(cells.name) == name_key(name))
    return next((cells.value_labels for cells in found), {})


def _own_levels(texts: pd.Series, column: Column, labels: dict[str, str]) -> tuple[pd.Series, Column]:
    by_key = {level_key(code): label for code, label in labels.items()}
    texts = texts.map(lambda text: by_key.get(level_key(text), text), na_action="ignore")
    levels = find_levels(texts.value_counts().to_dict())
    level_of = matcher(levels)
    spelt = texts.map({text: level_of(text) or text for text in texts.dropna().unique()}).astype("str")
    reading = {"kind": "categorical", "levels": levels, "codes": tuple(labels.items())}
    return spelt, column.model_copy(update=reading)


def require_targets(study: StudyData, matched: Matched) -> None:
    columns = {column.name: column for column in study.columns}
    for name in (each for each in _targets(study.spec) if each in matched.absent):
        parts = roots(name, columns) if columns[name].sources else ()
        if (visits := study.spec.visits) and name in visits.made:
            parts = (visits.id, *visits.timing, *visits.made[name])
        sources = f", nor all that it is made from ({quoted(parts)})" if parts else ""
        raise RiskcoreError(
            f'The file has no column "{name}"{sources}, so what happened to its patients is not known. It has'
            f" {quoted(matched.file_columns, 12)}. Match one of them to it."
        )


def as_in_study(study: StudyData, cohort: Cohort) -> dict[str, str | None]:
    """Each of the file's outcome values as the study spelt it, or None where the study had no such value."""
    column = next(each for each in study.columns if each.name == study.spec.outcome)
    own = list(study.summary.outcome_values)
    return {value: match_level(value, own, column) for value in outcome_counts(cohort, column.name).index}


def settle_values(study: StudyData, cohort: Cohort, spec: Spec, matching: Matching) -> Spec:
    """The spec with the file's own outcome values. One that the study never had must be explained."""
    if matching.censored and not spec.follow_up:
        raise RiskcoreError("This study has a yes/no outcome, so no value means censored. Leave that out.")
    meant = as_in_study(study, cohort)
    told = matching.event is not None and (bool(matching.censored) or not spec.follow_up)
    # A published equation may name only its event. Of two values, the other one is then no event.
    told |= len(study.summary.outcome_values) == 1 and not spec.follow_up and spec.event in meant.values()
    if not told and (strange := [value for value, own in meant.items() if own is None]):
        ask = "which is the event and which mean censored" if spec.follow_up else "which is the event"
        raise RiskcoreError(
            f'The outcome "{spec.outcome}" has {quoted(strange)} in this file, where the study had'
            f" {quoted(study.summary.outcome_values)}. Say {ask}."
        )
    events = (
        [matching.event] if matching.event else [value for value, own in meant.items() if own == spec.event]
    )
    if not events and any(n.code == "visits_differ" and n.column == spec.outcome for n in cohort.notices):
        raise RiskcoreError(
            f'A patient’s rows disagree on "{spec.outcome}" in this file, and nothing says how to combine'
            " them. Give one row a patient, or the same outcome in each of a patient’s rows."
        )
    if len(events) != 1:
        raise RiskcoreError(
            f'{"More than one value" if events else "No value"} of "{spec.outcome}" in this file means the'
            f' event, "{spec.event}". Its values are {quoted(meant)}. Check the file, or say which is the'
            " event."
        )
    censored = matching.censored or tuple(value for value, own in meant.items() if own in spec.censored)
    return settle_outcome(
        cohort, spec.model_copy(update={"event": events[0]}).with_follow_up(censored=censored)
    )
