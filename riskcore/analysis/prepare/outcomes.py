"""Both kinds of outcome as a label and a weight at each horizon."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count, listed, rows_text, significant
from riskcore.data.cohort import Cohort, as_text, match_level
from riskcore.data.spec import FollowUp, Spec
from riskcore.stats.metrics import censoring_reweigher, horizon_labels
from riskcore.stats.metrics.censoring import CENSORED, COMPETING, EVENT

#: The fewest patients, still followed at a horizon, who may stand in for those censored before it.
FEWEST_FOLLOWED = 10
_PLAIN_PAIRS = (("0", "1"), ("no", "yes"), ("false", "true"))


@dataclass(frozen=True)
class Outcomes:
    """One entry a patient. A yes/no outcome has the one horizon None, status 0 or 1, and no times."""

    status: np.ndarray
    time: np.ndarray
    sampling: np.ndarray
    #: Patients of one stratum share a censoring curve. Strata are numbered by how fast they are censored.
    stratum: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Outcomes":
        return Outcomes(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.status)

    @property
    def event(self) -> np.ndarray:
        return (self.status == EVENT).astype(int)

    def stratified(self, stratum: np.ndarray) -> "Outcomes":
        return replace(self, stratum=stratum)

    def followed(self, horizon: float) -> np.ndarray:
        """Who is known to be free of both events at the horizon."""
        return (self.time > horizon) | ((self.time == horizon) & (self.status == CENSORED))

    def at(self, horizon: float | None) -> tuple[np.ndarray, np.ndarray]:
        """Labels, and inverse probability of censoring weights (IPCW) from just these patients."""
        label = self.event if horizon is None else horizon_labels(self.time, self.status, horizon)[0]
        return label, self.reweigher(horizon)(self.sampling)

    def observed(self, horizons: Iterable[float | None]) -> tuple[float, ...]:
        """The observed risk by each horizon: the Aalen-Johansen estimate, or the share with the event."""
        return tuple(float(np.average(label, weights=weight)) for label, weight in map(self.at, horizons))

    def kinds(self, horizons: Sequence[float | None]) -> np.ndarray:
        """What folds are stratified by: the event by the first horizon, by the last, or not at all."""
        return 2 * self.at(horizons[0])[0] + self.at(horizons[-1])[0]

    def competing_at(self, horizon: float) -> tuple[np.ndarray, np.ndarray]:
        """Labels and weights for a competing event by the horizon, among those without the event by then."""
        event, weight = self.at(horizon)
        return ((self.status == COMPETING) & (self.time <= horizon)).astype(int), weight * (1 - event)

    def reweigher(self, horizon: float | None) -> Callable[[np.ndarray], np.ndarray]:
        """The function from sampling weights to final weights, which a bootstrap calls for each replicate."""
        if horizon is None:
            return lambda sampling: sampling
        parts = [
            (rows, censoring_reweigher(self.time[rows], self.status[rows], horizon))
            for rows in self.pooled_strata(horizon)
        ]

        def reweigh(sampling: np.ndarray) -> np.ndarray:
            weight = np.zeros(len(sampling))
            for rows, within in parts:
                weight[rows] = within(sampling[rows])
            return weight

        return reweigh

    def pooled_strata(self, horizon: float) -> list[np.ndarray]:
        """Neighbouring strata, pooled until each has enough patients who reach the horizon."""
        reach = np.bincount(self.stratum, self.followed(horizon))
        pool, pools, count = np.zeros(len(reach), dtype=int), 0, 0.0
        for stratum in reversed(range(len(reach))):
            pool[stratum], count = pools, count + reach[stratum]
            if count >= FEWEST_FOLLOWED:
                pools, count = pools + 1, 0.0
        pool = np.minimum(pool, max(pools - 1, 0))[self.stratum]
        return [np.flatnonzero(pool == each) for each in np.unique(pool)]


def rows_named(chosen: pd.Series) -> str:
    rows = chosen.index[chosen.to_numpy(bool)]
    return rows_text(rows)


def outcome_counts(cohort: Cohort, outcome: str) -> pd.Series:
    """How many patients have each value of the outcome, in the column's own order where it has one."""
    levels = cohort.column(outcome).levels
    counts = as_text(cohort.table[outcome]).value_counts().sort_index()
    return counts.reindex([level for level in levels if level in counts]) if levels else counts


