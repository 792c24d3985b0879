"""Changing a plan. Inputs that go together in the cohort move together, or the answer would mislead."""

from collections.abc import Collection, Mapping

import numpy as np

from riskcore.models.risk.dose_volume import DoseVolume, moved_curve
from riskcore.models.risk.encoder import LINKED, NUMBER
from riskcore.models.risk.model import Plan, RiskModel, Value, coded_plans
from riskcore.models.risk.orders import in_order
from riskcore.models.risk.patient_risk import PatientRisk

#: New values by column name. None makes an input unknown.
Changes = Mapping[str, Value | None]
#: An organ with under this share of the typical dose has no shape worth scaling up. Where a plan raises
#: one of its values more than so many times, it takes the typical shape.
SLIGHT_DOSE, STEEP_RISE = 0.1, 2
#: The significant digits of a number that follows another.
FOLLOWER_DIGITS = 4


def numbers(plan: Changes) -> dict[str, float]:
    return {name: float(value) for name, value in plan.items() if isinstance(value, float | int)}


def changed(
    model: RiskModel, plan: Plan, changes: Changes, linked: bool = True, fixed: Collection[str] = ()
) -> dict[str, Value]:
    """The plan with the changes made and, if `linked`, the inputs that follow them moved, bar the `fixed`."""
    changes = {**changes, **{name: plan.get(name) for name in fixed}}
    merged = {**plan, **(followers(model, plan, changes) if linked else {}), **changes}
    return {name: value for name, value in merged.items() if value is not None}


def followers(model: RiskModel, plan: Plan, changes: Changes) -> dict[str, Value | None]:
    """The new values of the known inputs that the changes take along.

    A number moves by its regression on the changed inputs, if it correlates with one of them. One organ's
    dose-volume columns move as one curve. A value that a level always brings in the cohort is set outright.
    No number leaves the cohort's range or breaks one of its orders. Unknown inputs need no moving, because
    they are estimated from the known ones.
    """
    made = {name: value for name, value in changes.items() if value is not None and value != plan.get(name)}
    if not made:
        return {}
    moved = _regressed(model, plan, made)
    brought = _brought(model, plan, made, moved)
    settled = {**brought, **changes}
    for curve in model.dose_volumes:
        moved |= _along(model, curve, plan, numbers(settled), moved)
    before = numbers(plan)
    moved = {
        name: _rounded(model, name, before[name], new)
        for name, new in moved.items()
        if name in plan and name not in settled
    }
    moved = in_order(model.metadata.orders, before, numbers({**plan, **settled}), moved)
    return {
        name: value
        for name, value in {**moved, **brought}.items()
        if name in plan and name not in changes and value != plan[name]
    }


def _brought(
    model: RiskModel, plan: Plan, made: Mapping[str, Value], moved: Collection[str]
) -> dict[str, Value | None]:
    """The values that the new levels always bring. What held only for an old level is now unknown."""
    found: dict[str, Value | None] = {}
    for name, value in made.items():
        implied = model.metadata.implied.get(name, {})
        for other in implied.get(str(plan.get(name)), {}):
            if other not in (*moved, *found) and _excludes(model, other, plan.get(other), name, value):
                found[other] = None
        found |= implied.get(str(value), {})
    return found


def _excludes(model: RiskModel, other: str, level: Value | None, name: str, value: Value) -> bool:
    """Whether, in the cohort, this level of `other` always goes with another value of `name`."""
    return model.metadata.implied.get(other, {}).get(str(level), {}).get(name, value) != value


def _bounds(model: RiskModel, name: str, old: float) -> tuple[float, float]:
    """The cohort's range, or as far beyond it as the patient already was."""
    low, high = model.metadata.profiles[name].low, model.metadata.profiles[name].high
    return -np.inf if low is None else min(low, old), np.inf if high is None else max(high, old)


def _rounded(model: RiskModel, name: str, old: float, new: float) -> float:
    if abs(new - old) < 1e-9:
        return old
    low, high = _bounds(model, name, old)
    new = float(round(new)) if model.metadata.profiles[name].whole else float(f"{new:.{FOLLOWER_DIGITS}g}")
    return min(max(new, low), high)


def _regressed(model: RiskModel, plan: Plan, made: Mapping[str, Value]) -> dict[str, float]:
    encoder, names = model.encoder, model.metadata.predictors
    if not model.estimates_unknowns:  # nor does it know which inputs go together
        return {}
    plans = [plan, {**plan, **made}]
    # Derived columns are slow to compute, and matter here only if they change or help to estimate a gap.
    plain = made.keys() <= plan.keys() and made.keys().isdisjoint(model.feeders)
    values = coded_plans(plans, model.predictors) if plain else model.values(plans)
    before, after = values
    # A derived predictor is changed with its inputs, which need not be predictors themselves.
    causes = np.flatnonzero((~np.isnan(after) & (before != after))[encoder.owner])
    if not causes.size:
        return {}
    step = np.diff(encoder.fill(values), axis=0)[0, causes] / encoder.scale[causes]
    spread = encoder.normal.columns(causes)
    shift = spread @ np.linalg.solve(spread[causes], step) * encoder.scale
    near = np.abs(encoder.correlations(causes[step != 0])).max(axis=1, initial=0) >= LINKED
    moved = {}
    for i in np.flatnonzero(near & (encoder.level == NUMBER)):
        name, old = names[encoder.owner[i]], before[encoder.owner[i]]
        if name in plan and not model.columns[name].sources:
            moved[name] = float(np.clip(old + shift[i], *_bounds(model, name, old)))
    return moved


def _along(
    model: RiskModel, curve: DoseVolume, plan: Plan, settled: dict[str, float], regressed: dict[str, float]
) -> dict[str, float]:
    """The curve's columns, where the changes reach any of them."""
    old = {name: value for name, value in numbers(plan).items() if name in curve.points}
    chosen = {name: value for name, value in settled.items() if name in curve.points}
    if chosen.items() <= old.items():  # reached from outside: one column leads, and the rest keep its curve
        reached = [name for name in curve.points if name in regressed and name not in chosen]
        if not reached:
            return {}
        lead = min(reached, key=lambda name: ("mean", "dose", "volume").index(curve.points[name].gives))
        chosen[lead] = regressed[lead]
    bounds = {name: _bounds(model, name, value) for name, value in old.items()}
    usual = {name: value for name, value in numbers(model.typical).items() if name in old}
    shape, shares = old, [old[name] / value for name, value in usual.items() if value]
    raised = any(value > STEEP_RISE * old.get(name, 0) for name, value in chosen.items())
    if shares and np.median(shares) < SLIGHT_DOSE and raised:
        shape = old | usual
    if all(curve.points[name].gives == "mean" for name in shape):
        return {}
    return moved_curve(curve, shape, chosen, bounds)


def sweep(
    patient_risk: PatientRisk, plan: Plan, name: str, linked: bool = True, fixed: Collection[str] = ()
) -> tuple[list[Value], np.ndarray]:
    """One input's levels, or values over the range that the cohort covers, and the risks at each."""
    model = patient_risk.model
    profile = model.metadata.profiles[name]
    points: list[Value] = list(model.columns[name].levels)
    if profile.low is not None and profile.high is not None:
        grid = np.linspace(profile.low, profile.high, 25)
        points = np.unique(grid.round() if profile.whole else grid).tolist()
    plans = [changed(model, plan, {name: point}, linked, fixed) for point in points]
    return points, patient_risk.risks(model.encoder.fill(model.values(plans)))
