"""Another cohort's file, read in a study's terms: its columns, its derived columns and its outcome."""

from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from riskcore.analysis.harmonise.later import read_later, unused_notices
from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.analysis.harmonise.rows import Batch
from riskcore.analysis.harmonise.sought import for_validation, own_values, targets
from riskcore.analysis.harmonise.visits import with_sheets, with_sources
from riskcore.analysis.prepare.outcomes import outcome_counts, settle_outcome
from riskcore.analysis.prepare.patients import repeats_in
from riskcore.analysis.prepare.predictors import likely_id
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.data.cohort import Cohort, Column, ReadOptions, Source, derive, match_level, read_cohort
from riskcore.data.cohort.columns.labels import name_key
from riskcore.data.cohort.columns.levels import find_levels, level_key, matcher
from riskcore.data.spec import Spec
from riskcore.models.risk.model import roots


@dataclass(frozen=True)
class Matched:
    #: Under the study's names, with derived columns. What the file lacks is all gaps.
    cohort: Cohort
    #: The study's, less whatever this file cannot supply. Its outcome values are still the study's.
    spec: Spec
    absent: tuple[str, ...]
    file_columns: tuple[str, ...]
    doubts: tuple[Doubt, ...]


def wanted_columns(study: StudyData) -> list[Column]:
    """What is sought in the file. What is derived, or made from visits, may come so or as its sources."""
    return with_sources(for_validation(study), study.spec.visits)


def match_file(
    study: StudyData, source: Source, matching: FileMapping, options: ReadOptions | None = None
) -> Matched:
    spec, asked, free = study.spec, for_validation(study), own_values(study)
    source = with_sheets(source, options, spec.visits, matching.columns)
    batch = read_later(study, source, asked, matching, options)
    raw, wanted = batch.raw, {each.name: batch.as_read(study.column(each.name)) for each in asked}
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
                table[column.name], column, _value_labels(batch, column.name, matching)
            )
        kind = "identifier" if column.name in free & {spec.id} else column.kind
        columns.append(column.model_copy(update={"sources": (), "kind": kind}))
    recipes = tuple(
        recipe
        for recipe in spec.derived
        if all(name not in table and set(roots(name, every)) <= set(table) for name in recipe.outputs)
    )
    notices = (*unused_notices(batch), *batch.notices)
    cohort = derive(Cohort(table, tuple(columns), notices, raw.name, raw.is_synthetic), recipes)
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
    return Matched(cohort, spec.model_copy(update=changes), absent, batch.file_columns, batch.doubts)


def _with_repeats(cohort: Cohort, own: Cohort, spec: Spec, matching: FileMapping) -> Cohort:
    """Rows of one patient are sought in all the file's `own` columns, since its id may have any name."""
    name = spec.id and name_key(matching.columns.get(spec.id, spec.id))
    named = next((each.name for each in own.columns if name_key(each.name) == name), None)
    if spec.id and named is None and cohort.table[spec.id].count():
        own = replace(own, table=own.table.assign(**{spec.id: cohort.table[spec.id]}))
        own, named = replace(own, columns=(*own.columns, cohort.column(spec.id))), spec.id
    found = repeats_in(own, spec.model_copy(update={"id": named or likely_id(own)}))
    notices = [each for each in found.notices if each not in cohort.notices]
    return replace(cohort, patient=found.patient, notices=(*cohort.notices, *notices))


def _value_labels(batch: Batch, name: str, matching: FileMapping) -> dict[str, str]:
    """The file's own labels for a column's codes, which say what they mean whatever the study's did."""
    labels = batch.readings[name].cells.value_labels if name in batch.readings else {}
    mapped = {level_key(each) for each in matching.values.get(name, {}).values() if each}
    return {code: label for code, label in labels.items() if level_key(code) not in mapped}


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
    made = study.spec.visits.made if study.spec.visits else {}
    behind = {
        each
        for name in targets(study.spec)
        for root in roots(name, columns)
        for each in made.get(root, [root])
    }
    for doubt in (each for each in matched.doubts if each.column in behind):
        if doubt.notice.is_unmatched and doubt.notice.code == "unknown_level":
            raise RiskcoreError(
                f"What happened to the file's patients is not known yet. {doubt.notice.message}"
            )
    for name in (each for each in targets(study.spec) if each in matched.absent):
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
    own = list(study.origin.outcome_values)
    return {value: match_level(value, own, column) for value in outcome_counts(cohort, column.name).index}


def settle_values(study: StudyData, cohort: Cohort, spec: Spec, matching: FileMapping) -> Spec:
    """The spec with the file's own outcome values. One that the study never had must be explained."""
    if matching.censored and not spec.follow_up:
        raise RiskcoreError("This study has a yes/no outcome, so no value means censored. Leave that out.")
    meant = as_in_study(study, cohort)
    told = matching.event is not None and (bool(matching.censored) or not spec.follow_up)
    # A published equation may name only its event. Of two values, the other one is then no event.
    told |= len(study.origin.outcome_values) == 1 and not spec.follow_up and spec.event in meant.values()
    if not told and (strange := [value for value, own in meant.items() if own is None]):
        ask = "which is the event and which mean censored" if spec.follow_up else "which is the event"
        raise RiskcoreError(
            f'The outcome "{spec.outcome}" has {quoted(strange)} in this file, where the study had'
            f" {quoted(study.origin.outcome_values)}. Say {ask}."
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
