"""How the cells of one column are read."""

import pandas as pd
import pytest

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Override, ReadOptions, match_level, read_cohort
from tests.data.cohort.helpers import codes, column_of, kinds, notice, read, upload, values


def test_none_is_a_level_and_na_is_a_gap():
    cohort = read("id,pain,urea\n1,Severe,5\n2,None,NA\n3,,8\n4,Mild,11\n5,None,21\n6,mild ,6\n")
    assert cohort.column("pain").levels == ("None", "Mild", "Severe")
    assert values(cohort, "pain") == ["Severe", "None", None, "Mild", "None", "Mild"]
    assert values(cohort, "urea") == [5, None, 8, 11, 21, 6]


def test_detection_limits_are_numbers_and_bands_are_not():
    cohort = read("id,psa,band\n1,<0.2,<40\n2,4,40-60\n3,>100,>60\n4,17,<40\n5,2.5,<40\n6,≤ 1,40-60\n")
    assert values(cohort, "psa") == [0.1, 4, 100, 17, 2.5, 0.5]
    assert "half the limit" in notice(cohort, "detection_limit").message
    assert cohort.column("band").levels == ("<40", "40-60", ">60")


def test_words_among_numbers_become_gaps_and_are_listed():
    cohort = read("id,k,died\n1,4.2,0\n2,clotted,1\n3,3.9,UNK\n4,not done,0\n5,5.1,1\n6,4.5,0\n")
    assert values(cohort, "k") == [4.2, None, 3.9, None, 5.1, 4.5]
    assert values(cohort, "died") == ["0", "1", None, "0", "1", "0"]
    said = " ".join(notice.message for notice in cohort.notices if notice.quotes_cells)
    assert all(word in said for word in ("clotted", "not done", "UNK"))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["80,5", "1,234", "7"], [80.5, 1.234, 7]),
        (["1.234,5", "2.000", "12"], [1234.5, 2000, 12]),
        (["1,234.5", "2,000", "1,000,000"], [1234.5, 2000, 1e6]),
        (["1\u00a0234,5", "2 000", "1'500"], [1234.5, 2000, 1500]),
        (["0.123", "1.234"], [0.123, 1.234]),
        (["−2.5", "+3", "1.5E3", ".5", "\uff11\uff12"], [-2.5, 3, 1500, 0.5, 12]),
        (["70 kg", "81kg", "65", "150 lb", "90 kg"], [70, 81, 65, None, 90]),
        (["70", "81", "150 lb", "65"], [70, 81, None, 65]),
        (["2.5", "inf", "#DIV/0!", "3.5", "4.5"], [2.5, None, None, 3.5, 4.5]),
    ],
)
def test_spellings_of_numbers(cells, expected):
    assert values(column_of(cells)) == expected


@pytest.mark.parametrize(("mark", "expected"), [(",", [1.234, 12.5]), (".", [1234, 12500])])
def test_an_ambiguous_mark_is_asked_about(mark, expected):
    cohort = column_of(["1,234", "12,500"])
    assert (cohort.column("x").kind, cohort.column("x").question) == ("text", "decimal")
    asked = notice(cohort, "ambiguous_number")
    assert (asked.severity, asked.quotes_cells) == ("warning", True)
    assert '"1,234" in row 2' in asked.message
    assert values(column_of(["1,234", "12,500"], decimal=mark)) == expected


def test_other_columns_settle_a_mark_with_a_notice():
    cohort = read("id;x;y\n1;1.234;2,5\n2;850;3,75\n")
    assert values(cohort) == [1234, 850]
    assert "thousands" in notice(cohort, "decimal_mark").message
    assert values(read("id,x\n1,1.234\n2,2.345\n")) == [1.234, 2.345]
    assert read("id,x\n1,1.234\n2,850\n").column("x").question == "decimal"


