"""Files as users save them, each against its right reading. See also test_real_cohorts."""

import pandas as pd
import pytest

from riskcore import RiskcoreError
from riskcore.data.cohort import ReadOptions, holds, read_cohort
from riskcore.data.cohort.derived.rules import Condition, Rule
from tests.data.cohort.helpers import codes, kinds, notice, values


@pytest.fixture
def read(shared):
    return lambda name, **options: read_cohort(shared / "inputs" / name, ReadOptions(**options))


def where(cohort, column, operator, value):
    return holds(Rule(conditions=(Condition(column=column, operator=operator, value=value),)), cohort)


def test_gaps_limits_and_words(read):
    cohort = read("level_none.csv")
    assert cohort.column("symptoms").levels == ("None", "Mild", "Severe")
    assert (kinds(cohort)["crp"], values(cohort, "crp").count(None)) == ("numeric", 1)
    cohort = read("detection_limit.csv")
    assert kinds(cohort)["age_band"] == "categorical"
    assert "half the limit" in notice(cohort, "detection_limit").message
    cohort = read("words_in_numbers.csv")
    assert (kinds(cohort)["potassium"], values(cohort, "potassium").count(None)) == ("numeric", 2)
    said = " ".join(each.message for each in cohort.notices)
    assert all(word in said for word in ("haemolysed", "not done", "UNK"))


def test_names_dates_and_codes(read):
    assert read("code_999.csv").column("age").missing_codes == ("999",)
    assert {"BP", "BP (2)"} <= set(read("repeated_header.csv").table)
    assert "ambiguous_date" in codes(read("ambiguous_dates.csv"))
    assert read("excel_europe.csv").table.shape == (3, 4)


def test_no_follow_up_is_no_grade(read):
    truth = where(read("no_follow_up.csv"), "dermatitis", ">=", "Grade 3")
    assert (truth.sum(), truth.count(), truth.isna().sum()) == (20, 160, 40)


def test_redcap_missing_codes(read):
    cohort = read("redcap_missing_codes.csv")
    assert cohort.table["died"].value_counts().to_dict() == {"0": 175, "1": 64}
    assert cohort.table[["smoker", "nyha"]].count().tolist() == [236, 235]
    assert kinds(cohort)["baseline_complete"] == "text"
    assert "status of a form" in notice(cohort, "text").message


def test_stata_dates(read):
    cohort = read("stata_date_formats.dta")
    assert list(kinds(cohort).values()) == ["date"] * 5
    first = cohort.table.iloc[0]
    assert first["surgery_date"] == pd.Timestamp("2015-03-01")
    assert (first["last_date"] - first["surgery_date"]).days == 365


def test_stata_float(read):
    cohort = read("stata_float.dta")
    assert [where(cohort, "creat", sign, "1.3").sum() for sign in ("=", ">=")] == [8, 16]


def test_sas_windows_text(read):
    cohort = read("sas_windows_text.xpt")
    assert (len(cohort.table), cohort.columns[0].title) == (3, "Creatinine (µmol/L)")


def test_hash_header_rows(read):
    cohort = read("hash_header_rows.txt")
    assert (len(cohort.table), cohort.header_row, cohort.columns[0].name) == (20, 5, "PATIENT_ID")


def test_diagnosis_codes(read):
    cohort = read("diagnosis_codes.csv")
    assert kinds(cohort)["diagnosis_code"] == "categorical"
    assert values(cohort, "diagnosis_code")[:8:3] == ["0389", "41401", "0414"]
    assert values(cohort, "diagnosis_code")[7] == "414"


def test_zero_for_missing(read):
    proposed = {each.column: each.override.missing_codes for each in read("zero_for_missing.csv").proposals}
    assert proposed["glucose"] == proposed["diastolic_bp"] == ("0",)


def test_far_future_date(read):
    cohort = read("far_future_date.csv")
    assert values(cohort, "date_of_death")[:2] == [pd.Timestamp("2020-05-01"), None]


@pytest.mark.parametrize(("file", "name"), [("russian_cp1251", "Пол"), ("japanese_cp932", "性別")])
def test_other_scripts(read, file, name):
    try:
        said = notice(read(f"{file}.csv"), "encoding_assumed").message
    except RiskcoreError as error:
        said = str(error)
    assert "hoose its encoding" in said
    assert read(f"{file}.csv", encoding=file.partition("_")[2]).columns[0].name == name
