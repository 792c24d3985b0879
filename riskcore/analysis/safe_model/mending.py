"""A model that was stored without care for the fewest people, made safe with its risks within 0.001.

Its range, baselines and cuts are made coarser. If that is not enough, it loses its estimates of unknowns,
and with them any rare level. What changes a risk by more, or still rests on a few people, is refused.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from riskcore.analysis.prepare.rare import named_inputs
from riskcore.analysis.safe_model.cuts import SLACKS, with_round_cuts, with_round_thresholds
from riskcore.analysis.safe_model.levels import without_rare_levels
from riskcore.analysis.safe_model.traces import Inferred, Traces, traces
from riskcore.analysis.safe_model.withholding import (
    equations,
    with_encoder,
    with_equations,
    without_estimates,
)
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.base.privacy import fewest_people
from riskcore.models.risk.coarse import (
    PLAIN_STEPS,
    blurred,
    coarse_equation,
    coarse_incidence,
    event_times,
    round_times,
)
from riskcore.models.risk.encoder import NUMBER
from riskcore.models.risk.ends import rounded
from riskcore.models.risk.equation import Equation
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.profiles import coarse_surprise, with_common_steps

TOLERANCE = 0.001
#: Risks are compared on so many made-up patients, and on at most so many of the study's own.
_MADE_UP, _OWN = 200, 2000
#: Where one patient has this share of a number's variance, its covariances are little but her other values.
_DOMINANT = 0.8


def mended(study: StudyData) -> RiskModel:
    """Raises `RiskcoreError`, with the remedy, where it cannot be done."""
    old = _with_coarse_incidence(study)
    if old.metadata.published:
        return _marked(old, None)
    known = traces(study)
    _check_predictors(study, known)
    columns, recipes = named_inputs(
        old.metadata.columns, old.metadata.predictors, old.metadata.recipes, known.common, known.rows_each
    )
    model = replace(old, metadata=old.metadata.model_copy(update={"columns": columns, "recipes": recipes}))
    model, probes = _with_ranges(model, known), _probes(study)
    x = old.encoder.fill(probes)
    model = with_equations(model, partial(_coarse, known=known, x=x))
    dominated, has_rare = (
        _dominated(old, known),
        any(a.levels != b.levels for a, b in zip(old.predictors, model.predictors, strict=True)),
    )
    if has_rare or dominated.any():
        model = _without_moments(without_estimates(model), dominated)
    model, risks = with_round_thresholds(model), old.function.risks(x)
    for each in (model, without_estimates(model)) if model.estimates_unknowns else (model,):
        for slack in SLACKS:
            tried = with_round_cuts(each, known, slack)
            tried = _marked(without_rare_levels(tried, old) if has_rare else tried, known.people).sealed()
            # Other patients may move further than the probes, so bold rounding must keep well within it.
            allowed = TOLERANCE if slack == SLACKS[-1] else TOLERANCE / 3
            # An unknown input may now give no risk at all, which is not a wrong one.
            if not (np.abs(_risks(tried, old, probes) - risks) > allowed).any():
                return tried
    raise _refusal(study, "inexact", [])


def _marked(model: RiskModel, people: int | None) -> RiskModel:
    changes = {"fewest_people": fewest_people(), "people": people}
    return replace(model, metadata=model.metadata.model_copy(update=changes))


def _refusal(study: StudyData, why: str, names: list[str]) -> RiskcoreError:
    labels = [study.model.columns[name].label for name in names] or None
    refit = bool(study.patients and study.origin.learnt_here)
    return RiskcoreError(
        Notice.of("model_stays", why=why, names=labels, fewest=fewest_people(), refit=refit).message
    )


def _check_predictors(study: StudyData, known: Traces) -> None:
    """Refuse a predictor whose whole effect rests on a few people, or whose cut-points are record numbers."""
    model = study.model
    lone = [
        column.name
        for column, few in zip(model.predictors, known.few_differ, strict=True)
        if few
        or (column.levels and len(known.common[column.name]) < (2 if model.equation else len(column.levels)))
    ]
    if lone:
        raise _refusal(study, "few", lone)
    ids = [
        n.column for n in study.notices if n.code == "looks_like_id" and n.column in model.metadata.predictors
    ]
    if ids and model.equation is None:
        raise _refusal(study, "record_number", [str(name) for name in ids])


def _with_coarse_incidence(study: StudyData) -> RiskModel:
    model = study.model
    if (follow_up := study.spec.follow_up) is None:
        return model
    curves = model.arrays["incidence"]
    if patients := study.patients:
        own, people = patients.outcomes, patients.rows["patient"].to_numpy()
        events = [event_times(own.time, own.status == code, people) for code in (1, 2)]
    else:
        events = [Inferred(study).rises(curves[0], curve) for curve in curves[1:]]
    return replace(
        model, arrays=model.arrays | {"incidence": coarse_incidence(curves, events, follow_up.horizons)}
    )


def _coarse(equation: Equation, known: Traces, x: np.ndarray) -> Equation:
    if not equation.is_cox:
        return equation
    events = known.events(equation)
    # A shrunken equation's steps are even, and a plain one's are its patients' event times.
    offered = round_times(0, equation.horizons.max(), PLAIN_STEPS) if equation.plain else equation.times
    equation = coarse_equation(
        equation, events, offered, equation.times[1] if equation.entry is not None else 0, x
    )
    return (
        replace(equation, causes=tuple(map(blurred, equation.causes)))
        if isinstance(known, Inferred)
        else equation
    )


def _with_ranges(model: RiskModel, known: Traces) -> RiskModel:
    """With new profiles. A number is cut at its reach or, if somebody is beyond, where nobody can be."""
    encoder, metadata = model.encoder, model.metadata
    profiles, low, high = known.profiles(model), encoder.low.copy(), encoder.high.copy()
    for at in np.flatnonzero(encoder.level == NUMBER):
        if any(equation.entry == at for _, equation in equations(model)):
            continue
        name, far = metadata.predictors[encoder.owner[at]], (np.sqrt(known.rows) + 1) * encoder.scale[at]
        least, most = profiles[name].reach or (np.inf, -np.inf)
        if least > low[at]:
            least = max(rounded(encoder.mean[at] - far, far, np.floor).item(), -np.inf if low[at] < 0 else 0)
        if most < high[at]:
            most = rounded(encoder.mean[at] + far, far, np.ceil).item()
        low[at], high[at] = least, most

    def is_kept(name: str, value: object) -> bool:
        return not model.columns[name].levels or value in model.columns[name].levels

    implied = {
        name: {
            level: {other: value for other, value in values.items() if is_kept(other, value)}
            for level, values in levels.items()
            if is_kept(name, level)
        }
        for name, levels in metadata.implied.items()
    }
    columns = tuple(with_common_steps(column, profiles[column.name]) for column in metadata.columns)
    metadata = metadata.model_copy(update={"profiles": profiles, "implied": implied, "columns": columns})
    model = RiskModel(metadata, model.arrays | {"surprise": coarse_surprise(model.arrays["surprise"])})
    return with_encoder(model, replace(encoder, low=low, high=high))


def _dominated(model: RiskModel, known: Traces) -> np.ndarray:
    """For each encoded column, whether it is a number whose two extreme rows hold nearly all its variance."""
    encoder = model.encoder
    squares = (encoder.low - encoder.mean) ** 2 + (encoder.high - encoder.mean) ** 2
    return (encoder.level == NUMBER) & (known.rows_each * squares > _DOMINANT * known.rows * encoder.scale**2)


def _without_moments(model: RiskModel, dominated: np.ndarray) -> RiskModel:
    """The mean and the SD of a dominated number would give its extreme, so they come from its profile."""
    encoder = model.encoder
    mean, scale = encoder.mean.copy(), encoder.scale.copy()
    for at in np.flatnonzero(dominated):
        own = model.metadata.profiles[model.metadata.predictors[encoder.owner[at]]]
        mean[at], scale[at] = own.typical or 0, ((own.high or 0) - (own.low or 0)) / 4 or 1
    return with_encoder(model, replace(encoder, mean=mean, scale=scale))


def _probes(study: StudyData) -> np.ndarray:
    """Coded predictors: the study's own patients, and made-up ones, of whom half have gaps."""
    model, random = study.model, np.random.default_rng(0)
    encoder = model.encoder
    x = replace(encoder, estimates=np.array(True)).draw(np.full(len(model.predictors), np.nan), _MADE_UP)
    values = np.empty((_MADE_UP, len(model.predictors)))
    for j, column in enumerate(model.predictors):
        own = x[:, encoder.owner == j]
        values[:, j] = (
            (own + random.random(own.shape) / 2).argmax(axis=1) if len(column.levels) > 2 else own[:, 0]
        )
    values[::2][random.random(values[::2].shape) < 0.3] = np.nan
    values = np.vstack([values, model.arrays["check.values"]])
    if study.patients is None or not study.origin.learnt_here:
        return values
    table = study.patients.table
    return np.vstack([values, model.values(table[:: len(table) // _OWN + 1])])


def _risks(new: RiskModel, old: RiskModel, probes: np.ndarray) -> np.ndarray:
    """The new model's, for rows that are coded by the old one's levels."""
    values = probes.copy()
    for j, (was, now) in enumerate(zip(old.predictors, new.predictors, strict=True)):
        if was.levels:
            codes = np.array(
                [*(now.levels.index(x) if x in now.levels else np.nan for x in was.levels), np.nan]
            )
            values[:, j] = codes[np.nan_to_num(probes[:, j], nan=-1).astype(int)]
    return new.function.risks(new.encoder.fill(values))
