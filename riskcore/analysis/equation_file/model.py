"""An equation file as a risk model: the same plain data as a fitted equation, less what takes a cohort."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from riskcore.analysis.equation_file.file import EquationFile, LinearPredictor, TermFactor
from riskcore.analysis.equation_file.inputs import FileColumns, level_positions
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed, number_text
from riskcore.data.cohort import Column
from riskcore.data.cohort.derived.compute import lineage
from riskcore.models.risk.encoder import NUMBER, Encoder
from riskcore.models.risk.equation import Cause, Equation
from riskcore.models.risk.lkb import Lkb, LkbParameters
from riskcore.models.risk.metadata import ModelMetadata, Profile, Published
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.recalibrated import Recalibrated
from riskcore.models.risk.terms import Factor, Scale, Terms


def published_model(file: EquationFile, columns: FileColumns) -> RiskModel:
    predictors = [column for column in columns.of_model if column.name in file.uses]
    names = tuple(column.name for column in predictors)
    encoder = _encoder(file, predictors, columns.profiles)
    metadata = ModelMetadata(
        columns=columns.of_model,
        predictors=names,
        recipes=lineage(names, file.derived)[1],
        horizons=file.spec.horizons,
        average=(),
        short_form=names,
        profiles=columns.profiles,
        groups=tuple((name,) for name in names),
        implied={},
        published=Published(
            source=file.source.strip(), population=file.population.strip(), fine_gray=file.kind == "fine-gray"
        ),
    )
    if file.lkb:
        lkb = Lkb(LkbParameters(**file.lkb.model_dump(exclude={"column"})), np.empty((0, 2)))
        return _recalibrated(RiskModel(metadata, encoder.to_arrays() | lkb.to_arrays()).sealed(), file)
    equation = _equation(file, predictors, encoder)
    _check_ranges(equation.terms, encoder, names)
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
            has_term = 0 in level_positions(column, file.uses[column.name]).values()
            first = int(levels == 2 and not has_term)
            rows += [(j, level, 0.0, 1.0, 1 / levels, 0.5) for level in range(first, levels)]
        elif low is None or high is None:
            rows.append((j, NUMBER, -np.inf, np.inf, 0.0, 1.0))
        else:
            last = max(high, file.spec.horizons[-1] or 0) if column.name == file.spec.late_entry else high
            rows.append((j, NUMBER, low, last, (low + high) / 2, (high - low) / 6 or 1.0))
    owner, level, lowest, highest, mean, spread = map(np.array, zip(*rows, strict=True))
    return Encoder(
        owner,
        level,
        lowest,
        highest,
        mean,
        spread,
        np.ones(len(rows)),
        loadings=np.empty((0, len(rows))),
        extrapolates=np.array(not file.shrunken or not _cuts_within_ranges(file, profiles)),
        estimates=np.array(False),
    )


def _cuts_within_ranges(file: EquationFile, profiles: dict[str, Profile]) -> bool:
    """Whether no term follows a number beyond its valid range, as one borrowed from a known model may."""
    limits = (
        (profiles[name].low, use.low, use.high, profiles[name].high)
        for name, uses in file.uses.items()
        for use in uses
        if use.level is None and profiles[name].low is not None
    )
    return all(None not in each and list(each) == sorted(each) for each in limits)  # type: ignore[type-var]


def _scale(uses: Sequence[TermFactor]) -> Scale:
    """Every way in which one number enters. A spline's straight term is that of its curved ones."""
    ways = list(dict.fromkeys(use.scale for use in uses)) or [Scale()]
    straight = {way.model_copy(update={"knots": ()}) for way in ways if way.knots}
    first, *others = (way for way in ways if way not in straight)
    return first.model_copy(update={"others": tuple(others)})


def _way(scale: Scale, curve: int) -> tuple[Scale, int]:
    """What tells one term of a number from another. Knots have no bearing on a spline's straight term."""
    return scale if curve else scale.model_copy(update={"knots": ()}), curve


def _equation(file: EquationFile, predictors: Sequence[Column], encoder: Encoder) -> Equation:
    encoded = {pair: at for at, pair in enumerate(zip(encoder.owner, encoder.level, strict=True))}
    scales: dict[int, Scale] = {}
    factors: dict[tuple[str, object], Factor] = {}
    for j, column in enumerate(predictors):
        name, uses = column.name, file.uses[column.name]
        if (at := encoded.get((j, NUMBER))) is None:
            factors |= {(name, n): Factor(encoded[j, i]) for n, i in level_positions(column, uses).items()}
        else:
            scales[at] = _scale(uses)
            factors |= {(name, _way(*way)): Factor(at, i) for i, way in enumerate(scales[at].terms)}
    found = [
        [
            tuple(factors[f.column, f.level or _way(f.scale, f.curve)] for f in term.factors)
            for term in each.terms
        ]
        for each in file.regressions
    ]
    for own, regression in zip(found, file.regressions, strict=True):
        seen: dict[tuple[Factor, ...], int] = {}
        for i, term in enumerate(own):
            if (first := seen.setdefault(tuple(sorted(term)), i)) != i:
                name = regression.terms[i].column
                raise RiskcoreError(f'Terms {first + 1} and {i + 1} ("{name}") are the same. Keep one.')
    terms = Terms(factors=tuple(dict.fromkeys(term for own in found for term in own)), scales=scales)
    times, horizons, hazards = _baselines(file)
    place = {term: i for i, term in enumerate(terms.factors, start=1)}
    causes = tuple(
        _cause(regression, [place[term] for term in own], len(place), hazard)
        for regression, own, hazard in zip(file.regressions, found, hazards, strict=False)
    )
    entry = next(
        (encoded[j, NUMBER] for j, c in enumerate(predictors) if c.name == file.spec.late_entry), None
    )
    return Equation(terms, causes, times, horizons, not file.shrunken, np.zeros((0, 2)), False, entry)


def _cause(regression: LinearPredictor, at: list[int], terms: int, baseline: np.ndarray) -> Cause:
    coefficients, errors = np.zeros(terms + 1), np.full(terms + 1, np.nan)
    coefficients[[0, *at]] = [regression.intercept or 0.0, *(term.beta for term in regression.terms)]
    errors[[0, *at]] = np.array([regression.intercept_se, *(term.se for term in regression.terms)], float)
    return Cause(coefficients, errors[:, None], baseline, np.zeros((0, terms + 1)), np.zeros(0))


def _baselines(file: EquationFile) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The times, the horizons, and both causes' cumulative hazards at those times."""
    if file.kind == "logistic":
        return np.zeros(0), np.zeros(0), np.zeros((1, 0))
    stated = sorted((each.horizon, each.hazard, 0.0) for each in file.baseline)
    rows = np.array(sorted((each.time, each.event, each.competing) for each in file.steps) or stated)
    horizons = np.array(file.spec.horizons)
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
