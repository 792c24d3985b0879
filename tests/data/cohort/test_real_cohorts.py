"""Real files and cohorts, each against its known reading."""

import pandas as pd
import pytest

from riskcore.data.cohort import ReadOptions, match_level, read_cohort
from tests.data.cohort.helpers import kinds, notice, read_like, values


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("level_none", "symptoms", ["None", "Mild", None, "None", "Severe", "Mild"]),
        ("detection_limit", "crp", [2.5, 12, 300, 44, 7.5, 19]),
        ("words_in_numbers", "relapse", ["1", "0", None, "0", "1", "0", "0", "1"]),
        ("code_999", "weight_kg", [71, 99, 64, 83, 58, 102, 77, 90]),
        ("code_999", "age", [60, None, 72, 55, None, 48, 66, 59]),
        ("padded_ids", "record_id", ["001017", "1017", "000020"]),
        ("repeated_header", "BP (2)", [118, 140, 122]),
        ("day_first_dates", "treated", list(pd.to_datetime(["2020-04-03", "2020-04-13", "2019-12-01"]))),
        ("ambiguous_dates", "treated", ["03/04/2020", "05/06/2020", "01/12/2019"]),
        ("excel_europe", "Créatinine (µmol/L)", [80.5, 90.1, 101.25]),
        ("markup_in_names", "note", ["=1+1", "@home", "=1+1"]),
    ],
)
def test_made_up_files(shared, file, name, expected):
    cohort = read_cohort(shared / "inputs" / f"{file}.csv")
    assert values(cohort, name) == expected
    assert not cohort.proposals


@pytest.fixture
def read(shared):
    def read_file(name, shape):
        cohort = read_cohort(shared / "files" / name)
        assert cohort.table.shape == shape
        pd.testing.assert_frame_equal(read_like(shared / "files" / name, cohort.columns).table, cohort.table)
        return cohort

    return read_file


def test_stata(read):
    cohort = read("indo_rct_pep.dta", (602, 25))
    outcome = cohort.column("outcome")
    assert match_level("1", outcome.levels, outcome) == "yes"
    assert values(cohort, "outcome").count("yes") == 79
    assert list(cohort.table.query("mspep == 'yes'")["outcome"]) == ["yes"] * 40
    assert "601 patients" in notice(cohort, "repeated_ids").message


def test_spss(read):
    cohort = read("electric.sav", (240, 13))
    assert values(cohort, "DAYOFWK").count(None) == 130
    assert cohort.column("DAYOFWK").levels[:2] == ("SUNDAY", "MONDAY")
    assert cohort.column("AGE").label == "AGE AT ENTRY"


def test_sas_transport(read):
    assert read("adtte.xpt", (254, 26)).table["CNSR"].value_counts().to_dict() == {"0": 152, "1": 102}


def test_sas(read):
    assert values(read("adsl.sas7bdat", (24, 23)), "USUBJID")[9] == "987650.000010"


def test_notes_under_a_table(read):
    cohort = read("messy_aki.xlsx", (20, 15))
    assert (cohort.header_row, cohort.column("AV fistula").levels) == (5, ("No", "Yes"))
    assert cohort.column("HD catheter").levels == ("No", "Yes")


def test_two_row_header(read):
    cohort = read("messy_bp.xlsx", (20, 13))
    assert (values(cohort, "Visit 1 BP")[0], values(cohort, "Visit 3 HR")[0]) == ("167/92", 77)


def test_third_sheet(read):
    cohort = read("messy_uc.xlsx", (30, 37))
    assert (cohort.sheet, cohort.header_row) == (cohort.sheets[2], 7)


def test_redcap_longitudinal(read, shared):
    cohort = read("redcap_raw_longitudinal.csv", (18, 125))
    assert "3 patients" in notice(cohort, "repeated_ids").message
    assert {kinds(cohort)[name] for name in ("first_name", "last_name", "telephone_1", "email")} == {
        "identifier"
    }
    options = ReadOptions(merge_rows_by="study_id")
    assert len(read_cohort(shared / "files/redcap_raw_longitudinal.csv", options).table) == 3


def test_redcap_decimal_comma(read):
    cohort = read("redcap_raw_decimal_comma.csv", (4, 9))
    assert values(cohort, "height_comma") == values(cohort, "height_dot") == [1.54, 1.84, 1.95, 1.61]
    assert values(cohort, "weight_comma") == values(cohort, "weight_dot")


def test_redcap_labelled(read):
    cohort = read("redcap_labelled_REBUILT.csv", (5, 25))
    assert sum(name.startswith("Complete?") for name in cohort.table) == 3
    assert "\n" in values(cohort, "Comments")[3]
    assert cohort.columns[16].levels == ("Unchecked", "Checked")


def test_every_cohort_reads_as_pandas_reads_it(shared):
    paths = sorted((shared / "cohorts").glob("*.csv"))
    assert paths
    for path in paths:
        cohort = read_cohort(path)
        plain = pd.read_csv(path, dtype={"patient_id": str})
        expected = {name: "numeric" if plain[name].dtype.kind in "if" else "categorical" for name in plain}
        assert kinds(cohort) == expected | {"patient_id": "identifier"}
        pd.testing.assert_frame_equal(
            cohort.table.reset_index(drop=True), plain, check_dtype=False, rtol=1e-14
        )
        warned = [(each.column, len(each.rows)) for each in cohort.notices if each.severity == "warning"]
        assert warned == ([("fev1", 15)] if path.stem == "thoracic_surgery" else [])
