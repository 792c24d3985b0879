import json

import pandas as pd
import pytest

from riskcore import open_study, save_study
from tests.cli.test_commands import FIGURES, command  # noqa: F401
from tests.cohorts import yes_no_table


@pytest.fixture
def run(command):  # noqa: F811
    return command


def test_validate_and_update_take_a_mapping_in_the_command_itself(run, yes_no_study):
    theirs = yes_no_table(300, seed=1)
    theirs.rename(columns={"toxicity": "skin"}).to_csv("other.csv", index=False)
    line = f"validate {save_study(yes_no_study)} other.csv --json"
    code, out, error = run(line)
    assert (code, out) == (2, "")
    assert 'no column "toxicity"' in error
    line += """ --mapping {"columns":{"toxicity":"skin"}}"""
    document = json.loads(run(line)[1])
    assert (document["patients"], document["events"]) == (300, (theirs["toxicity"] == "yes").sum())
    assert document["performance"] == yes_no_study.validate(theirs).performance
    assert set(document["performance"][0]) >= FIGURES
    updated = json.loads(run(f"{line.replace('validate', 'update')} --method intercept")[1])
    assert open_study(updated["id"]).summary.patients == 300


def test_evaluate_takes_a_risk_for_each_horizon(run, time_study):
    table = pd.read_csv("time.csv")
    table.join(time_study.predict(table)[["risk_2", "risk_5"]]).to_csv("risks.csv", index=False)
    line = (
        "evaluate risks.csv --outcome status --event relapse --time years --censored censored --risk risk_2"
    )
    document = json.loads(run(f"{line} --risk risk_5 --horizons 2,5 --json")[1])
    for ours, theirs in zip(document["performance"], time_study.validate(table).performance, strict=False):
        assert ours == pytest.approx(theirs)
    assert "Are its risks right?" in run(f"{line} --horizons 2")[1]
    assert "beyond the follow-up" in run(f"{line} --horizons 20")[2]


def test_the_report_is_written_from_an_export(run, time_study, tmp_path):
    run(f"export {save_study(time_study, 'Relapse')} --out study.riskcore")
    assert run("report study.riskcore --out report.html")[0] == 0
    assert "From the study “Relapse”" in (tmp_path / "report.html").read_text(encoding="utf-8")
