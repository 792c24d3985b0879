import json
from pathlib import Path

from riskcore import save_study, store
from tests.cli.test_commands import command  # noqa: F401
from tests.papers import JAW, TOXICITY


def imported(command, file):  # noqa: F811
    return json.loads(command(f"import {file} --json")[1])["id"]


def test_every_command_takes_a_study_with_no_cohort(command):  # noqa: F811
    Path("paper.json").write_text(json.dumps(TOXICITY), "utf-8-sig")
    study = imported(command, "paper.json")
    assert "Skin score" in command("list")[1]
    assert "LP = -2.2" in command(f"equation {study}")[1]
    assert command(f"predict {study} cohort.csv")[1] == command("predict paper.json cohort.csv")[1]
    found = json.loads(command(f"validate {study} cohort.csv --keep Ours --json")[1])
    assert found["performance"][0]["auc"] > 0.7
    assert (
        command(f"report {study} --out paper.html")[0] == command(f"report {study} --out paper.docx")[0] == 0
    )
    report = Path("paper.html").read_text("utf-8").split("<script>")[0]
    assert all(said in report for said in ("A made-up paper", "Validation in “Ours”", "LP = -2.2"))
    assert "Characteristics of the patients in “Ours”" in report
    assert command(f"calculator {study} --out calculator.html")[0] == 0
    assert "checked on 1 cohort. In “Ours”" in Path("calculator.html").read_text("utf-8")
    assert command("calculator paper.json --out paper.json")[0] == 2
    assert command(f"export {study} --out all.riskcore --with-patients")[0] == 2
    command(f"export {study} --out paper.riskcore")
    assert [kept.name for kept in store.load(imported(command, "paper.riskcore")).validations] == ["Ours"]


def test_a_fitted_equation_is_written_and_imported(command, yes_no_study):  # noqa: F811
    command(f"equation {save_study(yes_no_study, 'Skin')} --out skin.json")
    assert store.record(imported(command, "skin.json")).name == "Skin"


def test_a_bad_file_is_refused_and_makes_no_study(command):  # noqa: F811
    Path("comma.json").write_text('{"name": "A",\n}')
    Path("empty.json").write_text(json.dumps(JAW | {"terms": []}))
    for file, said in {"comma.json": "line 2", "empty.json": "no input", "gone.json": "no file"}.items():
        code, _, error = command(f"import {file}")
        assert (code, said in error) == (2, True)
    assert store.ids() == []
