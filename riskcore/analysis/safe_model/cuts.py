"""A stored model's winsorising limits, knots and cut-points, rounded as far as its risks allow.

A risk bends at each of them, so most can move only a little. One that is a patient's extreme must move.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from riskcore.analysis.safe_model.traces import Traces
from riskcore.analysis.safe_model.trees import Tree, with_trees
from riskcore.analysis.safe_model.withholding import with_equations
from riskcore.base.privacy import FEWEST_PEOPLE
from riskcore.models.risk.encoder import GIVEN, NUMBER
from riskcore.models.risk.ends import rounded
from riskcore.models.risk.equation import Equation
from riskcore.models.risk.metadata import Profile
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.terms import Scale

#: How far the rounding of one number may move the linear predictor, from the boldest try to the least.
SLACKS = (0.003, 0.0005, 0.00005)
#: A threshold of a tree keeps so many digits.
_THRESHOLD_DIGITS = 4


def with_round_cuts(model: RiskModel, known: Traces, slack: float) -> RiskModel:
    """Each number on the coarsest scale within the `slack`, or else on the nearest safe one."""

    old = known.study.model
    has_extremes = old.metadata.fewest_people < FEWEST_PEOPLE

    def change(equation: Equation) -> Equation:
        scales, terms = dict(equation.terms.scales), equation.terms
        coefficients = np.column_stack([cause.coefficients[1:] for cause in equation.causes])
        for at, scale in (
            (at, each) for at, each in terms.scales.items() if each.knots or each.low is not None
        ):
            name = model.metadata.predictors[model.encoder.owner[at]]
            extremes = old.encoder.low[at], old.encoder.high[at]
            grid = np.union1d(np.linspace(*extremes, 41), np.clip(extremes, scale.low, scale.high))
            own = coefficients[
                [i for i, term in enumerate(terms.factors) if [at] == [f.column for f in term]]
            ]
            alone = [has_extremes and known.is_alone(name, extreme) for extreme in extremes]
            for scales[at] in _coarser(scale, model.metadata.profiles[name], extremes, alone):
                if not own.size or np.abs((scales[at].basis(grid) - scale.basis(grid)) @ own).max() <= slack:
                    break
        return replace(equation, terms=terms.model_copy(update={"scales": scales}))

    return with_equations(model, change)


def _coarser(
    scale: Scale, profile: Profile, extremes: tuple[float, float], alone: list[bool]
) -> Iterator[Scale]:
    """Cut at the profile's ends, then ever nearer the old cuts, but never at an extreme that is `alone`."""
    ends, cuts = (profile.low, profile.high), (scale.low, scale.high)
    for to_ends, digits in ((True, 2), (True, 4), (False, 2), (False, 3), (False, 4), (False, 6)):
        changes: dict[str, object] = {}
        if len(set(knots := rounded(scale.knots, np.ptp(scale.knots or 0), digits=digits).tolist())) == len(
            knots
        ):
            changes["knots"] = tuple(knots)
        for i, (side, inner) in enumerate((("low", max), ("high", min))):
            cut, end = cuts[i], ends[i]
            if cut is None or end is None:
                continue
            is_one_patient = alone[i] and np.isclose(cut, extremes[i], rtol=1e-5) and end != extremes[i]
            near = cut if cut == end else rounded(cut, np.ptp(extremes), digits=digits).item()
            changes[side] = inner(near, end) if to_ends or is_one_patient else near
        yield scale.model_copy(update=changes)


def with_round_thresholds(model: RiskModel) -> RiskModel:
    """A tree's threshold is a patient's value, to its last digit. Rounded down, it still has her above it."""
    encoder = model.encoder
    taken = encoder.level != GIVEN
    spreads = np.where(encoder.level == NUMBER, 4 * encoder.scale, 1)[taken]

    def change(tree: Tree) -> Tree:
        own, is_split = np.array(tree["split_conditions"]), np.array(tree["left_children"]) >= 0
        lower = rounded(own, spreads[tree["split_indices"]], np.floor, _THRESHOLD_DIGITS)
        return {"split_conditions": np.where(is_split, lower, own).tolist()}

    return with_trees(model, change)
