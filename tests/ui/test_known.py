"""The command and the pages, for a study that starts from a known model."""

import json

from riskcore import import_study, open_study
from riskcore.ui.cohort.stages import Stages
from tests.analysis.fitting.test_known import PAPER, clinic
from tests.cli.test_commands import command  # noqa: F401
from tests.ui.cohort_page import CohortPage


def test_the_command_starts_from_a_file_and_every_page_shows_the_study(command, visit, tmp_path):  # noqa: F811
    (paper := tmp_path / "paper.json").write_text(json.dumps(PAPER))
    table = clinic(200, 0).drop(columns="crp").replace({"stage": {"I": "II"}})  # and so lacks the reference
    table.to_csv(file := tmp_path / "ours.csv", index=False)
    lean = "--quick --folds 2 --validation cv --learners nb --resamplers none --jobs 1 --json"
    known = f"--start-from {paper} --without crp --independent"
    made = json.loads(command(f"study {file} --outcome toxicity {known} {lean}")[1])
    (known,) = made["start_from"]["known"]
    assert known["name"] == "Paper"
    assert 0.8 < known["performance"][0]["oe"] < 1.25  # without an input it has no average risk of its own
    study = open_study(made["id"])
    assert study.model.columns["stage"].levels == ("I", "II", "III", "IV")
    for view in ("equation", "effects", "nomogram", "why", "input"):
        assert visit("model", study=made["id"], part=view).get("html")
    assert any("What came from where" in each.value for each in visit("evidence", study=made["id"]).markdown)
    study.report(report := tmp_path / "report.html")
    assert "It started from “Paper”" in report.read_text("utf-8")


def test_a_draft_is_refused_a_model_of_its_own_patients(visit, monkeypatch):
    page = CohortPage.of(visit, clinic(200, 0)).set("Outcome", "toxicity")
    monkeypatch.setattr(CohortPage, "id", page.id)
    known = import_study(PAPER)
    page.unfold("Start from what is already known").set("Start from", [known])
    assert not page.can_run
    assert page.set("On whom was", "same").says("error", "cannot be their starting point")
    assert page.set("On whom was", "other").can_run
    assert page.reloaded().stages.spec.start_from[0].independent


def test_a_known_model_starts_neither_another_outcome_nor_a_plain_regression(visit, monkeypatch):
    table = clinic(200, 0).assign(dry_mouth=["no", "no", "no", "yes"] * 50)
    page = CohortPage.of(visit, table).set("Outcome", "toxicity")
    monkeypatch.setattr(CohortPage, "id", page.id)
    known = import_study(PAPER)
    page.set("The kind of analysis", True).unfold("Start from what is already known")
    assert page.says("caption", "learns from these patients alone")
    assert not page.widgets("Start from")
    page.set("The kind of analysis", False).unfold("Start from what is already known")
    page.set("Start from", [known]).set("On whom was", "other").set("Other outcomes", ["dry_mouth"])
    own = page.stages
    assert own.spec.start_from
    assert not Stages(own.id, own.draft.for_other(*own.draft.others, ["no", "yes"])).spec.start_from
