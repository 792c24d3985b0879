"""Curves over time in steps of at least five events.

Two neighbouring steps of one event each differ by that patient's relative hazard, which gives her away.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskcore.base.privacy import fewest_people
from riskcore.models.risk.ends import rounded
from riskcore.models.risk.equation import Cause, Equation

#: Where the horizons leave a smaller step, figures keep so many digits, too few to find a patient by.
DIGITS = 4
#: The steps of a plain regression end at some of so many round times.
PLAIN_STEPS = 200
#: Risks are matched on twice so many rows, unless they are this close already.
_ROWS, _CLOSE = 60, 0.0003


def event_times(time: np.ndarray, had: np.ndarray, people: np.ndarray | None = None) -> np.ndarray:
    """When each person who `had` an event first had it, in order."""
    order = np.flatnonzero(had)[np.argsort(time[had], kind="stable")]
    return time[order if people is None else order[np.sort(np.unique(people[order], return_index=True)[1])]]


def round_times(first: float, last: float, steps: int) -> np.ndarray:
    """The multiples of a round step between two times, about so many of them."""
    step = rounded(max(last - first, 1e-9) / steps, 0, np.ceil, digits=1).item()
    return (step * np.arange(np.floor(first / step) + 1, np.ceil(last / step))).round(12)


def step_ends(offered: np.ndarray, fixed: np.ndarray, events: np.ndarray) -> np.ndarray:
    """The `fixed` times, and those of the `offered` that leave five `events` in the step on each side.

    What happens at time 0 is a step of its own only if it is as large.
    """
    fewest, times = fewest_people(), np.union1d(offered[offered < fixed.max()], fixed)
    so_far = np.searchsorted(events, times, "right")
    by_next = np.searchsorted(events, fixed[np.searchsorted(fixed, times)], "right")
    kept, before = [], 0
    for time, count, until, is_fixed in zip(times, so_far, by_next, np.isin(times, fixed), strict=True):
        if is_fixed or min(count - before, until - count) >= fewest:
            kept.append(time)
            before = count if time or count >= fewest else 0
    return np.array(kept)


def coarse_curves(
    times: np.ndarray,
    curves: Sequence[np.ndarray],
    events: Sequence[np.ndarray],
    offered: np.ndarray,
    fixed: np.ndarray,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Cumulative `curves` at `times`, each made straight between the `step_ends` of its own `events`."""
    fewest, own_ends = fewest_people(), [step_ends(offered, fixed, own) for own in events]
    shared, found = np.unique(np.concatenate(own_ends)), []
    for curve, own, at in zip(curves, events, own_ends, strict=True):
        heights = np.where((at > 0) | ((own <= 0).sum() >= fewest), np.interp(at, times, curve), 0)
        found.append(np.interp(shared, at, heights))
    return shared, found


def coarse_equation(
    equation: Equation, events: Sequence[np.ndarray], offered: np.ndarray, first: float, x: np.ndarray | None
) -> Equation:
    """A Cox equation with coarse baselines, which are the same at its horizons. `events` are by cause.

    The risks of patients like the encoded rows `x` are kept as they were.
    """
    fixed, causes = np.union1d([0, first], equation.horizons), list(equation.causes)
    times, baselines = coarse_curves(equation.times, [c.baseline for c in causes], events, offered, fixed)
    for i, cause in enumerate(equation.causes):
        causes[i] = replace(cause, baseline=baselines[i])
        if cause.variance.size:
            variances = coarse_curves(equation.times, [cause.variance] * len(causes), events, offered, fixed)
            causes[i] = replace(causes[i], variance=variances[1][i])
    found = replace(equation, times=times, causes=tuple(causes))
    if x is not None and len(causes) > 1:
        found = _with_same_risks(
            found, equation, x, [step_ends(offered, fixed, own) for own in events], fixed
        )
    between = (np.diff(np.searchsorted(own, fixed[1:], "right"), prepend=0) for own in events)
    small = (((own > 0) & (own < fewest_people())).any() for own in between)
    pairs = zip(found.causes, small, strict=True)
    return replace(found, causes=tuple(blurred(cause) if is_small else cause for cause, is_small in pairs))


def _with_same_risks(
    coarse: Equation, exact: Equation, x: np.ndarray, own_ends: Sequence[np.ndarray], fixed: np.ndarray
) -> Equation:
    """With competing events a risk depends on which hazard comes first, and a straight step forgets that.

    So hazard is moved between the steps of each stretch from one `fixed` time to the next, as little as
    gives the exact risks back (least squares).
    """
    from scipy.optimize import least_squares

    linear, entry = exact.linear(x), exact.entries(x)
    # The highest hazards move most, so half of the rows are those.
    order = np.argsort(-linear.sum(axis=1), kind="stable")
    rows = np.union1d(order[:_ROWS], order[:: len(order) // _ROWS + 1])
    linear, entry = linear[rows], None if entry is None else entry[rows]
    wanted = exact.incidence(linear, exact.horizons, entry)[0]

    def moved(shifts: np.ndarray) -> Equation:
        causes, parts = [], np.split(shifts, [len(own_ends[0])])
        for cause, at, own in zip(coarse.causes, own_ends, parts, strict=True):
            steps = np.diff(np.interp(at, coarse.times, cause.baseline), prepend=0)
            stretch, new = np.searchsorted(fixed, at), steps * np.exp(own)
            new *= (np.bincount(stretch, steps) / np.maximum(np.bincount(stretch, new), 1e-300))[stretch]
            causes.append(replace(cause, baseline=np.interp(coarse.times, at, new.cumsum())))
        return replace(coarse, causes=tuple(causes))

    def errors(shifts: np.ndarray) -> np.ndarray:
        risks = moved(shifts).incidence(linear, exact.horizons, entry)[0]
        return np.append(risks - wanted, _CLOSE * shifts) / _CLOSE

    none = np.zeros(sum(map(len, own_ends)))
    return coarse if np.abs(errors(none)).max() < 1 else moved(least_squares(errors, none, max_nfev=6).x)


def blurred(cause: Cause) -> Cause:
    """With all that it holds by time or horizon rounded to `DIGITS`."""
    names = ("baseline", "variance", "centre", "baseline_error")
    return replace(cause, **{name: rounded(getattr(cause, name), 0, digits=DIGITS) for name in names})


def coarse_incidence(
    curves: np.ndarray, events: Sequence[np.ndarray], horizons: Sequence[float]
) -> np.ndarray:
    """A cohort's times, and its risks of the event and of competing ones, in coarse steps."""
    times, fixed = curves[0], np.union1d(curves[0, :1], horizons)
    times, risks = coarse_curves(times, list(curves[1:]), events, times, fixed)
    return np.vstack([times, *risks])
