"""Whose visit each row is, and on which day."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.labels import id_key, name_words
from riskcore.data.cohort.columns.units import DAYS
from riskcore.data.cohort.derived.rules import Inputs
from riskcore.data.cohort.output import as_text
from riskcore.data.cohort.schema import Cohort
from riskcore.data.cohort.visits.names import baseline_among, in_order, natural
from riskcore.data.cohort.visits.recipe import Visits, Windowed


@dataclass(frozen=True)
class Timeline:
    """The rows that have an id, by patient and then by day. Every series here has the table's index."""

    cohort: Cohort
    recipe: Visits
    #: The ids in their natural order, so that the order of the rows changes nothing.
    ids: pd.Index
    #: Each row's position among the `ids`.
    patient: pd.Series
    #: In the recipe's unit, and NaN where a visit cannot be placed.
    day: pd.Series
    #: What the numbers of `when` are on day 0.
    origin: pd.Series
    notices: tuple[Notice, ...]

    @property
    def baseline(self) -> float:
        return self.recipe.baseline or 0.0

    def each(self, values: pd.Series, how: str, rows: pd.Series | None = None) -> pd.Series:
        """One value a patient, by a pandas aggregation of these `rows` that passes over gaps."""
        values = values if rows is None else values.where(rows)
        return values.groupby(self.patient.to_numpy()).agg(how)

    def within(self, window: Windowed) -> pd.Series:
        """A visit with no day lies only in a window with no ends."""
        rows = pd.Series(True, self.day.index)
        if window.since is not None:
            rows &= self.day >= window.since
        return rows if window.until is None else rows & (self.day <= window.until)

    @property
    def in_outcome(self) -> pd.Series:
        """The visits from the start of the outcome's window on."""
        outcome = self.recipe.outcome
        return (
            self.day >= outcome.since if outcome and outcome.since is not None else self.day > self.baseline
        )

    def day_of(self, name: str) -> pd.Series:
        """Another column's dates or days, on the scale of the visits."""
        return _scaled(
            _numbers(self.cohort, name, like=self.recipe.when) - self.origin, self.cohort, self.recipe
        )


def place(cohort: Cohort, recipe: Visits) -> Timeline:
    """Each visit's patient and time, and the recipe with its unit, baseline and visits' days filled in."""
    ids, recipe, notices = _ids(cohort, recipe)
    known = pd.Index(sorted(ids.dropna().unique(), key=natural), dtype="str")
    cohort = Cohort(cohort.table[ids.notna()], cohort.columns)
    patient = pd.Series(known.get_indexer(pd.Index(ids.dropna())), cohort.table.index)
    recipe = _with_scale(cohort, recipe, patient, notices)
    at, origin = _moments(cohort, recipe, patient, notices)
    day = _scaled(at - origin, cohort, recipe)
    if day.isna().all():
        raise RiskcoreError(
            f"No visit can be placed in time by {quoted(recipe.timing)}. Choose other columns."
        )
    if recipe.baseline is None:
        named = [recipe.days[name] for name in baseline_among(recipe.days)]
        first = 0.0 if recipe.start else max(float(day.min()), 0.0)
        recipe = recipe.model_copy(update={"baseline": min(named, default=first)})
    order = np.lexsort((day, patient))
    cohort = Cohort(cohort.table.iloc[order], cohort.columns)
    return Timeline(
        cohort, recipe, known, patient.iloc[order], day.iloc[order], origin.iloc[order], tuple(notices)
    )


def _ids(cohort: Cohort, recipe: Visits) -> tuple[pd.Series, Visits, list[Notice]]:
    """Whose visit each row is, and the recipe, which says so if ids had to be filled down."""
    ids, notices = as_text(cohort.table[cohort.column(recipe.id).name]), []
    if ids.isna().all():
        raise RiskcoreError(f'"{recipe.id}" is empty. Choose the column that says whose visit each row is.')
    if ids.dropna().is_unique if recipe.fill_down is None else recipe.fill_down:
        if filled := ids.ffill().count() - ids.count():
            sure = recipe.fill_down and ids.dropna().is_unique
            notices.append(
                Notice.of("visits_filled_down", recipe.id, "info" if sure else "warning", number=filled)
            )
            recipe = recipe.model_copy(update={"fill_down": True})
        ids = ids.ffill()
    if ids.isna().any():
        rows = ids.index[ids.isna()]
        notices.append(Notice.of("visits_without_id", recipe.id, number=len(rows), rows=rows))
    distinct = pd.Series(ids.dropna().unique())
    if len(alike := distinct[distinct.map(id_key).duplicated(keep=False)]):
        notices.append(Notice.of("visits_ids_alike", recipe.id, ids=sorted(alike, key=id_key)))
    return ids, recipe, notices


