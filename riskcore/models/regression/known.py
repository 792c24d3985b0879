"""An equation that starts from known ones: each one's linear predictor is one more column of the design.

Its coefficient scales the known model's own terms, so the result is still a sum of printable terms.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from riskcore.base.privacy import fewest_people
from riskcore.models.regression.design import Design, make_design
from riskcore.models.regression.likelihoods import Likelihood
from riskcore.models.regression.solver import Prior, S, Solution, averaged_by_evidence
from riskcore.models.risk.terms import Factor, Scale, Terms

#: The chance that a known model transports. The mean and SD of its coefficient if it does, and if not.
TRANSPORTS, IF_IT_DOES, IF_NOT = 0.85, (0.9, 0.2), (0.0, 0.3)
#: Beside a model that transports, local terms have less left to explain: their grid of s, and its median.
S_BESIDE, S_MEDIAN_BESIDE = np.append(0.1, S), 0.5
#: The local terms of its own inputs have these multiples of the others' prior SD, each as likely.
OWN_INPUTS = (0.3, 1.0)
#: Keeps the weights of nearly equal models steady.
_RIDGE = 0.1
#: A direction is held between so many values of its predictor.
_GRID = 60


class Piece(NamedTuple):
    """A factor of a known term: an encoded column, with the `way` that it takes a number. None is a level."""

    column: int
    way: Scale | None = None
    curve: int = 0


#: A known model: for each product of pieces, its coefficient for the event and for any competing events.
KnownSum = Mapping[tuple[Piece, ...], np.ndarray]


def with_sums(terms: Terms, sums: Sequence[KnownSum]) -> tuple[Terms, list[np.ndarray]]:
    """These terms followed by those that the sums add, and each sum's coefficients as terms by causes."""
    scales = dict(terms.scales)

    def factor(piece: Piece) -> Factor:
        if piece.way is None:
            return Factor(piece.column)
        wanted, scale = _told_apart(piece.way, piece.curve), scales.setdefault(piece.column, piece.way)
        if wanted not in (_told_apart(*each) for each in scale.terms):
            scale = scales[piece.column] = scale.model_copy(update={"others": (*scale.others, piece.way)})
        return Factor(piece.column, [_told_apart(*each) for each in scale.terms].index(wanted))

    found = [[tuple(sorted(map(factor, pieces))) for pieces in each] for each in sums]
    factors = dict.fromkeys([(), *terms.factors, *(term for own in found for term in own)])
    place, weights = {term: i for i, term in enumerate(factors)}, []
    for own, each in zip(found, sums, strict=True):
        weights.append(np.zeros((len(place), len(next(iter(each.values()))))))
        np.add.at(weights[-1], [place[term] for term in own], list(each.values()))
    return Terms(factors=tuple(factors)[1:], scales=scales), weights


def _told_apart(way: Scale, curve: int) -> tuple[Scale, int]:
    """Knots have no bearing on a spline's straight term."""
    return way if curve else way.model_copy(update={"knots": ()}), curve


@dataclass(frozen=True, kw_only=True)
class KnownDesign(Design):
    """Its last columns are the known linear predictors, centred."""

    #: For each of those: its known model, by position, and whether it is of the events that are fitted.
    source: np.ndarray
    is_apt: np.ndarray
    #: For each known model, which columns of `z` are the local terms of its inputs.
    inputs: np.ndarray

    def reversed(self) -> "KnownDesign":
        """For the competing events."""
        return replace(self, constraints=-self.constraints, is_apt=~self.is_apt)

    @property
    def scores(self) -> np.ndarray:
        return self.z[:, -len(self.source) :]


