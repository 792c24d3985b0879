import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from riskcore import read_cohort, save_study
from riskcore.actions.jobs import worker
from riskcore.cli import main
from tests.cohorts import time_table, yes_no_table
from tests.store.disk import room_for

FIGURES = {"horizon", "observed_risk", "auc", "ap", "brier", "scaled_brier", "oe", "slope"}


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run a command line in a folder with two cohorts, and return its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    yes_no_table().to_csv("cohort.csv", index=False)
    time_table().to_csv("time.csv", index=False)

    def command(line):
        monkeypatch.setattr("sys.argv", ["riskcore", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command


def test_an_example_is_written_and_inspected(command):
    assert "synthetic" in command("example desquamation --out made.csv")[2]
    document = json.loads(command("inspect made.csv --json")[1])
    columns = {column["name"]: column for column in document["columns"]}
    assert document["rows"] == 2058
    assert read_cohort("made.csv").synthetic
    assert not read_cohort("cohort.csv").synthetic
    assert columns["patient_id"]["kind"] == "identifier"
    assert columns["desquamation"]["levels"] == ["no", "yes"]


def test_names_are_printed_whatever_the_locale(command, monkeypatch):
    yes_no_table().rename(columns={"age": "âge"}).to_csv("accents.csv", index=False)
    output = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", output)
    assert command("inspect accents.csv")[0] == 0
    assert "âge" in output.buffer.getvalue().decode()


def test_a_study_is_run_exported_and_used(command, monkeypatch):
    monkeypatch.setattr(worker, "prepare", lambda *_: pytest.fail("The cohort is prepared a second time."))
    code, out, _ = command(
        "study cohort.csv --outcome toxicity --drop centre --quick --folds 2 --sweep rf --penalties 5,10"
        " --jobs 1 --json"
    )
    study = json.loads(out)
    assert (code, study["patients"]) == (0, 400)
    assert set(study["performance"][0]) == FIGURES
    assert "centre" not in study["predictors"]
    assert [each["name"] for each in study["candidates"]][-2:] == ["rf/cost5", "rf/cost10"]
    assert set(study["candidates"][0]["validation"]) == {"tpr", "tnr", "auc"}
    assert study["id"] in command("list")[1]

    command(f"export {study['id']} --out model.riskcore")
    european = yes_no_table().rename(columns=str.upper).iloc[:, ::-1]
    european.to_csv("european.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    command("predict model.riskcore european.csv --out risks.csv")
    here, there = (
        pd.read_csv(io.StringIO(command(f"predict {study['id']} cohort.csv")[1])),
        pd.read_csv("risks.csv"),
    )
    pd.testing.assert_frame_equal(here[["patient_id", "risk"]], there[["patient_id", "risk"]])
    assert "would be lost" in command("predict model.riskcore cohort.csv --out cohort.csv")[2]


def test_a_time_to_event_study_has_a_figure_a_horizon_and_no_candidates(command):
    line = (
        "study time.csv --outcome status --event relapse --time years --censored censored --horizons 2..3"
        " --quick --folds 2 --jobs 1 --json"
    )
    study = json.loads(command(line)[1])
    assert [each["horizon"] for each in study["performance"]] == [2, 3]
    assert "candidates" not in study
    assert command(f"predict {study['id']} time.csv")[1].startswith("patient_id,risk_2,risk_3,notices")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inspect absent.csv", "absent.csv"),
        ("study cohort.csv --outcome smoking --json", "has 3 values"),
        ("study time.csv --outcome status --time years", "Add --censored and --horizons"),
        ("study cohort.csv --outcome toxicity --penalties ten", "not a list of numbers"),
        ("study cohort.csv --outcome toxicity --spec {oops", "JSON"),
        ("predict 0123456789ab cohort.csv", "neither the id"),
        ("predict cohort.csv cohort.csv", "not an exported study"),
        ("example kidney --out made.csv", "desquamation, ovarian and rectum"),
        ("example ovarian --out nowhere/made.csv", "cannot be written"),
    ],
)
def test_a_refusal_exits_2_with_one_message_and_leaves_nothing(command, line, cause):
    code, out, errors = command(line)
    assert (code, out, len(errors.splitlines())) == (2, "", 1)
    assert cause in errors
    assert command("list")[1] == ""


needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


@needs_full_device
@pytest.mark.parametrize(
    "line",
    [
        "predict {} cohort.csv",
        "validate {} cohort.csv",
        "inspect cohort.csv --json",
        "list",
        "owner {}",
    ],
)
@pytest.mark.parametrize("cause", ["the disk is full", "was reading it has stopped"])
def test_standard_output_that_cannot_be_written_is_a_refusal(command, monkeypatch, yes_no_study, line, cause):
    if "disk" in cause:
        descriptor = os.open("/dev/full", os.O_WRONLY)
    else:
        reader, descriptor = os.pipe()
        os.close(reader)
    with open(descriptor, "w") as stream, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", stream)
        code, _, errors = command(line.format(save_study(yes_no_study)))
    assert code == 2
    assert cause in errors.splitlines()[-1]


@needs_full_device
@pytest.mark.parametrize("line", ["predict {} cohort.csv", "export {}", "example desquamation"])
@pytest.mark.parametrize("out", ["/dev/full", "made.csv"])
def test_a_full_disk_at_out_is_a_refusal(command, yes_no_study, line, out):
    line = f"{line.format(save_study(yes_no_study))} --out {out}"
    with room_for(1000):
        code, _, errors = command(line)
    assert code == 2
    assert "disk is full" in errors.splitlines()[-1]
    assert not Path("made.csv").exists()


@needs_full_device
@pytest.mark.parametrize("flag", ["--json", "--help"])
def test_python_adds_no_error_of_its_own_as_it_exits(flag):
    with open("/dev/full", "w") as full:
        line = [sys.executable, "-m", "riskcore.cli", "list", flag]
        ended = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)