def is_named(cohort: Cohort, when: str | None) -> bool:
    """Whether visits go by names, such as "Week 6", and not by dates or numbers."""
    return when is not None and cohort.column(when).kind not in ("date", "numeric")


def _with_scale(cohort: Cohort, recipe: Visits, patient: pd.Series, notices: list[Notice]) -> Visits:
    if len({recipe.id, *recipe.timing}) <= len(recipe.timing):
        raise RiskcoreError(
            "The id, the visit and the start each need a column of their own. Choose another."
        )
    if recipe.when is None:
        if recipe.start:
            raise RiskcoreError("A start needs the column with each visit’s date or day. Choose that too.")
        return recipe.model_copy(update={"unit": "visits"})
    column = Inputs(cohort.table, {each.name: each for each in cohort.columns}).column(recipe.when)
    if is_named(cohort, recipe.when) and not recipe.days:
        days, sure = in_order(cohort.table[recipe.when], patient)
        if not sure:
            notices.append(
                Notice.of("visits_order_unsure", recipe.when, names=sorted(days, key=days.__getitem__))
            )
        return recipe.model_copy(update={"days": days, "unit": "visits"})
    if column.kind == "date" and recipe.unit == "visits":
        raise RiskcoreError(
            f'"{recipe.when}" holds dates, so it cannot count visits. Choose days as the unit.'
        )
    named = (word.removesuffix("s") + "s" for word in name_words(column.name) if column.kind == "numeric")
    stated = next((unit for unit in (column.unit.casefold(), *named) if unit in DAYS), "days")
    return recipe.model_copy(update={"unit": recipe.unit or stated})


def _numbers(cohort: Cohort, name: str, like: str | None) -> pd.Series:
    """Whole days where the visits have dates, and plain numbers where they have none."""
    inputs = Inputs(cohort.table, {each.name: each for each in cohort.columns})
    if not cohort.table[inputs.column(name).name].count():
        return pd.Series(np.nan, cohort.table.index)
    dated = like is not None and cohort.column(like).kind == "date"
    return pd.Series(np.floor(inputs.days(name)) if dated else inputs.numbers(name), cohort.table.index)


def _scaled(numbers: pd.Series, cohort: Cohort, recipe: Visits) -> pd.Series:
    dated = recipe.when is not None and cohort.column(recipe.when).kind == "date"
    return (numbers / (DAYS.get(recipe.counted_in, 1.0) if dated else 1.0)).round(9)


def _moments(
    cohort: Cohort, recipe: Visits, patient: pd.Series, notices: list[Notice]
) -> tuple[pd.Series, pd.Series]:
    """When each visit was, and when its patient's day 0 was."""
    zero = pd.Series(0.0, patient.index)
    if recipe.when is None:
        return patient.groupby(patient).cumcount().astype(float), zero
    if is_named(cohort, recipe.when):
        names = cohort.table[recipe.when]
        if recipe.start:
            raise RiskcoreError(
                f'"{recipe.when}" holds no dates to count from "{recipe.start}". Clear the start.'
            )
        if unplaced := sorted(set(names.dropna()) - set(recipe.days)):
            notices.append(Notice.of("visits_unnamed", recipe.when, values=unplaced))
        return names.map(recipe.days).astype(float), zero
    at = _numbers(cohort, recipe.when, recipe.when)
    if recipe.start is None:
        return at, at.groupby(patient).transform("min") if cohort.column(recipe.when).kind == "date" else zero
    start = _numbers(cohort, recipe.start, recipe.when)
    starts = start.groupby(patient)
    if several := int((starts.nunique() > 1).sum()):
        notices.append(Notice.of("visits_several_starts", recipe.start, number=several))
    if none := int((starts.count() == 0).sum()):
        notices.append(Notice.of("visits_no_start", recipe.start, number=none))
    # An enrolment form has no visit date. It is known as the one row of several that holds the start.
    enrolment = at.isna() & (starts.transform("count") == 1) & (starts.transform("size") > 1)
    return at.mask(enrolment, start), starts.transform("min")
