"""Both kinds of outcome as a label and a weight at each horizon."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.times import known_numbers, read_times, rows_named
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count, listed, significant
from riskcore.data.cohort import Cohort, as_text, match_level
from riskcore.data.spec import Spec
from riskcore.stats.metrics import censoring_reweigher, horizon_labels
from riskcore.stats.metrics.censoring import (
    CENSORED,
    COMPETING,
    EVENT,
    FEWEST_FOLLOWED,
    cumulative_hazard,
    within_reach,
)

_PLAIN_PAIRS = (("0", "1"), ("no", "yes"), ("false", "true"))


@dataclass(frozen=True)
class Outcomes:
    """One entry a patient. A yes/no outcome has the one horizon None, status 0 or 1, and no times."""

    status: np.ndarray
    time: np.ndarray
    sampling: np.ndarray
    #: Patients of one stratum share a censoring curve. Strata are numbered by how fast they are censored.
    stratum: np.ndarray
    #: When each patient came to be at risk: 0, unless entry is delayed.
    entry: np.ndarray = field(default_factory=lambda: np.zeros(1))

    def __post_init__(self) -> None:
        if len(self.entry) != len(self.status):
            object.__setattr__(self, "entry", np.zeros(len(self.status)))

    def __getitem__(self, rows: np.ndarray) -> "Outcomes":
        return Outcomes(*(getattr(self, each.name)[rows] for each in fields(self)))

    def __len__(self) -> int:
        return len(self.status)

    @property
    def event(self) -> np.ndarray:
        return (self.status == EVENT).astype(int)

    def stratified(self, stratum: np.ndarray) -> "Outcomes":
        return replace(self, stratum=stratum)

    @property
    def curve_entry(self) -> np.ndarray | None:
        """The entries for a curve over time, if any is delayed. It starts once enough have entered."""
        return np.maximum(self.entry, np.sort(self.entry)[:FEWEST_FOLLOWED][-1]) if self.entry.any() else None

    def followed(self, horizon: float) -> np.ndarray:
        """Who has entered by the horizon, and is known to be free of both events at it."""
        reached = (self.time > horizon) | ((self.time == horizon) & (self.status == CENSORED))
        return reached & ((self.entry < horizon) | (self.entry == 0))

    def judged(self, horizon: float | None) -> np.ndarray:
        """Who counts at the horizon: everybody or, where entry is delayed, those `within_reach` of it."""
        if horizon is None or not self.entry.any():
            return np.ones(len(self), bool)
        return within_reach(self.time, self.status, horizon, self.entry)

    def judged_at(self, horizon: float | None) -> "Outcomes":
        """The outcomes with no sampling weight left for those who do not count at the horizon."""
        return replace(self, sampling=self.sampling * self.judged(horizon))

    def from_one_start(self, risk: np.ndarray, horizon: float) -> np.ndarray:
        """Risks from each patient's entry, as they would be from the first entry, so that they rank hazards.

        It is NaN for a patient after whose entry nobody had the event by the horizon.
        """
        if (entry := self.curve_entry) is None:
            return risk
        used = self.time > entry
        rows = entry[used], self.time[used], self.status[used] == EVENT
        whole = cumulative_hazard(*rows, horizon)
        own = whole - cumulative_hazard(*rows, entry)
        return np.where(own > 0, 1 - (1 - risk) ** (whole / np.maximum(own, 1e-12)), np.nan)

    def at(self, horizon: float | None) -> tuple[np.ndarray, np.ndarray]:
        """Labels, and inverse probability of censoring weights (IPCW) from just these patients."""
        label = self.event if horizon is None else horizon_labels(self.time, self.status, horizon)[0]
        weight = self.reweigher(horizon)(self.sampling)
        return (label * (weight > 0) if self.entry.any() else label), weight

    def observed(self, horizons: Iterable[float | None]) -> tuple[float, ...]:
        """The observed risk by each horizon: the Aalen-Johansen estimate, or the share with the event.

        Where entry is delayed, it is the average risk from each patient's own entry.
        """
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
        judged, delayed = self.judged(horizon), self.entry.any()
        parts = [
            (rows, censoring_reweigher(own.time, own.status, horizon, own.entry if delayed else None))
            for pool in self.pooled_strata(horizon)
            for rows in [pool[judged[pool]]]
            for own in [self[rows]]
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
    event = spelt(spec.event) if spec.event else stated_values(cohort, spec)[0]
    if event is None:
        raise RiskcoreError(f"{name} has the values {found}. Say which of them is the event.")
    if event in censored:
        raise RiskcoreError(f'"{event}" cannot mean both the event and censored. Say which it is.')
    return spec.model_copy(update={"event": event}).with_follow_up(censored=censored)


def stated_values(cohort: Cohort, spec: Spec) -> tuple[str | None, tuple[str, ...]]:
    """The event and the censored values, as far as the cohort has them. Nothing is refused."""
    column, values = cohort.column(spec.outcome), list(outcome_counts(cohort, spec.outcome).index)
    censored = tuple(filter(None, (match_level(value, values, column) for value in spec.censored)))
    others = [value for value in values if value not in censored]
    if spec.event:
        return match_level(spec.event, values, column), censored
    return others[0] if censored and len(others) == 1 else plain_event(values), censored


def endings(cohort: Cohort, spec: Spec) -> tuple[np.ndarray | None, np.ndarray]:
    """Which rows have the event, with NaN where that is unknown, and which end in an event of either kind.

    The first is None while the event is not named.
    """
    (event, censored), value = stated_values(cohort, spec), as_text(cohort.table[spec.outcome])
    had = (value == event).astype(float).where(value.notna()).to_numpy()
    ends = (value.notna() & ~value.isin(censored)).to_numpy() if spec.follow_up else had == 1
    return None if event is None else had, ends


def read_outcomes(cohort: Cohort, spec: Spec) -> Outcomes:
    """Each row's status, time and weight. Every row must have an outcome, and the spec be settled."""
    value, patients = as_text(cohort.table[spec.outcome]), len(cohort.table)
    event, stratum, follow_up = (value == spec.event).to_numpy(bool), np.zeros(patients, int), spec.follow_up
    if follow_up is None:
        return Outcomes(event.astype(int), np.full(patients, np.nan), np.ones(patients), stratum)
    status = np.where(event, EVENT, np.where(value.isin(follow_up.censored), CENSORED, COMPETING))
    sampling = np.ones(patients)
    if follow_up.weight:
        weight = known_numbers(cohort, follow_up.weight, "sampling weight", event)
        if (weight == 0).any():
            raise RiskcoreError(
                f'The sampling weight "{follow_up.weight}" is zero in {rows_named(weight == 0)}. Exclude'
                " those patients."
            )
        sampling = (weight / weight.mean()).to_numpy()
    time, entry = read_times(cohort, spec, event)
    return Outcomes(status, time, sampling, stratum, entry)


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
    if outcomes.entry.any() and events >= fewest_events:
        _check_reach(outcomes, horizons, fewest_events, who)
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


