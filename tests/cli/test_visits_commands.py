import json
from pathlib import Path

import pandas as pd

from riskcore import open_study
from riskcore.output.reports.cohort import flow_html
from riskcore.output.reports.methods import data
from tests.cli.test_commands import command  # noqa: F401
from tests.cohorts import yes_no_table
from tests.visits import RECIPE, spread


def test_a_timed_study_of_visits_needs_only_its_horizons(command):  # noqa: F811
    rows = spread(yes_no_table(200), lost=0.2)
    rows.to_csv("visits.csv", index=False)
    Path("recipe.json").write_text(json.dumps(RECIPE | {"outcome": RECIPE["outcome"] | {"timed": True}}))
    assert command("visits visits.csv --visits recipe.json --out patients.csv")[0] == 0
    assert len(pd.read_csv("patients.csv")) == 200
    line = "study visits.csv --visits recipe.json --quick --model equation --folds 2 --jobs 1 --json"
    assert "Add --horizons" in command(line)[2]
    document = json.loads(command(f"{line} --horizons 60")[1])
    study = open_study(document["id"])
    assert (document["patients"], study.spec.follow_up.unit) == (200, "days")
    assert f"{len(rows)} rows of visits" in flow_html(study)
    assert "Of 200 patients with" in data(study)
    assert "censored at the last graded one" in data(study)
    found = [
        json.loads(command(f"validate {document['id']} {file}.csv --json")[1])
        for file in ("visits", "patients")
    ]
    assert found[0]["performance"] == found[1]["performance"]
    assert len(command(f"predict {document['id']} visits.csv")[1].splitlines()) == 201
