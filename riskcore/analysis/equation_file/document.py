"""A study becomes an `EquationFile`: its equation, and all that decides how other patients are read."""

from typing import Any

import numpy as np

from riskcore.analysis.equation_file.file import (
    Baseline,
    EquationFile,
    HazardStep,
    LinearPredictor,
    RecalibrationLine,
    StatedColumn,
    StatedFollowUp,
    StatedLkb,
    StatedMean,
    StatedSpec,
    Term,
)
from riskcore.analysis.equation_file.inputs import roles
from riskcore.analysis.explanation.parts import Parts
from riskcore.analysis.study import ReleasedStudy, StudyData, plain, require_released
from riskcore.data.cohort import Column
from riskcore.data.cohort.derived.compute import lineage
from riskcore.data.spec import Spec
from riskcore.models.risk.equation import Cause
from riskcore.models.risk.metadata import Profile
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.terms import Factor

#: The fields of `Column` that are keys of their own, and not of its `reading`.
_DESCRIBED = {"name", "kind", "label", "unit", "levels"}


def stated(study: ReleasedStudy, name: str | None = None) -> EquationFile:
    require_released(study)
    spec, metadata = _without_ids(study), study.model.metadata
    needed, derived = lineage([*study.model.columns, *roles(spec), *spec.excluded_on], spec.derived)
    read, own = {column.name: column for column in study.columns}, study.model.columns
    others = [_without_names(read[each], spec) for each in needed if each not in own]
    # A paper's examples no longer hold once its equation is updated.
    stale = {"fine_gray", "examples"} if study.has_cohort else {"fine_gray"}
    timed: Any = "fine-gray" if metadata.paper.fine_gray else "cox"
    return EquationFile(
        name=name or study.origin.name,
        kind="lkb" if study.model.lkb else timed if spec.follow_up else "logistic",
        **metadata.published.model_dump(exclude=stale, exclude_defaults=True) if metadata.published else {},
        synthetic=study.origin.built_on_synthetic,
        **spec.model_dump(include=StatedSpec.model_fields.keys() - {"derived"}, exclude_defaults=True),
        derived=derived,
        **_function(study.model, spec),
        **_recalibration(study.model),
        outcome_values=tuple(study.origin.outcome_values),
        columns=tuple(
            _column(each, read[each.name].levels, metadata.profiles[each.name]) for each in own.values()
        ),
        other_columns=tuple(_column(each, each.levels, Profile()) for each in others),
        means=tuple(
            StatedMean(column=row["column"], level=row["level"], mean=plain(row["mean"]), sd=plain(row["sd"]))
            for row in study.population.to_dict("records")
        ),
        # That the study met a detection limit decides how a later "<5" is read.
        warnings=tuple(
            each.without_cells()
            for each in study.notices
            if each.severity == "warning" or each.code == "detection_limit"
        ),
    )


def _function(model: RiskModel, spec: Spec) -> dict[str, Any]:
    """The keys that turn the inputs into a risk."""
    if model.lkb:
        own = model.lkb.model_dump(exclude={"intervals"}, exclude_none=True)
        return {"lkb": StatedLkb(**own, column=model.predictors[0].name)}
    parts = Parts.of(model)
    regression = dict(_regression(parts, parts.equation.causes[0]))
    return {"shrunken": not parts.equation.plain, **regression, **_over_time(parts, spec)}


def _without_ids(study: StudyData) -> Spec:
    """The spec, less the recipes that name patients. Those mean nothing elsewhere."""
    spec, own = study.spec, study.model.metadata.recipes
    ids = {spec.id, *(column.name for column in study.columns if column.kind == "identifier")}
    others = (each for each in spec.derived if each not in own and ids.isdisjoint(each.sources))
    return spec.model_copy(update={"derived": (*own, *others)})


