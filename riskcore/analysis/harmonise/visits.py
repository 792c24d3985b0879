"""A later file of visits becomes patients, by the recipe of the study."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from riskcore.analysis.harmonise.mapping import Doubt
from riskcore.analysis.harmonise.rows import Rows
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, Column, as_text
from riskcore.data.cohort.columns.labels import name_key
from riskcore.data.cohort.output import gaps
from riskcore.data.cohort.visits.collapse import collapse
from riskcore.data.cohort.visits.recipe import Visits
from riskcore.data.cohort.visits.repeats import SIGNS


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


def as_patients(rows: Rows, columns: Sequence[Column], recipe: Visits) -> Rows:
    """Rows that were read `with_sources`, as one row a patient with just these columns.

    A file that already has one row a patient is taken as it is. Whatever cannot be made is `absent`.
    """
    names, needed, absent = [column.name for column in columns], _needed(recipe, columns), set(rows.absent)
    flat = set(needed.made) - absent or {*map(name_key, recipe.made)} & {*map(name_key, rows.header)}
    dated = recipe.when is not None and rows.table[recipe.when].notna().any()
    repeated = rows.table[recipe.id].dropna().duplicated().any()
    lacking = [name for name in (recipe.id, *recipe.timing) if name in absent]
    # A list of new patients may well have a date and no id, and a list of plans has ids that repeat.
    to_make = dated or recipe.fill_down or (recipe.when is None and needed.made)
    if not lacking and (repeated or (to_make and not flat)):
        return _collapsed(rows, columns, recipe)
    missing = tuple(name for name in rows.absent if name in names or not flat)
    rows = replace(rows, table=rows.table[names], absent=missing)
    if lacking and (repeated or dated) and not flat:
        return rows.noting(Notice.of("visits_lacking", names=lacking), beside=True)
    return rows.noting(Notice.of("visits_ready"))


def _collapsed(rows: Rows, columns: Sequence[Column], recipe: Visits) -> Rows:
    """A column that cannot be made is taken like any other, if the file brings it."""
    made = {
        name
        for name, sources in _needed(recipe, columns).made.items()
        if set(sources).isdisjoint(rows.absent)
    }
    given = tuple(
        each.model_copy(update={"taken": "once"}) if each.taken == "made" else each
        for each in map(rows.as_read, with_sources(columns, recipe))
        if each.name not in made
    )
    visits = Cohort(rows.table[[each.name for each in given]], given)
    try:
        patients, recipe = collapse(visits, _needed(recipe, [each for each in columns if each.name in made]))
    except RiskcoreError as error:  # another column or other codes may yet place the visits
        notice = Notice.of("refused", refusal=str(error))
        return rows.doubting(Doubt(recipe.when or recipe.id, notice, refuses=True, confirmable=False))
    found, ids = patients.table, rows.table[recipe.id]
    values = {each.name: found.get(each.name, gaps(each.kind, len(found))) for each in columns}
    table = pd.DataFrame(values, found.index)
    for name in (each.name for each in columns if each.kind == "text"):
        table[name] = as_text(table[name])
    rows = rows.combined(table, ids.ffill() if recipe.fill_down else ids, found[recipe.id])
    # A value that became a gap is mentioned unless the patient's value came from another visit.
    known = found.drop(columns=list(recipe.sources), errors="ignore").notna()
    cell_notices = tuple(
        tuple(each for each in said if not (each.column in known and known[each.column][row]))
        for row, said in zip(table.index, rows.cell_notices, strict=True)
    )
    notices = tuple(each for each in (*rows.notices, *patients.notices) if each.code not in SIGNS)
    absent = tuple(name for name in rows.absent if name not in made)
    return replace(rows, absent=absent, notices=notices, cell_notices=cell_notices, of_visits=True)
