"""A later file as a cohort that the model can be judged on: with derived columns, and with its outcome."""

from dataclasses import replace

import pandas as pd

from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.sought import own_values, targets
from riskcore.analysis.prepare.outcomes import outcome_counts, settle_outcome
from riskcore.analysis.prepare.patients import repeats_in
from riskcore.analysis.prepare.predictors import likely_id
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.data.cohort import Cohort, Column, derive, match_level
from riskcore.data.cohort.columns.levels import find_levels, level_key, matcher
from riskcore.data.spec import Spec
from riskcore.models.risk.model import roots


def as_cohort(file: HarmonisedFile) -> tuple[Cohort, Spec]:
    """The patients of a file with outcomes, and the study's spec less what the file cannot supply.

    The spec's outcome values are still the study's. Raises `RiskcoreError` if the file has no outcome.
    """
    file.refuse()
    study, spec, free, absent = file.study, file.study.spec, own_values(file.study), set(file.absent)
    every = {column.name: column for column in study.columns}
    # A derived column is taken ready-made only where the file has it, and lacks what it is made from.
    given = [
        file.as_read(every[each.name]).model_copy(update={"sources": ()})
        for each in file.columns
        if not each.sources or (each.name not in absent and absent.intersection(roots(each.name, every)))
    ]
    table = file.table[[column.name for column in given]]
    collapsed = (int(file.patient.count()), len(table)) if file.of_visits else None
    for at, column in enumerate(given):
        if column.name in free & {spec.id}:
            given[at] = column.model_copy(update={"kind": "identifier", "collapsed": collapsed})
        elif column.name in free:
            table[column.name], given[at] = _own_levels(file, column)
    recipes = tuple(
        recipe
        for recipe in spec.derived
        if all(name not in table and set(roots(name, every)) <= set(table) for name in recipe.outputs)
    )
    notices = (*file.unused_notices, *file.notices)
    cohort = derive(Cohort(table, tuple(given), notices, file.raw.name, file.raw.is_synthetic), recipes)
    cohort = replace(cohort, curves=file.curves if spec.id in file.readings else None)
    _require_targets(file, cohort)
    spec = spec.with_follow_up(weight=None if spec.weight in absent else spec.weight)
    return cohort, spec.model_copy(
        update={"derived": recipes, "centre": None if spec.centre in absent else spec.centre}
    )


def with_repeats(file: HarmonisedFile, cohort: Cohort) -> Cohort:
    """Mark the rows that are one patient. All the file's columns count, as its id may have any name."""
    if len(cohort.table) < len(file.patient):
        return cohort
    spec = file.study.spec.model_copy(update={"id": file.id_column or likely_id(file.as_given)})
    found = repeats_in(file.as_given, spec)
    notices = [each for each in found.notices if each not in cohort.notices]
    return replace(cohort, patient=found.patient, notices=(*cohort.notices, *notices))


def _own_levels(file: HarmonisedFile, column: Column) -> tuple[pd.Series, Column]:
    """A column with the file's own levels. Its labels say what its codes mean, whatever the study's did."""
    reading, labels = file.readings.get(column.name), {}
    if reading:
        mapped = {level_key(each) for each in reading.meanings.values() if each}
        labels = {
            code: label for code, label in reading.cells.value_labels.items() if level_key(code) not in mapped
        }
    by_key = {level_key(code): label for code, label in labels.items()}
    texts = file.table[column.name].map(lambda text: by_key.get(level_key(text), text), na_action="ignore")
    texts = _merged_as_in_study(texts, column, file.mapping)
    levels = find_levels(texts.value_counts().to_dict())
    level_of = matcher(levels)
    spelt = texts.map({text: level_of(text) or text for text in texts.dropna().unique()}).astype("str")
    return spelt, column.model_copy(
        update={"kind": "categorical", "levels": levels, "codes": tuple(labels.items())}
    )


