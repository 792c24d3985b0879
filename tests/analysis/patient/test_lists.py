"""Intervals for a list of patients, and two rows a patient."""

import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from riskcore import RiskcoreError, save_study
from riskcore.analysis.patient.pairs import differences, find_pairs
from riskcore.analysis.patient.view import PatientView
from riskcore.cli import app
from riskcore.models.risk.patient_risk import PatientRisk
from tests.later import predict


def test_a_lists_intervals_are_those_of_the_patient_page(time_study, tmp_path):
    plan = {"age": 70.0, "size_mm": 30.0}
    pd.DataFrame([plan, {"age": np.nan}]).assign(patient_id=["a", "b"]).to_csv(
        file := tmp_path / "a.csv", index=False
    )
    printed = CliRunner().invoke(app, ["predict", save_study(time_study), str(file), "--interval"]).stdout
    for table in (time_study.predict(file, interval=True), pd.read_csv(io.StringIO(printed))):
        assert list(table)[:5] == ["patient_id", "risk_2", "low_2", "high_2", "risk_5"]
        ends = [table.filter(like=end).iloc[0] for end in ("low", "high")]
        assert np.array(ends) == pytest.approx(PatientRisk(time_study.model).interval(plan))
        assert table.iloc[1, 1:-1].isna().all()


def test_an_interval_that_cannot_be_had_is_refused(ensemble_study):
    with pytest.raises(RiskcoreError, match="cannot say how sure"):
        ensemble_study.without_patients().predict(pd.DataFrame({"age": [60]}), interval=True)


def test_each_patients_fall_is_that_of_her_two_plans_whatever_the_order_of_rows(yes_no_study):
    table = pd.DataFrame(
        [("b", "old", 60, 50), ("a", "new", 45, 70), ("b", "new", 50, None), ("a", "old", 55, 70)]
        + [("c", "old", 50, 50)] * 2
        + [("d", "old", 50, 50), ("d", "new", None, None)],
        columns=["patient_id", "Plan", "mean_dose_gy", "age"],
    )
    found = predict(yes_no_study, table)
    pairs, notices = find_pairs(found)
    falls = differences(found, pairs, None)
    assert (pairs.plans, list(falls.index)) == (("old", "new"), ["b", "a", "d"])
    assert notices[0].message.startswith("There is no difference for 1 patient")
    patient, new = (
        PatientView(yes_no_study, {"mean_dose_gy": 55.0, "age": 70.0}, None),
        {"mean_dose_gy": 45.0, "age": 70.0},
    )
    assert falls.loc["a", "fall"] == pytest.approx(patient.risk - patient.assess(new).risks[0])
    assert list(-falls.loc["a", ["high", "low"]]) == pytest.approx(patient.difference_interval(new))
    assert "Only one of the two rows gives Age" in falls.loc["b", "notices"]
    assert falls.loc["d", ["fall", "low", "high"]].isna().all()
    assert find_pairs(predict(yes_no_study, table[:2])) == (None, [])