@pytest.mark.parametrize(
    "cells",
    [
        ["05/06/2021", "25/06/2021"],
        ["6/5/2021", "6/25/2021"],
        ["05.06.21", "25.06.21"],
        ["2021/06/05", "2021-06-25T00:00:00Z"],
        ["5 June 2021", "Jun 25th, 2021"],
        ["05JUN2021", "25-Jun-21"],
        ["5. Juni 2021", "25 juin 2021"],
        ["2021-06-05", "44372"],
    ],
)
def test_spellings_of_dates(cells):
    assert values(column_of(cells)) == [pd.Timestamp("2021-06-05"), pd.Timestamp("2021-06-25")]


def test_times_of_day_and_impossible_dates():
    cohort = column_of(["2021-06-05 1:30 PM", "2021-06-05 00:10:05", "2021-02-30"])
    assert values(cohort) == [pd.Timestamp("2021-06-05 13:30"), pd.Timestamp("2021-06-05 00:10:05"), None]
    assert "2021-02-30" in notice(cohort, "not_a_date").message


@pytest.mark.parametrize("cells", [["05/06/2021", "07/08/2021"], ["05/06/2021", "25/06/2021", "06/25/2021"]])
def test_an_ambiguous_date_order_is_asked_about(cells):
    cohort = column_of(cells)
    assert cohort.column("x").question == "date_order"
    assert notice(cohort, "ambiguous_date").severity == "warning"
    assert values(column_of(cells, date_order="dmy"))[0] == pd.Timestamp("2021-06-05")
    assert values(column_of(cells, date_order="mdy"))[0] == pd.Timestamp("2021-05-06")


@pytest.mark.parametrize(
    "levels",
    [
        ("0", "1"),
        ("False", "True"),
        ("Unchecked", "Checked"),
        ("nein", "ja"),
        ("never", "former", "current"),
        ("up to 20 mm", "21-50 mm", "over 50 mm"),
        ("no angina", "class I", "class II", "class IV", "class IX"),
        ("T1", "T2", "T2a", "T10"),
        ("1", "2", "3a", "3b", "4"),
        ("0", "1", "2", ">2"),
        ("-", "+", "++"),
        ("AA", "Aa", "aa"),
    ],
)
def test_levels_have_a_natural_order_whatever_the_order_of_rows(levels):
    for cells in (levels * 4, levels[::-1] * 4):
        assert column_of(cells).column("x").levels == levels


def test_a_level_takes_its_commonest_spelling():
    cohort = column_of(["YES", "yes", "yes", "Y", "1", "No", "no.", "No"])
    assert values(cohort) == ["yes"] * 5 + ["No"] * 3
    assert values(column_of(["M", "Male", "Male", "female"])) == ["Male", "Male", "Male", "female"]
    assert column_of(["n\u00e9", "ne\u0301", "a  b", "A\u00a0b", "a b"]).column("x").levels == ("a b", "né")


def test_a_capital_that_carries_meaning_is_kept():
    cohort = column_of(["QR complex", "Qr complex", "Not seen", "Not Seen"] * 12)
    levels = cohort.column("x").levels
    assert levels == ("Not Seen", "QR complex", "Qr complex")
    assert "spellings_kept" in codes(cohort)
    assert [match_level(text, levels) for text in ("Qr complex", "qr complex")] == ["Qr complex", None]


def test_match_level():
    assert match_level(" 1.0", ("0", "1")) == "1"
    assert match_level("TRUE", ("no", "yes")) == "yes"
    assert match_level("stage  ii", ("Stage I", "Stage II")) == "Stage II"
    assert match_level("2", ("no", "yes")) is None


def test_ids_stay_as_typed():
    cohort = read('record_id,code,age\n000731,0042,50\n731,0043,61\n="0099",0050,47\n')
    assert values(cohort, "record_id") == ["000731", "731", "0099"]
    assert values(cohort, "code") == ["0042", "0043", "0050"]


