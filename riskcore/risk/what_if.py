"""Changing a plan. Inputs that go together in the cohort move together, or the answer would mislead."""

from collections.abc import Collection, Mapping

import numpy as np

from riskcore.risk.encoder import LINKED, NUMBER
from riskcore.risk.model import Plan, RiskModel, Value
from riskcore.risk.patient_risk import PatientRisk

#: New values by column name. None makes an input unknown.
Changes = Mapping[str, Value | None]


def changed(
    model: RiskModel, plan: Plan, changes: Changes, linked: bool = True, fixed: Collection[str] = ()
) -> dict[str, Value]:
    """The plan with the changes made and, if `linked`, the inputs that follow them moved, bar the `fixed`."""
    moved = followers(model, plan, changes) if linked else {}
    merged = {**plan, **moved, **changes, **{name: plan.get(name) for name in fixed}}
    return {name: value for name, value in merged.items() if value is not None}


def followers(model: RiskModel, plan: Plan, changes: Changes) -> dict[str, Value | None]:
    """The new values of the known inputs that the changes take along.

    A number moves by its regression on the changed inputs, if it correlates with one of them. A value that
    a level always brings in the cohort is set outright. Unknown inputs need no moving, because they are
    estimated from the known ones.
    """
    made = {name: value for name, value in changes.items() if value is not None and value != plan.get(name)}
    moved: dict[str, Value | None] = dict(_regressed(model, plan, made)) if made else {}
    for name, value in made.items():
        implied = model.metadata.implied.get(name, {})
        for other in implied.get(str(plan.get(name)), {}):  # what held only for the old level is now unknown
            if other not in moved and _excludes(model, other, plan.get(other), name, value):
                moved[other] = None
        moved |= implied.get(str(value), {})
    return {
        name: value
        for name, value in moved.items()
        if name in plan and name not in changes and value != plan[name]
    }


def _excludes(model: RiskModel, other: str, level: Value | None, name: str, value: Value) -> bool:
    """Whether, in the cohort, this level of `other` always goes with another value of `name`."""
    return model.metadata.implied.get(other, {}).get(str(level), {}).get(name, value) != value


def _regressed(model: RiskModel, plan: Plan, made: Mapping[str, Value]) -> dict[str, Value]:
    encoder, names = model.encoder, model.metadata.predictors
    before, after = model.values([plan, {**plan, **made}])
    # A derived predictor is changed with its inputs, which need not be predictors themselves.
    causes = np.flatnonzero((~np.isnan(after) & (before != after))[encoder.owner])
    if not causes.size:
        return {}
    step = (encoder.fill(after[None]) - encoder.fill(before[None]))[0, causes] / encoder.scale[causes]
    spread = encoder.covariance
    shift = spread[:, causes] @ np.linalg.solve(spread[causes[:, None], causes], step) * encoder.scale
    near = np.abs(encoder.correlation[:, causes[step != 0]]).max(axis=1, initial=0) >= LINKED
    moved: dict[str, Value] = {}
    for i in np.flatnonzero(near & (encoder.level == NUMBER)):
        name, old = names[encoder.owner[i]], before[encoder.owner[i]]
        if name in plan and not model.columns[name].sources:
            new = float(np.clip(old + shift[i], min(encoder.low[i], old), max(encoder.high[i], old)))
            moved[name] = float(round(new)) if model.metadata.profiles[name].whole else float(f"{new:.4g}")
    return moved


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
