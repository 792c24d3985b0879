"""Warnings before a run, of a column that gives the outcome away.

A column is searched for a telling group of patients: its gaps, its recorded cells, a level, all levels but
one, a single number, or a tail. A group tells where it is far beyond chance and

- nearly all its patients are events, even if they are a small part of the events; or
- it is all but free of events, and holds at least half of the other patients; or
- it all but copies the outcome.

A strong honest predictor, such as a dose, also makes the event certain or absent at its extremes, but gets
there by degrees. So in the first two cases a range of numbers must also differ abruptly from its neighbours.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from riskcore.base.notices import Notice
from riskcore.data.cohort.schema import Column
from riskcore.stats.metrics.arrays import ratio, running_total

#: The chance, at most, that a cohort of unrelated columns gets a warning of a leak.
FALSE_ALARM = 0.001
#: "Nearly all" and "all but free": the other outcome is this many times rarer inside the group than outside.
NEARLY_ALL, ALL_BUT_FREE = 10, 50
#: A copy agrees with the outcome in this share of the events, and of the others.
COPY = 0.9
#: Giving away a smaller part of the events than this could not add 0.005 to the AUC.
SMALLEST_PART = 0.01
#: Where the event is commoner than this, honest groups are nearly all events, so the outcomes change places.
USUAL_EVENT = 2 / 3
#: A range's neighbours are the next patients on each side: half as many as it holds, and at least these.
NEIGHBOURS = 20
#: A change is abrupt where the neighbours' rate has gone less than this part of the way to the range's.
ABRUPT = 1 / 3
#: Many cuts are tried, so the step from a range to its neighbours must be rarer than this by chance.
STEP_CHANCE = 1e-4


class _Groups(NamedTuple):
    """Groups of one sort: how many patients and events each holds, and the value that marks each."""

    #: As the notice of a leak knows it.
    sort: str
    patients: np.ndarray
    events: np.ndarray
    value: Callable[[int], str | None] = lambda _: None
    #: For ranges of numbers, the patients and the events next to the groups at given positions.
    nearby: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] | None = None


def guards(table: pd.DataFrame, columns: Sequence[Column], label: np.ndarray) -> list[Notice]:
    """Warnings about the candidate predictors `columns` of `table`, whose rows have the 0/1 `label`."""
    event = np.asarray(label) == 1
    found = (_leak(column, table[column.name], event, FALSE_ALARM / len(columns)) for column in columns)
    return [notice for notice in found if notice]


def _leak(column: Column, values: pd.Series, event: np.ndarray, false_alarm: float) -> Notice | None:
    total, events = len(event), int(event.sum())
    if events in (0, total):
        return None
    sorts = list(_groups(column, values, event))
    least = np.log(false_alarm / sum(len(groups.patients) for groups in sorts))
    best = None
    for groups in sorts:
        telling = _telling(groups, total, events)
        chance = _log_chance(groups.patients[telling], groups.events[telling], total, events)
        # The margin lets the simpler wording stand where two groups part the patients alike.
        if chance.min(initial=0) < least - 1e-6:
            least, best = chance.min(), (groups, int(telling[chance.argmin()]))
    if best is None:
        return None
    groups, at = best
    inside, caught = int(groups.patients[at]), int(groups.events[at])
    return Notice.of(
        "leak",
        column.name,
        name=column.label,
        group=groups.sort,
        value=groups.value(at),
        caught=caught,
        inside=inside,
        missed=events - caught,
        outside=total - inside,
    )


def _groups(column: Column, values: pd.Series, event: np.ndarray) -> Iterator[_Groups]:
    empty = values.isna().to_numpy()
    for sort, rows in (("empty", empty), ("filled", ~empty)):
        yield _Groups(sort, np.array([rows.sum()]), np.array([event[rows].sum()]))
    if empty.all() or column.from_plan:  # a planned dose comes before the outcome, however well it predicts
        return
    ordered = column.kind in ("numeric", "date")
    if ordered:
        distinct, position = np.unique(values.to_numpy()[~empty], return_inverse=True)
    else:
        position, distinct = pd.factorize(values[~empty])
    patients, events = np.bincount(position), np.bincount(position, event[~empty])
    if ordered:
        yield from _ranges(distinct, patients, events)
    else:
        yield _Groups("level", patients, events, lambda at: str(distinct[at]))
        others = patients.sum() - patients, events.sum() - events
        yield _Groups("other_levels", *others, lambda at: str(distinct[at]))


def _ranges(distinct: np.ndarray, patients: np.ndarray, events: np.ndarray) -> Iterator[_Groups]:
    """Each repeated value, each upper tail and each lower tail, of sorted numbers or dates."""
    patients_below, events_below = running_total(patients), running_total(events)

    def shown(at: int) -> str:
        value = distinct[at]
        return str(value.astype("datetime64[D]")) if distinct.dtype.kind == "M" else f"{value:.10g}"

    def between(sort: str, first: np.ndarray, end: np.ndarray, marks: np.ndarray) -> _Groups:
        inside, caught = patients_below[end] - patients_below[first], events_below[end] - events_below[first]

        def nearby(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            reach = np.maximum(inside[at] / 2, NEIGHBOURS)
            edges = np.array([patients_below[first[at]] - reach, patients_below[end[at]] + reach])
            low, high = edges.clip(0, patients_below[-1])
            below, up_to = np.interp([low, high], patients_below, events_below)
            return high - low - inside[at], up_to - below - caught[at]

        return _Groups(sort, inside, caught, lambda at: shown(marks[at]), nearby)

    repeated, cuts = np.flatnonzero(patients > 1), np.arange(1, len(distinct))
    yield between("number", repeated, repeated + 1, repeated)
    yield between("high", cuts, np.full_like(cuts, len(distinct)), cuts)
    yield between("low", np.zeros_like(cuts), cuts, cuts - 1)


def _telling(groups: _Groups, total: int, events: int) -> np.ndarray:
    """The positions of the groups that part the outcomes as no honest predictor does, chance aside."""
    inside, outside = groups.patients, total - groups.patients
    caught, others = groups.events, groups.patients - groups.events
    missed, spared = events - caught, total - events - others
    if events > USUAL_EVENT * total:
        caught, others, missed, spared = others, caught, spared, missed

    nearly_all = (NEARLY_ALL * others * outside <= spared * inside) & (
        caught >= SMALLEST_PART * (caught + missed)
    )
    no_events = (ALL_BUT_FREE * caught * outside <= missed * inside) & (others >= spared)
    pure = np.flatnonzero((nearly_all | no_events) & (caught * outside != missed * inside))
    pure = pure[_abrupt(groups, pure, total, events)]

    of_events, of_others = caught / (caught + missed), spared / (spared + others)
    copies = (np.minimum(of_events, of_others) >= COPY) | (np.maximum(of_events, of_others) <= 1 - COPY)
    return np.union1d(pure, np.flatnonzero(copies))


def _abrupt(groups: _Groups, at: np.ndarray, total: int, events: int) -> np.ndarray:
    """Whether each group's neighbours are like everybody else, and unlike the group beyond chance."""
    if groups.nearby is None:
        return np.ones(len(at), dtype=bool)
    inside, caught = groups.patients[at], groups.events[at]
    near, caught_near = groups.nearby(at)
    outside_rate = (events - caught) / (total - inside)
    approach = ratio(ratio(caught_near, near) - outside_rate, caught / inside - outside_rate)
    chance = _log_chance(inside, caught, inside + near, caught + caught_near)
    return (approach < ABRUPT) & (chance < np.log(STEP_CHANCE))


def _log_chance(
    patients: np.ndarray, caught: np.ndarray, total: np.ndarray | int, events: np.ndarray | int
) -> np.ndarray:
    """The hypergeometric chance of each count, which this far out is nearly all of Fisher's tail."""

    def ways(among: np.ndarray | int, chosen: np.ndarray) -> np.ndarray:
        return gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1)

    return ways(events, caught) + ways(total - events, patients - caught) - ways(total, patients)


def time_copies(values: np.ndarray, columns: Sequence[Column], time: np.ndarray) -> list[Notice]:
    """Warnings about coded predictors that are the follow-up time again, in another unit or rounded.

    With competing events such a column need not say who had the event, but it says who cannot have.
    """
    numbers = pd.DataFrame(values[:, [not column.levels for column in columns]])
    ranks, own = numbers.rank().to_numpy(), pd.Series(time).rank().to_numpy()
    found = []
    for column, rank in zip((column for column in columns if not column.levels), ranks.T, strict=True):
        known = ~np.isnan(rank)
        if known.sum() >= 20 and np.ptp(own[known]) and np.corrcoef(rank[known], own[known])[0, 1] > 0.95:
            found.append(Notice.of("leak.time", column.name))
    return found
