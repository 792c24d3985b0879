"""An equation file as a study, once the paper's worked examples come out right."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from riskcore.analysis.equation_file.centring import check_centring
from riskcore.analysis.equation_file.file import EquationFile, StatedExample, StatedMean
from riskcore.analysis.equation_file.inputs import read_columns, value_of
from riskcore.analysis.equation_file.model import published_model
from riskcore.analysis.equation_file.reading import checked
from riskcore.analysis.origin import Published
from riskcore.analysis.study import StudyData, Table
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed, number_text, quoted, significant
from riskcore.models.risk.metadata import WorkedExample
from riskcore.models.risk.model import RiskModel

#: Papers round their coefficients, so an example may be off by this share of its risk, beyond its last digit.
ROUNDING = 0.01


def published_study(document: Mapping[str, Any]) -> StudyData:
    file = checked(document)
    columns = read_columns(file)
    model = _with_examples(published_model(file, columns), file)
    notices = tuple(dict.fromkeys((*file.warnings, *check_centring(file, model))))
    origin = Published(name=file.name, synthetic=file.synthetic, outcome_values=file.known_outcomes)
    means = pd.DataFrame(map(dict, file.means), columns=list(StatedMean.model_fields))
    tables = {str(Table.POPULATION): means.astype({"mean": float, "sd": float}).assign(missing=np.nan)}
    return StudyData(file.spec, origin, notices, columns.of_study, model, tables if file.means else {})


def _with_examples(model: RiskModel, file: EquationFile) -> RiskModel:
    assert model.metadata.published
    examples = tuple(_worked(model, each) for each in file.examples)
    published = model.metadata.published.model_copy(update={"examples": examples})
    return replace(model, metadata=model.metadata.model_copy(update={"published": published}))


def _worked(model: RiskModel, example: StatedExample) -> WorkedExample:
    """The paper's patient in the model's terms. It is refused unless it gives her the paper's risk."""
    horizons, inputs = model.metadata.horizons, {column.name: column for column in model.inputs}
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
        name: value_of(inputs[name], value, "In the worked example") for name, value in example.values.items()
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