def test_what_is_no_predictor_has_a_notice_and_stores_no_cell():
    rows = [
        f"P{n:03},Zed{'abc'[n % 3]},z{n}@example.org,2020-01-{n + 1:02},seen on ward {n},"
        f"1{n:02}/80,{n % 3 + 1},{40 + n % 9}"
        for n in range(20)
    ]
    cohort = read("\n".join(["ref,Surname,reach,seen,story,pressure,centre,age", *rows]))
    expected = ["identifier"] * 3 + ["date", "text", "text", "categorical", "numeric"]
    assert list(kinds(cohort).values()) == expected
    assert [notice.column for notice in cohort.notices] == list(cohort.table)[:6]
    stored = "".join(column.model_dump_json() for column in cohort.columns)
    assert not any(cell in stored for cell in ("P00", "Zed", "example", "2020", "ward", "/80"))


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("mandible_mean_dose_gy", "Mandible mean dose (Gy)"),
        ("bmi", "BMI"),
        ("fev1_pct", "FEV1 (%)"),
        ("creatinine_umol_l", "Creatinine (µmol/L)"),
        ("pack_years", "Pack years"),
        ("surgery_year", "Surgery year"),
        ("dose_min", "Dose min"),
        ("Height [cm]", "Height (cm)"),
        ("**dose_gy** :blue[a]", "**dose_gy** :blue[a]"),
        ("<i>size</i>", "<i>size</i>"),
        ("_size_", "_size_"),
    ],
)
def test_titles(name, title):
    assert column_of([2.5, 3.5], name).column(name).title == title


def test_labels_are_distinct():
    cohort = read("dose_gy,dose_cgy,BP,BP,BP (2)\n2,200,120,125,130\n3,300,121,126,131\n")
    assert list(cohort.table) == ["dose_gy", "dose_cgy", "BP", "BP (3)", "BP (2)"]
    assert len({column.label for column in cohort.columns}) == 5
    assert values(cohort, "BP (3)") == [125, 126]


def test_a_code_that_occurs_once_is_proposed_and_used_until_accepted():
    file = upload("id,crp,weight\n1,51,99\n2,999,80\n3,67,104\n4,44,61\n5,73,75\n")
    cohort = read_cohort(file)
    (proposal,) = cohort.proposals
    assert (proposal.column, proposal.cells, proposal.override.missing_codes) == ("crp", 1, ("999",))
    assert cohort.table["crp"].max() == 999
    options = ReadOptions.model_validate_json(ReadOptions().accept(proposal).model_dump_json())
    accepted = read_cohort(file, options)
    assert values(accepted, "crp") == [51, None, 67, 44, 73]
    assert not accepted.proposals


@pytest.mark.parametrize("slip", [1.72, 1720])
def test_a_slipped_decimal_point_is_proposed_as_a_range(slip):
    cells = [*range(150, 190), *range(160, 180), slip]
    (proposal,) = column_of(cells).proposals
    accepted = column_of(cells, **proposal.override.model_dump())
    assert values(accepted) == [*cells[:-1], None]
    assert str(slip) in notice(accepted, "implausible").message


def test_counts_of_days_are_proposed_as_dates():
    cells = [44352, 44000, 43900, 44100, 44200]
    (proposal,) = column_of(cells).proposals
    assert values(column_of(cells, **proposal.override.model_dump()))[0] == pd.Timestamp("2021-06-05")


def test_overrides():
    cohort = column_of(["b", "NA", "c", "B"], levels=("NA", "b"), label="Zone")
    assert (values(cohort), cohort.column("x").title) == (["b", "NA", None, "b"], "Zone")
    assert column_of([10, 2, 2.0], kind="categorical").column("x").levels == ("2", "10")
    assert values(column_of([0, 1], kind="numeric", unit="mg")) == [0, 1]
    assert "override_unused" in codes(read("a,b\n1,2\n", c={"kind": "text"}))
    with pytest.raises(RiskcoreError, match="lowest plausible value is above"):
        Override(low=2, high=1)


def test_numbers_that_are_read_as_categories_are_pointed_out():
    cohort = column_of(["1.5-", "1.5-", 3, 7.25, 12, 3])
    assert '"1.5-"' in notice(cohort, "mixed_column").message


def test_a_count_with_many_zeros_has_no_low_suspects():
    assert not column_of([0] * 50 + [1] + list(range(40, 60))).proposals


def test_a_word_for_a_gap_may_hold_a_non_breaking_space():
    assert values(read("grade,n\n1,1\nnot\u00a0done,2\n3,3\n"), "grade") == [1, None, 3]