def plain_event(values: Iterable[str]) -> str | None:
    """The event, where the values leave no doubt."""
    by_key = {value.strip().casefold(): value for value in values}
    return next((by_key[yes] for no, yes in _PLAIN_PAIRS if set(by_key) == {no, yes}), None)


def settle_outcome(cohort: Cohort, spec: Spec) -> Spec:
    """The spec with its event and censored values spelt as the cohort spells them. Nothing is guessed."""
    column, counts = cohort.column(spec.outcome), outcome_counts(cohort, spec.outcome)
    values = list(counts.index)
    found = listed(f'"{value}" ({count:,})' for value, count in counts.items())
    name = f'The outcome "{spec.outcome}"'
    if len(values) < 2 and not (spec.follow_up and values):
        held = f"only one value, {found}" if values else "no values"
        raise RiskcoreError(
            f"{name} has {held}. Choose a column with patients who had the event and who did not."
        )
    if len(values) > (12 if spec.follow_up else 2):
        raise RiskcoreError(
            f"{name} has {len(values):,} values: {found}. A yes/no outcome needs exactly two. Choose another"
            " column, correct the stray values, make a yes/no endpoint from it, or give a time column if it"
            " says how follow-up ended."
        )

    def spelt(value: str) -> str:
        level = match_level(value, values, column)
        if level is None:
            raise RiskcoreError(f'{name} has no value "{value}". Its values are {found}.')
        return level

    censored = tuple(map(spelt, spec.censored))
    others = [value for value in values if value not in censored]
    event = (
        spelt(spec.event)
        if spec.event
        else others[0]
        if censored and len(others) == 1
        else plain_event(values)
    )
    if event is None:
        raise RiskcoreError(f"{name} has the values {found}. Say which of them is the event.")
    if event in censored:
        raise RiskcoreError(f'"{event}" cannot mean both the event and censored. Say which it is.')
    return spec.model_copy(update={"event": event}).with_follow_up(censored=censored)


def read_outcomes(cohort: Cohort, spec: Spec) -> Outcomes:
    """Each row's status, time and weight. Every row must have an outcome, and the spec be settled."""
    value, patients = as_text(cohort.table[spec.outcome]), len(cohort.table)
    event, stratum, follow_up = (value == spec.event).to_numpy(bool), np.zeros(patients, int), spec.follow_up
    if follow_up is None:
        return Outcomes(event.astype(int), np.full(patients, np.nan), np.ones(patients), stratum)
    status = np.where(event, EVENT, np.where(value.isin(follow_up.censored), CENSORED, COMPETING))
    sampling = np.ones(patients)
    if follow_up.weight:
        weight = _numbers(cohort, follow_up.weight, "sampling weight")
        if (weight == 0).any():
            raise RiskcoreError(
                f'The sampling weight "{follow_up.weight}" is zero in {rows_named(weight == 0)}. Exclude'
                " those patients."
            )
        sampling = (weight / weight.mean()).to_numpy()
    return Outcomes(status, _time_followed(cohort, follow_up), sampling, stratum)


def _numbers(cohort: Cohort, name: str, role: str) -> pd.Series:
    cells = cohort.table[cohort.column(name).name]
    numbers = (
        cells if cells.dtype.kind == "f" else pd.to_numeric(as_text(cells), errors="coerce").astype(float)
    )
    if numbers.isna().all():
        raise RiskcoreError(
            f'The {role} "{name}" holds no numbers. Choose a numeric column, or derive one from two dates.'
        )
    for fault, rows in (("missing", ~np.isfinite(numbers)), ("negative", numbers < 0)):
        if rows.any():
            raise RiskcoreError(
                f'The {role} "{name}" is {fault} in {rows_named(rows)}. Correct the file, or exclude those'
                " patients."
            )
    return numbers


