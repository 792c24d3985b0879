"""An equation file as a risk model: the same plain data as a fitted equation, less what takes a cohort."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from riskcore.analysis.equation_file.file import Entering, EquationFile, LinearPredictor
from riskcore.analysis.equation_file.inputs import factors, level_of, read_inputs
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed, number_text
from riskcore.data.cohort import Column
from riskcore.models.risk.encoder import NUMBER, Encoder
from riskcore.models.risk.equation import Cause, Equation
from riskcore.models.risk.metadata import ModelMetadata, Profile, Published
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.recalibrated import Recalibrated
from riskcore.models.risk.terms import Factor, Scale, Terms


def published_model(file: EquationFile) -> RiskModel:
    columns, profiles = read_inputs(file)
    used = {factor.column for factor in factors(file)}
    predictors = [column for column in columns if column.name in used]
    names = tuple(column.name for column in predictors)
    encoder = _encoder(file, predictors, profiles)
    equation = _equation(file, predictors, encoder)
    _check_ranges(equation.terms, encoder, names)
    metadata = ModelMetadata(
        columns=columns,
        predictors=names,
        recipes=file.derived,
        horizons=tuple(equation.horizons.tolist()) or (None,),
        average=(),
        short_form=names,
        profiles=profiles,
        groups=tuple((name,) for name in names),
        implied={},
        published=Published(source=file.source.strip(), population=file.population.strip()),
    )
    arrays = encoder.to_arrays() | equation.to_arrays()
    if equation.is_cox:  # between horizons, risk grows as it does for the baseline patient
        curves = equation.incidence(np.zeros((1, len(equation.causes))), equation.times)[:, 0]
        arrays["incidence"] = np.vstack([equation.times, curves])
    return _recalibrated(RiskModel(metadata, arrays).sealed(), file)


def _check_ranges(terms: Terms, encoder: Encoder, names: Sequence[str]) -> None:
    for at, scale in terms.scales.items():
        if np.isfinite(encoder.low[at]):
            values = np.linspace(encoder.low[at], encoder.high[at], 101)
            if (undefined := values[np.isnan(scale.basis(values)).any(axis=1)]).size:
                raise RiskcoreError(
                    f'The valid range of "{names[encoder.owner[at]]}" includes {undefined[0]:g}, which has'
                    " no such logarithm, root or power as a term takes. Check the term, or narrow the range."
                )


def _encoder(file: EquationFile, predictors: Sequence[Column], profiles: dict[str, Profile]) -> Encoder:
    """Its means and spreads only lay out made-up patients within the ranges, and estimate nobody's gaps."""
    rows = []
    for j, column in enumerate(predictors):
        low, high, levels = profiles[column.name].low, profiles[column.name].high, len(column.levels)
        if column.kind == "categorical":
            has_term = any(not level_of(f, column) for f in factors(file) if f.column == column.name)
            first = int(levels == 2 and not has_term)
            rows += [(j, level, 0.0, 1.0, 1 / levels, 0.5) for level in range(first, levels)]
        elif low is None or high is None:
            rows.append((j, NUMBER, -np.inf, np.inf, 0.0, 1.0))
        else:
            rows.append((j, NUMBER, low, high, (low + high) / 2, (high - low) / 6 or 1.0))
    owner, level, lowest, highest, mean, spread = map(np.array, zip(*rows, strict=True))
    return Encoder(
        owner,
        level,
        lowest,
        highest,
        mean,
        spread,
        np.eye(len(rows)),
        extrapolates=np.array(not file.shrunken),
        estimates=np.array(False),
    )


def _scale(uses: Sequence[Entering]) -> Scale:
    """Every way in which one number enters. A spline's straight term is that of its curved ones."""
    ways = list(dict.fromkeys(use.scale for use in uses))
    straight = {way.model_copy(update={"knots": ()}) for way in ways if way.knots}
    first, *others = (way for way in ways if way not in straight)
    return first.model_copy(update={"others": tuple(others)})


