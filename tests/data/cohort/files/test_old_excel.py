from pathlib import Path

import pandas as pd

from riskcore import read_cohort


def test_an_xls_workbook_keeps_its_ids_dates_and_accents():
    table = read_cohort(Path(__file__).with_name("synthetic.xls")).table
    assert table.iloc[0].to_dict() == {
        "id": "001",
        "dose": 50.5,
        "seen": pd.Timestamp("2020-04-03"),
        "côté": "gauche",
    }
    assert len(table) == 3
