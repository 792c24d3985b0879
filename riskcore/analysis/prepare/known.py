"""A study's starting points among its predictors: their levels, their terms, and what stands in the way."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import prod
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.lkb import OrganDoses, with_geud
from riskcore.analysis.prepare.predictors import LeftOut
from riskcore.analysis.prepare.rare import common_values
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, Column
from riskcore.data.cohort.derived.recipes import Recipe
from riskcore.data.curves import Metric
from riskcore.data.spec import Spec
from riskcore.data.starting_point import KnownFactor, StartingPoint
from riskcore.models.risk.encoder import GIVEN, Encoder
from riskcore.models.risk.terms import Scale

if TYPE_CHECKING:
    from riskcore.models.regression.known import KnownSum, Piece


def with_known_doses(whole: Cohort, wanted: Iterable[Column]) -> tuple[Cohort, tuple[Recipe, ...]]:
    """The cohort with each gEUD among these columns that it lacks and its doses give, and their recipes."""
    recipes: tuple[Recipe, ...] = ()
    for column in (each for each in wanted if each.name not in whole.table and not each.sources):
        if (source := column.from_plan) and (metric := Metric.named(source.metric)).gives == "geud":
            with suppress(RiskcoreError):  # it stays absent, and is asked about
                organ = OrganDoses.of(whole, source.structure)
                if organ.alone is None and organ.source.alpha_beta == source.alpha_beta:
                    whole, own = with_geud(whole, organ, column, 1 / metric.at)
                    recipes += own
    return whole, recipes


def with_known_columns(whole: Cohort, spec: Spec) -> Cohort:
    """The cohort with a known model's doses, and with the levels that only that model has met."""
    whole = with_known_doses(whole, (each for start in spec.start_from for each in start.doses))[0]
    columns = {column.name: column for column in whole.columns}
    for start in spec.start_from:
        if not start.terms:
            raise RiskcoreError(
                f'These settings hold only the name of "{start.name}". Pick that model again.'
            )
        for name in start.inputs:
            levels, now = start.levels.get(name, ()), whole.column(name).levels
            later = {level for each in spec.start_from for level in each.named.get(name, ())}
            if bool(levels) != bool(now) or set(now) - {*levels, *later}:
                raise RiskcoreError(
                    f'"{name}" has changed since it was matched to "{start.name}". Pick that model again.'
                )
            wanted = {*columns[name].levels, *start.named.get(name, ())}
            if wanted > set(columns[name].levels):
                order = dict.fromkeys(each for each in (*levels, *columns[name].levels) if each in wanted)
                columns[name] = columns[name].model_copy(update={"levels": tuple(order)})
    return replace(whole, columns=tuple(columns.values()))


def check_starting_points(spec: Spec, cohort: Cohort, reasons: Mapping[str, LeftOut]) -> Iterator[Notice]:
    """What must be said of each, given the `reasons` for which columns are no predictors."""
    for start in spec.start_from:
        yield from start.notices
        if not (used := set(start.inputs) - set(reasons)):
            raise RiskcoreError(
                f'No input of "{start.name}" is a predictor. It takes {quoted(start.inputs, 12)}. Bring one'
                " back, or start from another model."
            )
        for name in (each for each in start.inputs if each not in used):
            yield Notice.of("known_input.unused", name, model=start.name, reason=reasons[name].reason)
        paired = {each.column for term in start.terms if len(term.factors) > 1 for each in term.factors}
        for name in paired.intersection((*spec.rises, *spec.falls)):
            raise RiskcoreError(
                f'"{name}" is in a product in "{start.name}", which could turn its direction round. Drop the'
                " direction."
            )
        if start.synthetic and not cohort.synthetic:
            yield Notice.of("known_synthetic", model=start.name)
    if (most := spec.max_predictors) and most < len(kept := set(spec.known_inputs) - set(reasons)):
        raise RiskcoreError(
            f"What is already known takes {len(kept)} predictors, so there cannot be at most {most}. Raise"
            " the limit, or leave some out."
        )


def common_only(
    spec: Spec, predictors: Sequence[Column], values: np.ndarray, people: np.ndarray | None
) -> np.ndarray:
    """The coded rows with a gap for each level that is kept only since a known model has it."""
    named = [j for j, column in enumerate(predictors) if column.name in spec.known_levels]
    values = values.copy() if named else values
    for j in named:
        values[~np.isin(values[:, j], list(common_values(pd.Series(values[:, j]), people))), j] = np.nan
    return values


def known_sum(
    start: StartingPoint, predictors: Sequence[Column], encoder: Encoder, stretch: float = 1
) -> "KnownSum":
    """A starting point over the encoded columns, with no term for a reference level."""
    from riskcore.models.regression.known import Piece

    position = {column.name: j for j, column in enumerate(predictors)}
    used = encoder.level != GIVEN
    at = {pair: i for i, pair in enumerate(zip(encoder.owner[used], encoder.level[used], strict=True))}

    def expanded(factor: KnownFactor) -> list[tuple[float, tuple["Piece", ...]]]:
        if (j := position.get(factor.column)) is None:
            return [(factor.usual, ())]
        if factor.level is None:
            return [(1, (Piece(int(np.argmax(encoder.owner == j)), Scale(**factor.scale), factor.curve),))]
        reference, *others = predictors[j].levels
        pieces = {level: (Piece(at[j, i]),) for i, level in enumerate(others, start=1)}
        if factor.level == reference:
            return [(1, ()), *((-1, each) for each in pieces.values())]
        return [(1, pieces[factor.level])] if factor.level in pieces else []

    found: dict[tuple[Piece, ...], np.ndarray] = defaultdict(
        lambda: 0 * np.array(start.terms[0].coefficients)
    )
    for term in start.terms:
        for parts in product(*map(expanded, term.factors)):
            pieces = tuple(piece for _, own in parts for piece in own)
            found[pieces] = found[pieces] + prod(weight for weight, _ in parts) * np.array(term.coefficients)
    return {
        pieces: stretch * each for pieces, each in found.items() if not pieces or np.abs(each).max() > 1e-12
    }