def _without_names(column: Column, spec: Spec) -> Column:
    """Another cohort has ids and centres of its own, so the study's stay behind unless a rule needs them."""
    read = {*spec.excluded_on, *(source for recipe in spec.derived for source in recipe.sources)}
    if column.name != spec.id and (column.name != spec.centre or column.name in read):
        return column
    kept = column.model_dump(include={"name", "label", "missing_codes", "taken"})
    return Column(**kept, kind="identifier" if column.name == spec.id else "text")


def _column(column: Column, all_levels: tuple[str, ...], profile: Profile) -> StatedColumn:
    keys = column.model_dump(include=_DESCRIBED) | profile.model_dump(
        include={"typical", "whole"}, exclude_defaults=True
    )
    if profile.low is not None:
        keys["low"], keys["high"] = profile.covered
    if column.levels != all_levels:
        keys["all_levels"] = all_levels
    if reading := column.model_dump(mode="json", exclude={*_DESCRIBED, "sources"}, exclude_defaults=True):
        keys["reading"] = reading
    return StatedColumn(**keys)


def _regression(parts: Parts, cause: Cause) -> LinearPredictor:
    (intercept, *coefficients), (error, *errors) = cause.coefficients.tolist(), cause.errors.tolist()
    terms = tuple(
        Term(**_factors(parts, *factors), coefficient=coefficient, se=plain(se))
        for factors, coefficient, se in zip(parts.equation.terms.factors, coefficients, errors, strict=True)
    )
    # A Cox model's intercept only centres the linear predictor, and is no estimate.
    error = None if parts.equation.is_cox else plain(error)
    return LinearPredictor(intercept=intercept, intercept_se=error, terms=terms)


def _factors(parts: Parts, factor: Factor, times: Factor | None = None) -> dict[str, Any]:
    """The keys of a `TermFactor`, with those of the other in a product."""
    keys: dict[str, Any] = {
        "column": parts.predictors[parts.owner(factor)].name,
        "level": parts.level(factor),
    }
    if scale := parts.equation.terms.scales.get(factor.column):
        scale, curve = scale.terms[factor.curve]
        keys |= scale.model_dump(exclude={"knots"}, exclude_defaults=True)
        keys |= {"knots": scale.knots, "curve": curve} if curve else {}
    return keys | ({"times": _factors(parts, times)} if times else {})


def _over_time(parts: Parts, spec: Spec) -> dict[str, Any]:
    """The keys that only a Cox model has."""
    if spec.follow_up is None:
        return {}
    equation, horizons = parts.equation, parts.equation.horizons[parts.horizon_positions]
    keys = spec.follow_up.model_dump(include=set(StatedFollowUp.model_fields) - {"delayed_entry"})
    keys |= {"delayed_entry": True} if spec.late_entry else {}
    keys["horizons"] = horizons.tolist()
    keys["baseline"] = [
        Baseline(horizon=horizon, cumulative_hazard=hazard)
        for horizon, hazard in zip(horizons, parts.baselines(horizons)[0], strict=True)
    ]
    if parts.competes:
        keys["competing"] = _regression(parts, equation.causes[1])
    if parts.competes or spec.late_entry:
        times = np.union1d(equation.times[equation.times <= equation.horizons.max()], equation.horizons)
        keys["steps"] = [
            HazardStep(time=time, **dict(zip(("event", "competing"), hazards, strict=False)))
            for time, hazards in zip(times, parts.baselines(times).T, strict=True)
        ]
    return keys


def _recalibration(model: RiskModel) -> dict[str, Any]:
    """The key that only an updated model has."""
    if model.recalibration is None:
        return {}
    lines = zip(model.metadata.horizons, model.recalibration, model.competing_shift, strict=True)
    return {
        "recalibration": [
            RecalibrationLine(
                horizon=horizon,
                intercept=intercept,
                slope=slope,
                **{"competing_shift": plain(shift)} if model.equation and model.equation.causes[1:] else {},
            )
            for horizon, (intercept, slope), shift in lines
        ]
    }
