"""A conversion is made, or advised, only where it is known to be right."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from riskcore import RiskcoreError, run_study
from riskcore.analysis.harmonise.units import conversion, differs
from riskcore.data.cohort import Column
from tests.later import LEAN

BILIRUBINS = ["bilirubin", "bili_mg_dl", "lab7", "lab8_mg_dl"]


def column(unit, name="x"):
    return Column(name=name, label=name, kind="numeric", unit=unit)


def liver_table(patients, seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({name: random.lognormal(0, 0.7, patients).round(2) + 0.05 for name in BILIRUBINS})
    table["stiffness (dB/m)"] = random.normal(250, 30, patients).round()
    return table.assign(died=(random.random(patients) < expit(table["bilirubin"] - 2.5)).astype(int))


@pytest.fixture(scope="module")
def liver_study():
    return run_study(liver_table(400, 0), outcome="died", plain=True, **LEAN)


@pytest.mark.parametrize(
    ("theirs", "ours", "factor"),
    [
        ("IU/L", "U/L", 1),
        ("mM", "mmol/L", 1),
        ("µM", "mmol/L", 0.001),
        ("mIU/mL", "IU/L", 1),
        ("µg/kg", "mg/kg", 0.001),
        ("ft", "cm", 30.48),
        ("kg/m^2", "g/m²", 1000),
        ("cm³", "L", 0.001),
    ],
)
def test_a_known_conversion(theirs, ours, factor):
    assert conversion(theirs, column(ours))(1.0) == pytest.approx(factor)
    assert differs(theirs, column(ours)) == (factor != 1)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("kg^9^9^9", "kg"),
        ("kg", "9**9**9**9"),
        ("kg/" * 5000 + "kg", "kg"),
        ("dB/m", "kg"),
        ("dB/cm", "dB/m"),
        ("mM", "mm"),
        ("%", "mmol/mol"),
        ("mg/kg", "mmol/mol"),
        ("mg/dL", "mmol/L"),
    ],
    ids=lambda each: each[:12],
)
def test_no_rule_leads_there(theirs, ours):
    assert conversion(theirs, column(ours)) is None


def test_a_ratio_of_two_substances_has_no_molar_mass():
    assert conversion("mg/dL", column("mmol/L", "calcium"))(4.008) == pytest.approx(1)
    assert conversion("mg/dL", column("mmol/L", "calcium_creatinine")) is None


def test_a_unit_that_cannot_be_converted_is_doubted_and_refused(liver_study):
    name, theirs = "stiffness (dB/m)", liver_table(100, 1)
    theirs[name] /= 100
    assert [each.column for each in liver_study.match(theirs).notices] == [name]
    with pytest.raises(RiskcoreError, match="cannot be converted"):
        liver_study.predict(theirs, mapping={"units": {name: "dB/cm"}})


@pytest.mark.parametrize("patients", [3, 25, 300])
@pytest.mark.parametrize("seed", range(1, 5))
def test_seventeen_times_is_never_taken_for_ten(liver_study, patients, seed):
    theirs = liver_table(patients, seed)
    theirs[BILIRUBINS] *= 17.1
    found = liver_study.match(theirs)
    right = {"factors": {"bilirubin": pytest.approx(1 / 17.1, 0.001)}, "units": {"bili_mg_dl": "µmol/L"}}
    for part, proposed in found.proposed.items():
        assert proposed == right[part]
    if patients == 300:
        assert found.proposed == right
        assert {each.column for each in found.notices} == set(BILIRUBINS)
