"""One patient: her risk, how sure it is, and why."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskcore.base.notices import Notice
from riskcore.models.risk.cautions import cautions, strange_levels
from riskcore.models.risk.model import Plan, RiskModel
from riskcore.models.risk.patient_risk import PatientRisk

#: The span of a risk is between these quantiles of so many draws of the unknown inputs.
SPAN_FROM, SPAN_TO, DRAWS = 0.1, 0.9, 256
#: One number would mislead where the span is wide, or fairly wide with one end so many times the other.
WIDE_SPAN, FAIRLY_WIDE_SPAN, SPAN_RATIO = 0.10, 0.05, 2.5
#: So many unknowns may be named as worth finding out, if each explains this share of the risk's variance.
MOST_WORTH_FINDING, WORTH_FINDING = 3, 0.04


@dataclass(frozen=True)
class Assessment:
    """One plan's risk, and how far the unknown inputs could move it. Each array has one entry a horizon."""

    risks: np.ndarray
    #: The middle 80% of the risks over plausible values of the unknown inputs.
    low: np.ndarray
    high: np.ndarray
    #: The unknown predictors that would settle most of that span at the last horizon.
    worth_finding: tuple[str, ...]
    notices: tuple[Notice, ...]

    def is_vague(self, horizon: int) -> bool:
        """Whether the unknown inputs move the risk so much that one number would mislead."""
        low, high = self.low[horizon], self.high[horizon]
        return bool(high - low >= WIDE_SPAN or (high - low >= FAIRLY_WIDE_SPAN and high >= SPAN_RATIO * low))


def assess(patient_risk: PatientRisk, plan: Plan) -> Assessment | None:
    """The risk with its span and warnings. None where too little is known: an average is nobody's risk."""
    model = patient_risk.model
    values = model.values([plan])
    if not model.gives_risk(values)[0]:
        return None
    x, surprise = model.encoder.fill_with_surprise(values)
    if np.isnan(values).any():
        x = np.vstack([x, model.encoder.draw(values[0], DRAWS)])
    risks = patient_risk.risks(x)
    low, high = np.quantile(risks, [SPAN_FROM, SPAN_TO], axis=0)
    worth = _worth_finding(model, x[1:], risks[1:, -1]) if len(x) > 1 else ()
    notices = (*strange_levels(model, plan), *cautions(model, [plan], values, surprise)[0])
    if patient_risk.still_well(x[:1])[0] < 0.15:
        notices += (Notice.of("few_remain"),)
    return Assessment(risks[0], np.minimum(low, risks[0]), np.maximum(high, risks[0]), worth, notices)


def _worth_finding(model: RiskModel, draws: np.ndarray, risks: np.ndarray) -> tuple[str, ...]:
    """The unknowns that explain most of the risk's variance, each from another linked group."""
    centred, moved = draws - draws.mean(axis=0), risks - risks.mean()
    explained = (centred.T @ moved) ** 2 / ((centred**2).sum(axis=0) * (moved @ moved) + 1e-12)
    best = dict.fromkeys(model.metadata.predictors, 0.0)
    for owner, share in zip(model.encoder.owner, np.nan_to_num(explained), strict=True):
        name = model.metadata.predictors[owner]
        best[name] = max(best[name], share)
    leaders = sorted(
        (max(group, key=best.__getitem__) for group in model.metadata.groups), key=lambda n: -best[n]
    )
    return tuple(name for name in leaders[:MOST_WORTH_FINDING] if best[name] > WORTH_FINDING)


def _with_whole_curves(model: RiskModel) -> list[tuple[str, ...]]:
    """The linked groups, with those joined that share one organ's dose-volume curve."""
    groups = list(model.metadata.groups)
    for curve in model.dose_volumes:
        joined = tuple(name for group in groups if curve.points.keys() & group for name in group)
        groups = [group for group in groups if not curve.points.keys() & group] + [joined]
    return groups


def reasons(patient_risk: PatientRisk, plan: Plan, horizon: int = 0) -> tuple[float, pd.DataFrame]:
    """The typical patient's risk, and each linked group's share of the way from it to this patient's.

    The shares are seeded permutation Shapley values of the final risk, so they add up exactly. The table
    has `predictors` (those of the group that are known, the most unusual first) and `change`. Groups of
    which nothing is known are one row with no predictors.
    """
    model = patient_risk.model
    values = model.values([model.typical, plan])
    typical, own = model.encoder.fill(values)
    position = {name: j for j, name in enumerate(model.metadata.predictors)}
    unusual = np.zeros(len(position))
    np.maximum.at(unusual, model.encoder.owner, np.abs(own - typical) / model.encoder.scale)
    players: dict[tuple[str, ...], list[int]] = {}
    for group in _with_whole_curves(model):
        known = sorted(
            (n for n in group if not np.isnan(values[1, position[n]])), key=lambda n: -unusual[position[n]]
        )
        if any(unusual[position[name]] > 0 for name in group):
            players.setdefault(tuple(known), []).extend(position[name] for name in group)
    player = np.zeros(len(position), dtype=int)
    for i, members in enumerate(players.values()):
        player[members] = i
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(max(len(players), 1)), (12, 1)), axis=1)
    turns = np.vstack([turns, turns.max() - turns])
    steps = np.arange(turns.shape[1] + 1)[None, :, None]
    joined: np.ndarray = turns[:, None, player[model.encoder.owner]] < steps
    x = np.reshape(np.where(joined, own, typical), (-1, len(own)))
    risks = patient_risk.risks(x)[:, horizon].reshape(len(turns), -1)
    change = np.take_along_axis(np.diff(risks, axis=1), turns, axis=1).mean(axis=0)
    table = pd.DataFrame({"predictors": list(players), "change": change[: len(players)]})
    return float(risks[0, 0]), table.sort_values("change", key=np.abs, ascending=False, ignore_index=True)
