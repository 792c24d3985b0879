import io
import json
from pathlib import Path

import pandas as pd
import pytest

from riskcore import open_study, save_study
from tests.cli.test_commands import command  # noqa: F401
from tests.later import clinic_table


def test_a_proposed_mapping_is_written_kept_and_taken_by_every_command(command, clinic_study):  # noqa: F811
    table, study = clinic_table(200, seed=1), save_study(clinic_study)
    theirs = table.eval("smoker = smoker + 1\ncrp = crp / 10").rename(columns={"mandible_D35_gy": "D35"})
    theirs.to_csv("theirs.csv", index=False)
    assert "a tenth of" in command(f"predict {study} theirs.csv")[2]
    assert "Match that column first" in command(f"update {study} theirs.csv --method intercept")[2]
    assert "3 to check" in command(f"match {study} theirs.csv --out mapping.json")[1]
    assert json.loads(Path("mapping.json").read_text()) == {
        "columns": {"mandible_D35_gy": "D35"},
        "values": {"smoker": {"1": "0", "2": "1"}},
        "factors": {"crp": 10},
    }
    assert command(f"match {study} theirs.csv --keep Luke")[0] == 2
    kept = json.loads(command(f"match {study} theirs.csv --mapping mapping.json --keep Luke --json")[1])
    assert (kept["notices"], kept["absent"], kept["unused"]) == ([], [], [])

    right = clinic_study.predict(table)["risk"].tolist()
    risks = pd.read_csv(io.StringIO(command(f"predict {study} theirs.csv --mapping Luke")[1]))["risk"]
    assert risks.tolist() == pytest.approx(right)
    assert open_study(study).predict(theirs, mapping="Luke")["risk"].tolist() == pytest.approx(right)
    judged = json.loads(command(f"validate {study} theirs.csv --mapping mapping.json --json")[1])
    assert judged["performance"] == clinic_study.validate(table).performance
    assert command(f"update {study} theirs.csv --mapping Luke --method intercept")[0] == 0
