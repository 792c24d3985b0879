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
