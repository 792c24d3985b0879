"""An equation file: a study's whole equation as JSON takes it. docs/published.md gives its keys."""

import json
from typing import Any

import numpy as np

from riskcore.analysis.evidence.population import kinds_excluded
from riskcore.analysis.explanation.parts import Parts
from riskcore.analysis.study import StudyData, plain
from riskcore.data.cohort import Column, describe
from riskcore.models.risk.equation import Cause
from riskcore.models.risk.terms import Factor

_DESCRIBED = {"name", "kind", "label", "unit", "levels"}


def equation_document(study: StudyData, name: str | None = None) -> dict[str, Any]:
    parts, spec = Parts.of(study.model), study.spec
    equation, metadata = parts.equation, study.model.metadata
    found = {
        "name": name or study.summary.cohort,
        "kind": "cox" if equation.is_cox else "logistic",
        "outcome": spec.outcome,
        "event": spec.event,
        "outcome_values": list(study.summary.outcome_values),
        **spec.model_dump(include={"event_words", "by_when", "id"}, exclude_defaults=True),
        **_provenance(study),
        "shrunken": not equation.plain,
        **_regression(parts, equation.causes[0]),
    }
    if spec.follow_up:
        found |= spec.follow_up.model_dump(
            mode="json", include={"time", "censored", "unit", "is_age", "entry", "weight"}
        )
        found["horizons"] = list(study.horizons)
        hazards = parts.baselines(equation.horizons[parts.kept])[0].tolist()
        found["baseline"] = [
            {"horizon": horizon, "cumulative_hazard": hazard}
            for horizon, hazard in zip(study.horizons, hazards, strict=True)
        ]
    if parts.competes:
        times = np.union1d(equation.times[equation.times <= equation.horizons.max()], equation.horizons)
        found["competing"] = _regression(parts, equation.causes[1])
        found["steps"] = [
            {"time": time, "event": event, "competing": other}
            for time, event, other in np.vstack([times, parts.baselines(times)]).T.tolist()
        ]
    if (lines := study.model.recalibration) is not None:
        found["recalibration"] = [
            {"horizon": horizon, "intercept": intercept, "slope": slope}
            | ({"competing_shift": plain(shift)} if parts.competes else {})
            for horizon, (intercept, slope), shift in zip(
                study.horizons, lines.tolist(), study.model.competing_shift, strict=True
            )
        ]
    found["columns"] = [
        column.model_dump(mode="json", include=_DESCRIBED)
        | metadata.profiles[column.name].model_dump(exclude_defaults=True)
        | ({"reading": reading} if (reading := _reading(column)) else {})
        for column in metadata.columns
    ]
    return found | {"derived": [recipe.model_dump(mode="json") for recipe in metadata.recipes]}


def _reading(column: Column) -> dict[str, Any]:
    """Its codes, gaps and plausible range, by which the equation reads a file as its study does."""
    return column.model_dump(mode="json", exclude={*_DESCRIBED, "sources", "steps"}, exclude_defaults=True)


def _provenance(study: StudyData) -> dict[str, Any]:
    """What must travel with an equation. A paper's examples no longer hold once it is updated."""
    published, found = study.model.metadata.published, {}
    if published:
        found = published.model_dump(mode="json", exclude_defaults=True)
    if study.has_cohort:
        found.pop("examples", None)
    if rules := "; or where ".join(map(describe, kinds_excluded(study))):
        found["population"] = f"{found.get('population', '')} Not for patients where {rules}.".strip()
    if visits := study.spec.visits:
        found["visits"] = visits.model_dump(mode="json", exclude_defaults=True)
    if warnings := [each.without_cells().as_json() for each in study.notices if each.severity == "warning"]:
        found["warnings"] = warnings
    return found | ({"synthetic": True} if study.summary.built_on_synthetic else {})


def equation_file(document: dict[str, Any]) -> bytes:
    return (json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def _regression(parts: Parts, cause: Cause) -> dict[str, Any]:
    (intercept, *coefficients), (error, *errors) = cause.coefficients.tolist(), cause.errors.tolist()
    terms = [
        _factor(parts, first)
        | {"coefficient": coefficient, "se": plain(se)}
        | ({"times": _factor(parts, second[0])} if second else {})
        for (first, *second), coefficient, se in zip(
            parts.equation.terms.factors, coefficients, errors, strict=True
        )
    ]
    # A Cox model's intercept only centres the linear predictor, and is no estimate.
    return {
        "intercept": intercept,
        "intercept_se": None if parts.equation.is_cox else plain(error),
        "terms": terms,
    }


def _factor(parts: Parts, factor: Factor) -> dict[str, Any]:
    found: dict[str, Any] = {
        "column": parts.predictors[parts.owner(factor)].name,
        "level": parts.level(factor),
    }
    if scale := parts.equation.terms.scales.get(factor.column):
        scale, curve = scale.terms[factor.curve]
        found |= scale.model_dump(exclude={"knots"}, exclude_defaults=True)
        if curve:
            found |= {"knots": list(scale.knots), "curve": curve}
    return found