def _time_followed(cohort: Cohort, follow_up: FollowUp) -> np.ndarray:
    time = _numbers(cohort, follow_up.time, "time")
    if follow_up.entry:
        time = (time - _numbers(cohort, follow_up.entry, "entry age")).round(9)
        if (time < 0).any():
            raise RiskcoreError(
                f'Exit ("{follow_up.time}") comes before entry ("{follow_up.entry}") in'
                f" {rows_named(time < 0)}. Correct the file, or exclude those patients."
            )
    return time.to_numpy()


def last_usable(outcomes: Outcomes) -> float | None:
    """The latest time at which enough patients are still followed: 10, and 1 in 100 of the cohort."""
    needed = max(FEWEST_FOLLOWED, len(outcomes) // 100)
    return float(np.sort(outcomes.time)[-needed]) if len(outcomes) >= needed else None


def check_horizons(
    outcomes: Outcomes, horizons: Iterable[float], fewest_events: int = 1, who: str = "patients"
) -> None:
    """Refuse a horizon that the follow-up or the events cannot support, and name the limit."""
    horizons, limit = sorted(horizons), last_usable(outcomes)
    if limit is None:
        raise RiskcoreError(
            f"{len(outcomes)} {who} are too few to estimate a risk over time. It takes at least"
            f" {FEWEST_FOLLOWED}."
        )
    for horizon in (each for each in horizons if each > limit):
        followed = int((outcomes.time >= horizon).sum())
        cause = (
            f"only {followed} {who} are still followed"
            if followed
            else f"it is beyond the follow-up of the {who}, which ends at"
            f" {significant(outcomes.time.max(), 4)}"
        )
        raise RiskcoreError(
            f"The horizon {horizon:g} cannot be used: {cause}. The last usable horizon is"
            f" {np.floor(limit * 100) / 100:g}."
        )
    times = np.sort(outcomes.time[outcomes.status == EVENT])
    events = int((times <= horizons[0]).sum())
    if events < fewest_events:
        first = times[fewest_events - 1] if len(times) >= fewest_events else np.inf
        remedy = (
            f"The first usable horizon is {np.ceil(first * 100) / 100:g}."
            if first <= limit
            else "No horizon has that many."
        )
        raise RiskcoreError(
            f"The horizon {horizons[0]:g} cannot be used: the {who} have"
            f" {'only ' + count(events, 'event') if events else 'no events'} by then, and it takes at"
            f" least {fewest_events}. {remedy}"
        )


def horizon_table(outcomes: Outcomes, horizons: Iterable[float]) -> pd.DataFrame:
    """The `events` by each `horizon`, and the patients still `followed` at it."""
    rows = [
        (
            horizon,
            int(horizon_labels(outcomes.time, outcomes.status, horizon)[0].sum()),
            int(outcomes.followed(horizon).sum()),
        )
        for horizon in horizons
    ]
    return pd.DataFrame(rows, columns=["horizon", "events", "followed"])


def propose_horizons(outcomes: Outcomes, unit: str, fewest_events: int = 20) -> tuple[float, ...]:
    """Up to eight round times, from when enough events have happened until a tenth are still followed."""
    times, limit = np.sort(outcomes.time[outcomes.status == EVENT]), last_usable(outcomes)
    if limit is None or len(times) < fewest_events // 2:
        return ()
    first, last = (
        times[min(fewest_events, len(times)) - 1],
        min(limit, float(np.quantile(outcomes.time, 0.9))),
    )
    return round_times(max(first, 1e-6), last, unit)


def round_times(first: float, last: float, unit: str = "") -> tuple[float, ...]:
    """Up to eight, evenly spaced."""
    decimal = [factor * 10.0**power for power in range(-2, 5) for factor in (1, 2, 5)]
    for step in (*decimal[:7], 2, 3, 6, 12, 24, 60, 120, 240) if unit == "months" else decimal:
        grid = np.arange(np.ceil(first / step), np.floor(last / step + 1e-9) + 1) * step
        if len(grid) <= 8:
            return tuple(grid.round(6).tolist())
    return ()
