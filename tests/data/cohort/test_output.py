"""Typed columns as text, as a download and as a summary."""

import json

import pandas as pd

from riskcore.data.cohort import as_text, inspect, to_csv
from tests.data.cohort.helpers import codes, read


def test_as_text():
    assert as_text(pd.Series([1.0, 2.5, None])).fillna("gap").tolist() == ["1", "2.5", "gap"]
    assert as_text(pd.Series(pd.to_datetime(["2021-06-05"]))).tolist() == ["2021-06-05"]


def test_a_download_holds_no_formula():
    table = pd.DataFrame({"=name": ["=1+1", "@home", " +x", "-5", "é", None], "n": [-1.5, 2, 3, 4, 5, None]})
    expected = "\ufeff'=name,n\r\n'=1+1,-1.5\r\n'@home,2.0\r\n' +x,3.0\r\n-5,4.0\r\né,5.0\r\n,\r\n"
    assert to_csv(table).decode() == expected
    assert table.iloc[0, 0] == "=1+1"


def test_inspect_is_plain_json():
    cohort = read("id,age,sex,seen,blank\n1,61,male,2021-06-05,\n2,,female,,\n")
    summary = json.loads(json.dumps(inspect(cohort), allow_nan=False))
    _, age, sex, seen, blank = summary["columns"]
    assert (summary["rows"], age["missing"], age["min"], age["max"]) == (2, 1, 61, 61)
    assert (sex["levels"], seen["max"], blank["missing"]) == (["female", "male"], "2021-06-05", 2)
    assert set(summary["notices"][0]) == {"code", "severity", "column", "message"}
    assert "empty_column" in codes(cohort)
