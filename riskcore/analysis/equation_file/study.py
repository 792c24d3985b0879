"""An equation file as a study, once the paper's worked examples come out right."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from importlib.metadata import version
from typing import Any, get_args

import numpy as np
import pandas as pd

from riskcore.analysis.equation_file.file import EquationFile, StatedExample, checked
from riskcore.analysis.equation_file.inputs import opposite, value_of
from riskcore.analysis.equation_file.model import published_model
from riskcore.analysis.evidence.population import describe_population
from riskcore.analysis.study import StudyData, Summary, Table
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed, number_text, quoted, significant
from riskcore.data.cohort import Column
from riskcore.data.cohort.columns.labels import name_words, readable
from riskcore.data.cohort.derived.recipes import TimeUnit
from riskcore.data.spec import FollowUp, Spec
from riskcore.models.risk.metadata import WorkedExample
from riskcore.models.risk.model import RiskModel

#: Papers round their coefficients, so an example may be off by this share of its risk, beyond its last digit.
ROUNDING = 0.01


def published_study(document: Mapping[str, Any]) -> StudyData:
    file = checked(document)
    model = _with_examples(published_model(file), file)
    spec = _spec(file, model)
    values = tuple(dict.fromkeys([*spec.censored, *_others(file), file.event]))
    numbers = dict.fromkeys((spec.time, spec.entry, spec.weight), "numeric")
    roles = {spec.outcome: "categorical", **numbers, spec.id: "identifier"}
    others = tuple(
        Column.model_validate(
            {"name": name, "kind": kind, "label": readable(name, numeric=False)[0]}
            | ({"levels": values} if name == spec.outcome else {})
            | ({"label": readable(name, numeric=True)[0], "unit": _unit(file)} if name == spec.time else {})
        )
        for name, kind in roles.items()
        if name and name not in model.columns
    )
    summary = Summary(
        cohort=file.name,
        synthetic=file.synthetic,
        patients=0,
        people=0,
        events=0,
        outcome_values=dict.fromkeys(values, 0),
        centres=None,
        held_out="cv",
        held_out_patients=0,
        held_out_events=0,
        held_out_words="no patients",
        model="equation",
        flow=(),
        finished=datetime.now(UTC),
        seconds=0.0,
        versions={name: version(name) for name in ("riskcore", "numpy", "pandas", "scipy")},
    )
    tables = {str(Table.POPULATION): describe_population(pd.DataFrame(), ())}
    return StudyData(spec, summary, file.warnings, (*model.metadata.columns, *others), model, tables)


def _others(file: EquationFile) -> tuple[str, ...]:
    """The outcome's other values, as far as they are known."""
    other = None if file.censored else opposite(file.event)
    return file.outcome_values or ((other,) if other else ())


def _unit(file: EquationFile) -> TimeUnit:
    """Unless it is stated, what the time column's name says."""
    named = (unit for unit in get_args(TimeUnit) if unit in name_words(file.time))
    return file.unit if "unit" in file.model_fields_set else next(named, file.unit)


def _spec(file: EquationFile, model: RiskModel) -> Spec:
    if file.event in file.censored:
        raise RiskcoreError(f'"{file.event}" cannot mean both the event and censored. Say which it is.')
    follow_up = None
    if file.kind == "cox":
        follow_up = FollowUp(
            **file.model_dump(include={"time", "entry", "weight", "is_age"}),
            unit=_unit(file),
            censored=file.censored or (opposite(file.event) or "censored",),
            horizons=tuple(filter(None, model.metadata.horizons)),
        )
    return Spec(
        **file.model_dump(include={"outcome", "event", "event_words", "by_when", "id"}),
        derived=file.derived,
        visits=file.visits,
        follow_up=follow_up,
        model="equation",
    )


def _with_examples(model: RiskModel, file: EquationFile) -> RiskModel:
    assert model.metadata.published
    examples = tuple(_worked(model, each) for each in file.examples)
    published = model.metadata.published.model_copy(update={"examples": examples})
    return replace(model, metadata=model.metadata.model_copy(update={"published": published}))


def _worked(model: RiskModel, example: StatedExample) -> WorkedExample:
    horizons, inputs = model.metadata.horizons, [column.name for column in model.inputs]
    horizon = horizons[0] if example.horizon is None and len(horizons) == 1 else example.horizon
    if horizon not in horizons:
        known = listed(number_text(each) for each in horizons if each) or "none"
        raise RiskcoreError(f"The worked example needs one of the equation's horizons ({known}). Give that.")
    if strange := [name for name in example.values if name not in inputs]:
        raise RiskcoreError(
            f"The worked example has {quoted(strange)}, but the inputs are {quoted(inputs, 12)}."
        )
    if absent := [name for name in inputs if name not in example.values]:
        raise RiskcoreError(f"The worked example has no value for {quoted(absent)}. Give every input.")
    plan = {
        name: value_of(model.columns[name], value, "In the worked example")
        for name, value in example.values.items()
    }
    risk = float(model.risks([plan])[0, horizons.index(horizon)])
    last_digit = 10.0 ** min(int(Decimal(repr(example.risk)).as_tuple().exponent), -2)
    if not abs(risk - example.risk) <= last_digit / 2 + ROUNDING * min(risk, 1 - risk):
        found = "no risk" if np.isnan(risk) else f"{significant(100 * risk)}%"
        raise RiskcoreError(
            f"The worked example does not come out right: the equation gives {found}, and the paper"
            f" {significant(100 * example.risk, 6)}%. Check each coefficient's sign and digits, the units,"
            " any centring, and the intercept or baseline."
        )
    return WorkedExample(values=plan, risk=example.risk, horizon=horizon)
