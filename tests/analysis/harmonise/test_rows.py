"""New patients are read as the cohort was."""

import datetime as dt

import pandas as pd
import pytest

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Column, Override, ReadOptions
from tests.data.cohort.helpers import notice, read, read_like, upload, values, xlsx

TRAINING = """id,age,dose_gy,stage,smoker,seen
01,61,2.5,II,yes,25/06/2021
02,999,1.8,I,no,05/06/2021
03,47,2,I,no,07/06/2021
"""


@pytest.fixture(scope="module")
def columns():
    cohort = read(TRAINING, age={"missing_codes": ("999",), "high": 110})
    return tuple(Column.model_validate_json(column.model_dump_json()) for column in cohort.columns)


def test_one_row_in_another_dialect(columns):
    text = "New patient\n\nSMOKER;Stage;Dose (Gy);ID;extra;Seen\nTRUE;ii ;2,75;007;x;2022-01-03\n"
    batch = read_like(upload(text, "utf-16"), columns)
    row = batch.table.loc[4].dropna().to_dict()
    assert row == {
        "id": "007",
        "dose_gy": 2.75,
        "stage": "II",
        "smoker": "yes",
        "seen": pd.Timestamp("2022-01-03"),
    }
    assert (batch.absent, batch.cell_notices, batch.header[4]) == (("age",), ((),), "extra")
    assert batch.table.dtypes.equals(read(TRAINING).table.dtypes)


def test_each_bad_cell_is_named_and_becomes_a_gap(columns):
    batch = read_like(upload("id,age,dose_gy,stage\n1,999,<1,I\n2,150,high,IV\n3,50,200 kg,\n"), columns)
    assert (values(batch, "age"), values(batch, "dose_gy")) == ([None, None, 50], [0.5, None, None])
    found = [[notice.code for notice in row] for row in batch.cell_notices]
    assert found == [[], ["implausible", "not_a_number", "unknown_level"], ["not_a_number"]]
    assert all(
        cell in said.message for cell, said in zip(("150", "high", "IV"), batch.cell_notices[1], strict=True)
    )


def test_the_stored_date_order_yields_to_the_files_own(columns):
    alone = read_like(upload("id,seen\n1,03/04/2022\n"), columns)
    assert values(alone, "seen") == [pd.Timestamp("2022-04-03")]
    assert notice(alone, "date_order").severity == "warning"
    proven = read_like(upload("id,seen\n1,03/04/2022\n2,03/24/2022\n"), columns)
    assert values(proven, "seen")[0] == pd.Timestamp("2022-03-04")


def test_an_ambiguous_number_is_a_gap_until_its_mark_is_given(columns):
    file = upload("id;dose_gy\n1;1,875\n")
    batch = read_like(file, columns)
    assert (values(batch, "dose_gy"), batch.cell_notices[0][0].code) == ([None], "ambiguous_number")
    options = ReadOptions(columns={"dose_gy": Override(decimal=",")})
    assert values(read_like(file, columns, options), "dose_gy") == [1.875]


def test_a_thousands_mark_is_remembered():
    columns = read("id,cells\n1,1.234\n2,850\n", cells={"decimal": ","}).columns
    assert values(read_like(upload("id,cells\n3,2.500\n"), columns), "cells") == [2500]


def test_ones_and_twos_are_not_guessed_to_be_yes_and_no(columns):
    assert values(read_like(upload("id,smoker\n1,1\n2,2\n"), columns), "smoker") == [None, None]
    assert values(read_like(upload("id,smoker\n1,1\n2,0\n"), columns), "smoker") == ["yes", "no"]


def test_python_values(columns):
    patient = {
        "id": 7,
        "age": None,
        "dose_gy": 1.875,
        "stage": "i",
        "smoker": False,
        "seen": dt.date(2022, 4, 3),
    }
    batch = read_like(pd.DataFrame([patient]), columns)
    assert batch.table.iloc[0].dropna().tolist() == ["7", 1.875, "I", "no", pd.Timestamp("2022-04-03")]
    assert not batch.notices


def test_rename_and_the_sheet_with_the_columns(columns):
    file = xlsx(Big=[["a", "b", "c"]] + [[1, 2, 3]] * 9, New=[["id", "years old"], ["A", 50]])
    assert values(read_like(file, columns, rename={"age": "years old"}), "age") == [50]
    with pytest.raises(RiskcoreError, match='no column "alter"'):
        read_like(file, columns, rename={"age": "alter"})


@pytest.mark.parametrize("header", ["id,AGE,Age", "id,age,age"])
def test_two_columns_that_could_be_the_one_are_refused(columns, header):
    with pytest.raises(RiskcoreError, match='could each be the column "age"'):
        read_like(upload(f"{header}\n1,50,60\n"), columns)


def test_another_stated_unit_is_refused(columns):
    with pytest.raises(RiskcoreError, match="is in cGy, but the study took it in Gy"):
        read_like(upload("id,dose_gy\n,cGy\n1,200\n2,180\n"), columns)
    with pytest.raises(RiskcoreError, match="is in cGy, but the study took it in Gy"):
        read_like(upload("id,dose_cgy\n1,200\n2,180\n"), columns, rename={"dose_gy": "dose_cgy"})