def _equation(file: EquationFile, predictors: Sequence[Column], encoder: Encoder) -> Equation:
    position = {column.name: j for j, column in enumerate(predictors)}
    encoded = {pair: at for at, pair in enumerate(zip(encoder.owner, encoder.level, strict=True))}
    scales = {
        at: _scale([use for use in factors(file) if position[use.column] == j])
        for (j, level), at in encoded.items()
        if level == NUMBER
    }

    def factor(use: Entering) -> Factor:
        j = position[use.column]
        if use.level is not None:
            return Factor(encoded[j, level_of(use, predictors[j])])
        at = encoded[j, NUMBER]
        ways = [
            (way if curve else way.model_copy(update={"knots": ()}), curve) for way, curve in scales[at].terms
        ]
        own = use.scale if use.curve else use.scale.model_copy(update={"knots": ()})
        return Factor(at, ways.index((own, use.curve)))

    found = [[tuple(map(factor, term.factors)) for term in each.terms] for each in file.regressions]
    for own, regression in zip(found, file.regressions, strict=True):
        seen: dict[tuple[Factor, ...], int] = {}
        for i, term in enumerate(own):
            if (first := seen.setdefault(tuple(sorted(term)), i)) != i:
                name = regression.terms[i].column
                raise RiskcoreError(f'Terms {first + 1} and {i + 1} ("{name}") are the same. Keep one.')
    terms = Terms(factors=tuple(dict.fromkeys(term for own in found for term in own)), scales=scales)
    times, horizons, hazards = _baselines(file)
    causes = tuple(
        _cause(regression, [terms.factors.index(term) + 1 for term in own], len(terms.factors), hazard)
        for regression, own, hazard in zip(file.regressions, found, hazards, strict=False)
    )
    return Equation(terms, causes, times, horizons, not file.shrunken, np.zeros((0, 2)), covaries=False)


def _cause(regression: LinearPredictor, at: list[int], terms: int, baseline: np.ndarray) -> Cause:
    coefficients, errors = np.zeros(terms + 1), np.full(terms + 1, np.nan)
    coefficients[[0, *at]] = [regression.intercept or 0.0, *(term.beta for term in regression.terms)]
    errors[[0, *at]] = np.array([regression.intercept_se, *(term.se for term in regression.terms)], float)
    return Cause(coefficients, np.diag(errors), baseline, np.zeros((0, terms + 1)), np.zeros(0))


def _baselines(file: EquationFile) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The times, the horizons, and both causes' cumulative hazards at those times."""
    if file.kind == "logistic":
        return np.zeros(0), np.zeros(0), np.zeros((1, 0))
    stated = sorted((each.horizon, each.hazard, 0.0) for each in file.baseline)
    rows = np.array(sorted((each.time, each.event, each.competing) for each in file.steps) or stated)
    horizons = np.unique(file.horizons or [each.horizon for each in file.baseline])
    if absent := np.setdiff1d(horizons, rows[:, 0]).tolist():
        raise RiskcoreError(
            f"There is no baseline at the horizon {listed(map(number_text, absent))}. Give it."
        )
    for before, after in pairwise(rows):
        if before[0] == after[0]:
            raise RiskcoreError(f"The baseline at {number_text(after[0])} is given twice. Keep one.")
        if (after < before).any():
            raise RiskcoreError(
                f"The baseline risk falls from {number_text(before[0])} to {number_text(after[0])}"
                f" {file.unit}, but a risk only grows. Check whether the figures are survivals or risks."
            )
    rows = np.vstack([np.zeros(3), rows]) if rows[0, 0] else rows
    return rows[:, 0], horizons, rows[:, 1:].T


def _recalibrated(model: RiskModel, file: EquationFile) -> RiskModel:
    if not file.recalibration:
        return model
    given = sorted(file.recalibration, key=lambda line: line.horizon or 0)
    if tuple(line.horizon for line in given) != model.metadata.horizons:
        raise RiskcoreError("The recalibration needs one line for each horizon of the equation. Give those.")
    lines = np.array([(line.intercept, line.slope) for line in given])
    shifts = np.nan_to_num(np.array([line.competing_shift for line in given], float), nan=-np.inf)
    update = Recalibrated(model.function, np.arange(len(lines)), lines, np.array([lines, lines]), shifts)
    return model.updated(update, (), {})
