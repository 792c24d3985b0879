"""`riskcore dose`."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from riskcore import example
from tests.cli.test_commands import command  # noqa: F401
from tests.data.dose.plans import plan
from tests.doses import lkb_study


@pytest.fixture
def dose(command):  # noqa: F811
    Path("plans/p1").mkdir(parents=True)
    for file in plan(gy=40, fractions=20).files() + plan(gy=20, fractions=10, label="Boost").files():
        Path("plans", file.name).write_bytes(file.data)
    Path("=p2.csv").write_text("Dose [%],Heart [%]\n0,100\n50,100\n50,0")
    return lambda arguments: command(f"dose {arguments}")


def test_json_has_each_curves_metrics_under_the_names_given(dose):
    status, out, _ = dose("plans --phase Synthetic --phase Boost --metric Mean[Gy] --metric V60Gy[cc] --json")
    document = json.loads(out)
    assert (status, list(document)) == (0, ["curves", "notices"])
    assert document["curves"] == [
        {
            "patient": "p1",
            "plan": "Synthetic + Boost",
            "structure": "Heart",
            "volume_cc": 4,
            "metrics": pytest.approx({"Mean[Gy]": 60, "V60Gy[cc]": 2}, abs=0.05),
        }
    ]


def test_eqd2_without_fractions_is_a_gap_that_is_explained(dose):
    arguments = "=p2.csv --prescription 120 --alpha-beta 3 --metric Mean --json"
    document = json.loads(dose(arguments)[1])
    assert document["curves"][0]["metrics"] == {"Mean": None}
    assert "needs the number of fractions" in document["notices"][0]["message"]
    assert json.loads(dose(f"{arguments} --fractions 20")[1])["curves"][0]["metrics"] == {"Mean": 72}


def test_the_table_is_printed_or_written_with_its_text_as_text(dose):
    assert "V20Gy[%]" in dose("plans")[1]
    assert dose("plans =p2.csv --prescription 120 --out doses.csv")[:2] == (0, "")
    assert pd.read_csv("doses.csv")["patient"].tolist() == ["p1", "p1", "'=p2"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("=p2.csv", "Give the prescription"),
        ("absent", "Check the path"),
        ("plans --metric D95", "is no dose metric"),
        ("plans --fractions 0", '"fractions"'),
        ("=p2.csv --out =p2.csv", "would be lost"),
    ],
)
def test_refusals_name_their_cause(dose, arguments, cause):
    status, out, error = dose(arguments)
    assert (status, out) == (2, "")
    assert cause in error


def test_plans_lead_to_an_lkb_model_and_to_risks(command):  # noqa: F811
    made = example("rectum", patients=150)
    made.export.to_csv("cohort.csv", index=False)
    rows = [
        pd.DataFrame({"patient": key.patient, "dose_gy": curve.dose, "volume %": 100 * curve.share})
        for key, curve in made.cohort.curves.items()
        if key.structure == "Rectum"
    ]
    pd.concat(rows).to_csv("curves.csv", index=False)
    lean = "--quick --folds 2 --learners nb --resamplers none --jobs 1 --json"
    found = json.loads(
        command(f"study cohort.csv --outcome bleeding --dose curves.csv --lkb rectum {lean}")[1]
    )
    assert found["lkb"] == pytest.approx(lkb_study().lkb.model_dump(include={"n", "m", "td50"}), rel=1e-3)
    risks = pd.read_csv(io.StringIO(command(f"predict {found['id']} cohort.csv --dose curves.csv")[1]))[
        "risk"
    ]
    assert risks.tolist() == pytest.approx(
        lkb_study().model.risks(lkb_study().patients.table)[:, 0], abs=1e-3
    )
    assert "Φ(t)" in command(f"equation {found['id']}")[1]
