"""A kind of model is one declaration, and nothing takes it for another."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from riskcore import open_study, save_study
from riskcore.analysis.study import Table
from riskcore.models.risk import kinds
from riskcore.models.risk.function import RiskFunction
from riskcore.output.wording.model import model_answer
from tests.cohorts import yes_no_table
from tests.manuscripts import text_of


class Curve(RiskFunction):
    def __init__(self, encoder, arrays):
        self.slope = arrays["curve.slope"]

    def separate_risks(self, x):
        return expit(self.slope * x[:, :1])

    def competing(self, x):
        return np.zeros((len(x), 1))

    def deviations(self, x):
        return None


CURVE = kinds.Kind(
    name="curve",
    noun="curve",
    marker="curve.slope",
    build=Curve,
    phrase=lambda arrays, metadata: "a curve in one input",
    methods=lambda arrays, metadata, spec: "a curve drawn by hand.",
    as_rival="A curve",
    why_no_range="A curve has no errors",
)


def test_a_third_kind_is_stored_scored_and_described_as_itself(yes_no_study, monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, CURVE])
    arrays = {name: array for name, array in yes_no_study.model.arrays.items() if "equation." not in name}
    model = replace(yes_no_study.model, arrays=arrays | {"curve.slope": np.array(0.0)}).sealed()
    compared = (Table.CHOICE, Table.RESPONSE_CURVES)
    tables = {name: table for name, table in yes_no_study.tables.items() if name not in compared}
    made = replace(yes_no_study, model=model, tables=tables).with_summary(chosen_by=None)
    study = open_study(save_study(made))

    assert study.predict(yes_no_table(5))["risk"].tolist() == pytest.approx([0.5] * 5)
    assert (study.model.kind, study.model.has_range) == (CURVE, False)
    said = f"{model_answer(study)} {text_of(study)}"
    assert "Patients get a curve in one input" in said
    assert "The risk model is a curve drawn by hand." in said
    assert "ensemble" not in said