def _merged_as_in_study(texts: pd.Series, column: Column, mapping: FileMapping) -> pd.Series:
    """Values that the study made one level are one here too, unless the mapping tells them apart by name."""
    meant = {
        text: match_level(text, column.levels, column) for text in texts.dropna().unique() if column.renamed
    }
    named = {level_key(each) for each in (mapping.event, *mapping.censored) if each}
    for level in filter(None, set(meant.values())):
        members = [text for text in meant if meant[text] == level]
        if len(members) > 1 and named.intersection(map(level_key, members)) <= {level_key(level)}:
            texts = texts.replace(members, level)
    return texts


def _require_targets(file: HarmonisedFile, cohort: Cohort) -> None:
    spec, columns = file.study.spec, {column.name: column for column in file.study.columns}
    made = spec.visits.made if spec.visits else {}
    behind = (
        each for name in targets(spec) for root in roots(name, columns) for each in made.get(root, [root])
    )
    for reading in filter(None, map(file.readings.get, behind)):
        if reading.has_other_codes:
            why = reading.doubts[0].notice.message
            raise RiskcoreError(f"What happened to the file's patients is not known yet. {why}")
    for name in (each for each in targets(spec) if each in file.absent and not cohort.table[each].count()):
        parts = roots(name, columns) if columns[name].sources else ()
        if spec.visits and name in made:
            parts = (spec.visits.id, *spec.visits.timing, *made[name])
        sources = f", nor all that it is made from ({quoted(parts)})" if parts else ""
        raise RiskcoreError(
            f'The file has no column "{name}"{sources}, so what happened to its patients is not known. It has'
            f" {quoted(file.header, 12)}. Match one of them to it."
        )


def as_in_study(study: StudyData, cohort: Cohort) -> dict[str, str | None]:
    """Each of the file's outcome values as the study spelt it, or None where the study had no such value."""
    column = next(each for each in study.columns if each.name == study.spec.outcome)
    own = list(study.origin.outcome_values)
    return {value: match_level(value, own, column) for value in outcome_counts(cohort, column.name).index}


def in_own_values(file: HarmonisedFile, cohort: Cohort, spec: Spec) -> Spec:
    """As `settle_values`, but with the study's values for now where the file's are not all explained."""
    try:
        return settle_values(file.study, cohort, spec, file.mapping)
    except RiskcoreError:
        return spec


def proposed_values(
    study: StudyData, cohort: Cohort, said: FileMapping
) -> tuple[list[str], str | None, tuple[str, ...]]:
    """The file's outcome values, its event and those that mean censored, as far as they are known.

    Unless the mapping says otherwise they are the study's, but only if the file has no others.
    """
    spec, meant = study.spec, as_in_study(study, cohort)
    plain = {} if None in meant.values() else meant
    event = next((value for value, same in plain.items() if same == spec.event), None)
    censored = tuple(value for value, same in plain.items() if same in spec.censored)
    told = tuple(value for value in said.censored if value in meant)
    return list(meant), said.event if said.event in meant else event, told or censored


def settle_values(study: StudyData, cohort: Cohort, spec: Spec, mapping: FileMapping) -> Spec:
    """The spec with the file's own outcome values. One that the study never had must be explained."""
    if mapping.censored and not spec.follow_up:
        raise RiskcoreError("This study has a yes/no outcome, so no value means censored. Leave that out.")
    meant = as_in_study(study, cohort)
    told = mapping.event is not None and (bool(mapping.censored) or not spec.follow_up)
    # A published equation may name only its event. Of two values, the other one is then no event.
    told |= len(study.origin.outcome_values) == 1 and not spec.follow_up and spec.event in meant.values()
    if not told and (strange := [value for value, own in meant.items() if own is None]):
        ask = "which is the event and which mean censored" if spec.follow_up else "which is the event"
        raise RiskcoreError(
            f'The outcome "{spec.outcome}" has {quoted(strange)} in this file, where the study had'
            f" {quoted(study.origin.outcome_values)}. Say {ask}."
        )
    events = (
        [mapping.event] if mapping.event else [value for value, own in meant.items() if own == spec.event]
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
    censored = mapping.censored or tuple(value for value, own in meant.items() if own in spec.censored)
    return settle_outcome(
        cohort, spec.model_copy(update={"event": events[0]}).with_follow_up(censored=censored)
    )
