import json
from pathlib import Path

from riskcore import save_study
from tests.cli.test_commands import command  # noqa: F401


def test_the_equation_is_printed_and_written(command, yes_no_study):  # noqa: F811
    line = f"equation {save_study(yes_no_study)}"
    assert "risk = 1 / (1 + exp(-LP))" in command(line)[1]
    document = json.loads(command(f"{line} --json --out equation.json")[1])
    assert document == yes_no_study.equation() == json.loads(Path("equation.json").read_bytes())
    assert {"column", "level", "coefficient", "se"} <= document["terms"][0].keys()


def test_the_model_is_chosen_by_flags(command):  # noqa: F811
    line = "study cohort.csv --outcome toxicity --learners nb --resamplers none --folds 2 --jobs 1 --json"
    line += " --penalties 2 --validation split --only age --only mean_dose_gy --only smoking"
    found = json.loads(command(f"{line} --plain --spline age --product age*smoking --rises mean_dose_gy")[1])
    assert (found["model"], sorted(found["predictors"])) == ("equation", ["age", "mean_dose_gy", "smoking"])
    assert len(json.loads(command(f"equation {found['id']} --json")[1])["terms"]) == 8
    assert command(f"report {found['id']} --out paper.docx")[0] == 0
    assert Path("paper.docx").read_bytes().startswith(b"PK")

    found = json.loads(command(f"{line} --model ensemble --max-predictors 2")[1])
    assert (found["model"], len(found["predictors"])) == ("ensemble", 2)
    assert "joined by a star" in command(f"{line} --plain --product age")[2]
