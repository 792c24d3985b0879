"""A later file of visits becomes patients, by the recipe of the study."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from riskcore.analysis.harmonise.rows import Batch
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.labels import name_key
from riskcore.data.cohort.files.source import Source
from riskcore.data.cohort.joining import read_visits
from riskcore.data.cohort.options import ReadOptions
from riskcore.data.cohort.output import as_text, gaps
from riskcore.data.cohort.reading import read_cohort
from riskcore.data.cohort.schema import Cohort, Column
from riskcore.data.cohort.visits.collapse import collapse
from riskcore.data.cohort.visits.recipe import Visits
from riskcore.data.cohort.visits.repeats import SIGNS


def with_sheets(
    source: Source, options: ReadOptions | None, recipe: Visits | None, rename: Mapping[str, str]
) -> Source:
    """A later workbook is joined as the study's was, if it has the same sheets and no one is asked for."""
    if (
        not (recipe and recipe.sheets)
        or isinstance(source, Cohort | pd.DataFrame)
        or (options and options.sheet)
    ):
        return source
    if not set(recipe.sheets) <= set(read_cohort(source, options).sheets):
        return source
    sheets = {sheet: rename.get(name, name) for sheet, name in recipe.sheets.items()}
    return read_visits(source, options, recipe.model_copy(update={"sheets": sheets}))


def _needed(recipe: Visits, columns: Sequence[Column]) -> Visits:
    """The recipe, less whatever makes none of these columns."""
    names, outcome = {column.name for column in columns}, recipe.outcome
    return recipe.model_copy(
        update={
            "columns": tuple(each for each in recipe.columns if each.output(recipe.counted_in) in names),
            "outcome": outcome if outcome and names.intersection(outcome.outputs) else None,
        }
    )


def with_sources(columns: Sequence[Column], recipe: Visits | None) -> list[Column]:
    """What to seek in a later file: these columns, and the visits' columns that they are made from."""
    if recipe is None:
        return list(columns)
    sought, sources = {column.name: column for column in columns}, _needed(recipe, columns).sources
    for column in (each for each in recipe.read_as if each.name in sources):
        own = sought.get(column.name, column)
        sought[column.name] = column.model_copy(update={"taken": own.taken, "late": own.late})
    return list(sought.values())


def as_patients(batch: Batch, columns: Sequence[Column], recipe: Visits | None) -> Batch:
    """A batch that was read `with_sources`, as one row a patient with just these columns.

    A file that already has one row a patient is taken as it is. Whatever cannot be made is `absent`.
    """
    if recipe is None:
        return batch
    sought, names = with_sources(columns, recipe), [column.name for column in columns]
    needed, absent = _needed(recipe, columns), set(batch.absent)
    flat = set(needed.made) - absent or {*map(name_key, recipe.made)} & {*map(name_key, batch.file_columns)}
    dated = recipe.when is not None and batch.table[recipe.when].notna().any()
    repeated = batch.table[recipe.id].dropna().duplicated().any()
    lacking = [name for name in (recipe.id, *recipe.timing) if name in absent]
    # A list of new patients may well have a date and no id, and a list of plans has ids that repeat.
    to_make = dated or recipe.fill_down or (recipe.when is None and needed.made)
    if lacking or not (repeated or (to_make and not flat)):
        missing = tuple(name for name in batch.absent if name in names or not flat)
        batch = replace(batch, table=batch.table[names], absent=missing)
        if not (lacking and (repeated or dated) and not flat):
            return replace(batch, notices=(*batch.notices, Notice.of("visits_ready")))
        notice = Notice.of("visits_lacking", names=lacking)
        each_row = tuple((*own, notice) for own in batch.cell_notices)
        return replace(batch, notices=(*batch.notices, notice), cell_notices=each_row)
    # A column that cannot be made is taken like any other, if the file brings it.
    made = {name for name, sources in needed.made.items() if not absent.intersection(sources)}
    needed = _needed(needed, [column for column in columns if column.name in made])
    given = [
        each.model_copy(update={"taken": "once"}) if each.taken == "made" else each
        for each in map(batch.as_read, sought)
        if each.name not in made
    ]
    patients = collapse(Cohort(batch.table[[each.name for each in given]], tuple(given)), needed)[0]
    table = pd.DataFrame(
        {
            each.name: gaps(each.kind, len(patients.table))
            if each.name not in patients.table
            else as_text(patients.table[each.name])
            if each.kind == "text"
            else patients.table[each.name]
            for each in columns
        },
        patients.table.index,
    )
    return replace(
        batch,
        table=table,
        absent=tuple(each.name for each in sought if each.name in absent - made),
        notices=tuple(each for each in (*batch.notices, *patients.notices) if each.code not in SIGNS),
        cell_notices=_by_patient(batch, patients.table, needed),
    )


def _by_patient(batch: Batch, patients: pd.DataFrame, recipe: Visits) -> tuple[tuple[Notice, ...], ...]:
    """A value that became a gap is mentioned unless the patient's value came from another visit."""
    ids = batch.table[recipe.id]
    said: dict[str, list[Notice]] = defaultdict(list)
    if ids.dropna().is_unique if recipe.fill_down is None else recipe.fill_down:
        ids = ids.ffill()
    for patient, notices in zip(ids, batch.cell_notices, strict=True):
        said[patient] += notices
    return tuple(
        tuple(
            each
            for each in dict.fromkeys(said[patient])
            if each.column in recipe.sources
            or each.column not in patients
            or pd.isna(patients[each.column][row])
        )
        for row, patient in patients[recipe.id].items()
    )
