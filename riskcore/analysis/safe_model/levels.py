"""A stored equation without the terms of its rare levels. Any other level keeps its risk."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod

import numpy as np

from riskcore.analysis.safe_model.withholding import with_encoder, with_equations
from riskcore.models.risk.encoder import Encoder
from riskcore.models.risk.ends import rounded
from riskcore.models.risk.equation import Cause, Equation
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.terms import Factor, Terms


def without_rare_levels(model: RiskModel, old: RiskModel) -> RiskModel:
    """`model` has the arrays of the `old` one, fewer levels in its columns, and no estimates of unknowns."""
    encoder, level = model.encoder, model.encoder.level.copy()
    kept = np.ones(len(level), bool)
    #: The column of each new reference level, with those of the levels beside it.
    references: dict[int, list[int]] = {}
    mean, scale = encoder.mean.copy(), encoder.scale.copy()
    for j, (was, now) in enumerate(zip(old.predictors, model.predictors, strict=True)):
        if was.levels == now.levels:
            continue
        columns = np.flatnonzero(encoder.owner == j)
        kept[columns] = np.isin(was.levels, now.levels)
        first, *others = own = columns[kept[columns]].tolist()
        level[own], references[first], kept[first] = range(len(own)), others, len(own) > 2
        mean[own] = rounded(mean[own] / mean[own].sum(), 0).clip(
            0.001, 0.999
        )  # or 1 less their sum would count the rest
        scale[own] = np.sqrt(mean[own] * (1 - mean[own]))
    arrays = {"level": level, "mean": mean, "scale": scale, "direction": encoder.directions}
    arrays |= {name: getattr(encoder, name) for name in ("owner", "low", "high", "covariance")}
    fewer: Encoder = replace(encoder, **{name: array[kept] for name, array in arrays.items()})
    model = with_equations(with_encoder(model, fewer), lambda each: _narrowed(each, kept, references))
    return replace(model, arrays=model.arrays | {"surprise": model.arrays["surprise"][kept]})


def _narrowed(equation: Equation, kept: np.ndarray, references: dict[int, list[int]]) -> Equation:
    """A new reference's indicator is 1 less those of the other levels, which take over its coefficient."""

    def parts(factor: Factor) -> Iterator[tuple[int, tuple[Factor, ...]]]:
        if factor.column in references:
            yield 1, ()
            yield from ((-1, (Factor(other),)) for other in references[factor.column])
        elif kept[factor.column]:
            yield 1, (factor,)

    terms = [(), *equation.terms.factors]
    left = [term for term in terms if all(kept[f.column] and f.column not in references for f in term)]
    turn = np.zeros((len(left), len(terms)))
    for i, term in enumerate(terms):
        for chosen in product(*map(parts, term)):
            turn[left.index(sum((own for _, own in chosen), ())), i] += prod(sign for sign, _ in chosen)

    def narrowed(cause: Cause) -> Cause:
        # A root of its own, since the rows of the old one would still show what the lost rows were.
        root = np.transpose(np.linalg.qr((turn @ cause.root).T, mode="r"))
        centre = cause.centre[:, [terms.index(term) for term in left]]
        return replace(cause, coefficients=turn @ cause.coefficients, root=root, centre=centre)

    place = (kept.cumsum() - 1).tolist()
    new = Terms(
        factors=tuple(tuple(Factor(place[f.column], f.curve) for f in term) for term in left[1:]),
        scales={place[column]: scale for column, scale in equation.terms.scales.items()},
    )
    entry = None if equation.entry is None else place[equation.entry]
    return replace(equation, terms=new, causes=tuple(map(narrowed, equation.causes)), entry=entry)