def _without_rare_levels(
    x: np.ndarray, categories: Sequence[Sequence[int]], people: np.ndarray | None
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """The rows as local terms learn from them, in which a level that only a known model can weigh is average.

    Also, by the first column of each category, which of its columns have too few people.
    """
    x, people = x.copy(), np.arange(len(x)) if people is None else people
    rare: dict[int, np.ndarray] = {}
    for columns in map(np.array, categories):
        own = x[:, columns]
        has = np.column_stack([own == 0, own == 1]) if len(columns) == 1 else own == 1
        few = np.array([len(set(people[rows])) < fewest_people() for rows in has.T])
        if (rows := has[:, few].any(axis=1)).any() and not rows.all():
            x[np.ix_(rows, columns)] = own[~rows].mean(axis=0)
        rare[columns[0]] = np.array([few.any()]) if len(columns) == 1 else few
    return x, rare


def known_design(
    sums: Sequence[KnownSum],
    x: np.ndarray,
    weight: np.ndarray,
    predictors: Sequence[Sequence[int]],
    categorical: np.ndarray,
    directions: np.ndarray,
    people: np.ndarray | None,
) -> KnownDesign:
    """As `make_design`, with the known models' columns. A direction binds the sum of all the terms."""
    used = [{piece.column for pieces in each for piece in pieces} for each in sums]
    inputs = np.array([[not own.isdisjoint(columns) for columns in predictors] for own in used])
    taken = inputs.any(axis=0)
    common, rare = _without_rare_levels(x, list(compress(predictors, taken & categorical)), people)
    local = make_design(common, weight, predictors, categorical, directions * ~taken, False, people=people)
    terms, weights = with_sums(local.terms, sums)
    scores = np.hstack(weights)
    values = terms(x) @ scores
    scores[0] -= (mean := np.average(values, axis=0, weights=weight))
    learns = np.ones(len(local.owner))
    for j, columns in enumerate(predictors):
        if columns[0] in rare:
            learns[local.owner == j] = ~rare[columns[0]]
    added = sparse.csr_array((len(scores) - local.back.shape[0], len(learns)))
    back = sparse.csr_array(sparse.hstack([sparse.vstack([local.back * learns, added]), scores]))
    more = (0, scores.shape[1])
    rows = [np.pad(local.constraints * learns, ((0, 0), more))]
    rows += [
        directions[j] * _rises(terms, x, predictors[j][0]) @ back
        for j in np.flatnonzero(directions * taken).tolist()
    ]
    constraints, owner = np.vstack(rows), np.pad(local.owner, more, constant_values=-1)
    return KnownDesign(
        terms,
        np.hstack([local.z * learns, values - mean]),
        back,
        np.pad(local.curved, more),
        owner,
        constraints[np.linalg.norm(constraints, axis=1) > 1e-9],
        source=np.array([i for i, each in enumerate(weights) for _ in each.T]),
        is_apt=np.array([not cause for each in weights for cause in range(each.shape[1])]),
        inputs=np.array([np.isin(owner, np.flatnonzero(each)) for each in inputs]),
    )


def _rises(terms: Terms, x: np.ndarray, column: int) -> np.ndarray:
    """What each term gains between neighbouring values of a column, in the cohort and well beyond it."""
    values, width = x[:, column], np.ptp(x[:, column]) or 1.0
    grid = np.linspace(values.min() - width, values.max() + width, _GRID)
    grid = np.union1d(grid, np.quantile(values, np.linspace(0, 1, _GRID)))
    rows = np.tile(x[0], (len(grid), 1))
    rows[:, column] = grid
    return np.diff(terms(rows), axis=0)


def _joint_weights(scores: np.ndarray) -> np.ndarray:
    """How much of each linear predictor to add up, if each is right as far as its own inputs go.

    The truth then covaries with each as that does with itself. So unrelated ones count whole, and equal ones
    share. The outcome plays no part.
    """
    covariance = scores.T @ scores
    own = np.diag(covariance) + 1e-12
    return np.linalg.solve(covariance + _RIDGE * np.diag(own), (1 + _RIDGE) * own).clip(0)


def _hypotheses(design: KnownDesign) -> Iterator[tuple[float, np.ndarray, Prior]]:
    """For each set of models that may transport: its chance, what scales the columns, and the prior."""
    apt, scores = np.flatnonzero(design.is_apt), design.scores
    for holds in map(np.array, product((True, False), repeat=len(apt))):
        chance = float(np.prod(np.where(holds, TRANSPORTS, 1 - TRANSPORTS)))
        mean, sd = (np.full(len(design.source), each) for each in IF_NOT)
        if not (held := apt[holds.astype(bool)]).size:
            yield chance, np.ones(len(design.owner)), Prior(mean=mean, sd=sd)
            continue
        mean[held], sd[held] = IF_IT_DOES[0] * _joint_weights(scores[:, held]), IF_IT_DOES[1]
        own = design.inputs[design.source[held]].any(axis=0)
        for share in OWN_INPUTS:
            prior = Prior(S_BESIDE, S_MEDIAN_BESIDE, mean, sd)
            yield chance / len(OWN_INPUTS), np.where(own, share, 1.0), prior


def averaged_over_trust(likelihood: Likelihood, design: KnownDesign, errors: bool) -> Solution:
    """The fits with each known model trusted and not, averaged by their evidence.

    The covariance is that of the mixture, so a range includes the doubt about how far a model transports.
    """
    fits = []
    for chance, scale, prior in _hypotheses(design):
        scaled = replace(design, z=design.z * scale, constraints=design.constraints * scale)
        fit = averaged_by_evidence(likelihood, scaled, errors, prior)
        fits.append(
            Solution(fit.coefficients * scale, fit.root * scale[:, None], fit.evidence + np.log(chance))
        )
    share = softmax([fit.evidence for fit in fits])
    mean = share @ np.array([fit.coefficients for fit in fits])
    if not errors:
        return Solution(mean, fits[0].root)
    roots = [
        np.sqrt(weight) * np.column_stack([fit.root, fit.coefficients - mean])
        for weight, fit in zip(share, fits, strict=True)
        if weight > 1e-4
    ]
    return Solution(mean, np.transpose(np.linalg.qr(np.hstack(roots).T, mode="r")))
