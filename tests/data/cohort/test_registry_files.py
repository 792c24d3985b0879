"""Files as registries export them, each with its right reading."""

import json

import pandas as pd
import pytest

from riskcore import collapse_visits, read_cohort


@pytest.fixture
def registry(shared):
    return shared / "inputs/registry"


def as_typed(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_visits_in_alphabetical_rows(registry):
    recipe = json.loads((registry / "visits_alphabetical.json").read_text())
    patients = collapse_visits(registry / "visits_alphabetical.csv", recipe).table.set_index("subject_id")
    assert patients.loc["S00", ["weight", "last_weight"]].tolist() == [72.8, 64.8]


def test_a_cancer_registrys_codes(registry):
    table, typed = read_cohort(registry / "seer_codes.csv").table, as_typed(registry / "seer_codes.csv")
    _, padded, plain, age, grade = (values for _, values in table.items())
    assert plain.isna().sum() == 42
    assert plain.dropna().tolist() == [n for n in typed["nodes_plain"].astype(int) if n < 95]
    assert padded.equals(plain)
    assert age.tolist() == typed[age.name].str[:2].astype(float).tolist()
    assert grade.isna().tolist() == typed["Grade"].isin(["Blank(s)", "Unknown"]).tolist()


def test_negative_codes(registry):
    table, typed = (read(registry / "negative_codes.csv") for read in (read_cohort, as_typed))
    for name in ("alcohol_frequency", "sleep_hours"):
        assert table.table[name].isna().tolist() == typed[name].isin(["-1", "-3"]).tolist()


def test_bracketed_gaps(registry):
    cohort = read_cohort(registry / "bracketed_gaps.csv")
    assert cohort.table["race"].isna().sum() == 105
    assert cohort.column("race").levels == ("ASIAN", "BLACK", "WHITE")


def test_procedure_codes(registry):
    cohort, typed = (read(registry / "procedure_codes.csv") for read in (read_cohort, as_typed))
    assert [column.kind for column in cohort.columns[1:]] == ["categorical"] * 4
    assert cohort.table.to_numpy().tolist() == typed.to_numpy().tolist()
    assert not cohort.proposals


def test_a_workbook_that_counts_from_1904(registry):
    dates = read_cohort(registry / "mac_1904.xlsx").table.set_index("patient_id")["surgery_date"]
    assert dates[["K2", "K3"]].tolist() == [pd.Timestamp("2019-03-23"), pd.Timestamp("2019-04-03")]


def test_spss_durations(registry):
    cohort = read_cohort(registry / "spss_duration.sav")
    assert cohort.table.set_index("id")["vent"][["10", "30"]].tolist() == [25.5, 75.5]
    assert cohort.column("vent").unit == "hours"