def _check_reach(outcomes: Outcomes, horizons: Iterable[float], fewest_events: int, who: str) -> None:
    for horizon in horizons:
        events, followed = int(outcomes.at(horizon)[0].sum()), int(outcomes.followed(horizon).sum())
        if events < fewest_events or followed < FEWEST_FOLLOWED:
            raise RiskcoreError(
                f"The horizon {horizon:g} cannot be used: of the {who} who entered in time to be followed to"
                f" it, {events:,} had the event and {followed:,} are still followed. It takes {fewest_events}"
                f" and {FEWEST_FOLLOWED}. Choose a horizon at which more are under observation."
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
    proposed = round_times(max(first, 1e-6), last, unit)
    if not outcomes.entry.any():
        return proposed
    observed = (each for each in proposed if outcomes.followed(each).sum() >= FEWEST_FOLLOWED)
    return tuple(each for each in observed if outcomes.at(each)[0].sum() >= min(fewest_events, len(times)))


def round_times(first: float, last: float, unit: str = "") -> tuple[float, ...]:
    """Up to eight, evenly spaced."""
    decimal = [factor * 10.0**power for power in range(-2, 5) for factor in (1, 2, 5)]
    for step in (*decimal[:7], 2, 3, 6, 12, 24, 60, 120, 240) if unit == "months" else decimal:
        grid = np.arange(np.ceil(first / step), np.floor(last / step + 1e-9) + 1) * step
        if len(grid) <= 8:
            return tuple(grid.round(6).tolist())
    return ()
