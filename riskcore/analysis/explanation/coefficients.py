"""The coefficients of a study's plain regressions, as other software prints them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from riskcore.analysis.explanation.effects import RatioChoices
from riskcore.analysis.explanation.estimates import FITS, Estimates, kept_estimates, p_values
from riskcore.analysis.explanation.parts import Parts
from riskcore.analysis.study import StudyData, plain

#: Weights on a predictor's own terms, by their positions. A level's are its indicator less the reference's.
_Weights = Mapping[int, float]


def coefficients(study: StudyData, choices: RatioChoices) -> dict[str, list[dict[str, Any]]]:
    """For each fit, a row for each term of the event's regression. A fit that the study lacks has none.

    A number is per one of its own units, and a level is against the chosen reference.
    """
    parts, kept = Parts.of(study.model), kept_estimates(study)
    found: dict[str, list[dict[str, Any]]] = {fit: [] for fit in FITS}
    references = {j: choices.reference(column) for j, column in enumerate(parts.predictors)}
    for j, column in enumerate(parts.predictors):
        if own := kept.get(("alone", column.name)):
            size = len(own.coefficients) - 1
            for level, weights in _terms(parts, j, references[j], size).items():
                found["alone"].append(_row(own, column.name, level, {1 + i: w for i, w in weights.items()}))
    for fit in FITS[1:]:
        if own := kept.get((fit, "")):
            found[fit] = [_row(own, *term) for term in _together(parts, references)]
    return found


def _terms(parts: Parts, j: int, reference: int, size: int) -> dict[str | None, _Weights]:
    """By level, or by curve of a spline. The first level has no indicator."""
    if levels := parts.predictors[j].levels:
        return {
            level: {at - 1: sign for at, sign in ((i, 1), (reference, -1)) if at}
            for i, level in enumerate(levels)
            if i != reference
        }
    return {f"curve {i}" if i else None: {i: 1} for i in range(size)}


def _together(parts: Parts, references: Mapping[int, int]) -> list[tuple[str, str | None, _Weights]]:
    """Each term's column, level and weights. Beside a product, a term holds at its partner's reference."""
    groups, factors = parts.groups, parts.equation.terms.factors
    position = {frozenset(term): i for i, term in enumerate(factors, start=1)}
    own = {group[0]: [factors[i - 1][0] for i in at] for group, at in groups.items() if len(group) == 1}
    terms = {j: _terms(parts, j, references[j], len(own[j])) for j in own}

    def product(j: int, first: _Weights, k: int, second: _Weights) -> dict[int, float]:
        pairs = {frozenset((own[j][a], own[k][b])): first[a] * second[b] for a in first for b in second}
        return {position[pair]: weight for pair, weight in pairs.items() if pair in position}

    found: list[tuple[str, str | None, _Weights]] = []
    for j in own:
        for level, weights in terms[j].items():
            whole = {groups[j,][i]: weight for i, weight in weights.items()}
            for k in (each for each in parts.partners(j) if references[each]):
                whole |= product(j, weights, k, {references[k] - 1: 1})
            found.append((parts.predictors[j].name, level, whole))
    for j, k in (group for group in groups if len(group) > 1):
        name = f"{parts.predictors[j].name}*{parts.predictors[k].name}"
        found += [
            (name, "*".join(filter(None, (one, other))) or None, weights)
            for one, first in terms[j].items()
            for other, second in terms[k].items()
            if (weights := product(j, first, k, second))
        ]
    return found


def _row(estimates: Estimates, column: str, level: str | None, weights: _Weights) -> dict[str, Any]:
    contrast = np.zeros((1, len(estimates.coefficients)))
    contrast[0, list(weights)] = list(weights.values())
    estimate, error, freedom = estimates.contrasts(contrast)
    figures = {"coefficient": estimate, "se": error, "p": p_values(estimate, error, freedom)}
    return {"column": column, "level": level} | {name: plain(each.item()) for name, each in figures.items()}
