"""Words for patients: how they are given and kept, and what the handout says without them."""

import json
import re

import pytest
from typer.testing import CliRunner

import riskcore
from riskcore import store
from riskcore.actions.opened import open_study
from riskcore.actions.wordings import give_wordings
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.errors import RiskcoreError
from riskcore.base.languages import in_language
from riskcore.cli import app
from riskcore.data.wordings import Wording
from riskcore.models.risk.reasons import Reason
from riskcore.output.reports.handout import handout, next_steps
from riskcore.output.wording import handout as plain
from riskcore.store.languages import language_codes
from tests.doses import lkb_study
from tests.output.reports.test_handout import text
from tests.printing import outcome

REPLAN = store.Decision(ratio=99, horizon=5, action="Replan now")
SPANISH = {
    "outcome": "una recaída",
    "inputs": {"size_mm": "el tamaño", "age": " "},
    "levels": {"grade": {"high": "Crece deprisa.", "low": "Crece despacio."}},
    "actions": {REPLAN.action: "Revisaremos su plan."},
}


def sheet(study, wordings, code, decision=REPLAN):
    patient = PatientView(study, {"size_mm": 45.0, "grade": "high"}, 5, wordings=wordings)
    plan = patient.changed({"size_mm": 20.0, "grade": "low"})
    outcomes = [outcome(patient, [Scenario("B", plan, ("size_mm", "grade"), patient.assess(plan))], decision)]
    with in_language(store.language(code)):
        return text(handout(outcomes, next_steps(outcomes)))


@pytest.mark.parametrize("code", language_codes())
def test_without_words_in_its_language_the_handout_says_nothing_of_the_staffs(time_study, code):
    said = sheet(time_study, {"pl": Wording(**SPANISH)}, code)
    spec = time_study.spec
    assert not re.search(
        f"size|grade|replan|outcome|recaída|{spec.outcome}|{spec.event}", said, re.IGNORECASE
    )


def test_with_words_it_gives_the_outcome_the_plan_the_reasons_and_only_this_action(time_study):
    wordings = {"es": Wording(**SPANISH)}
    said = sheet(time_study, wordings, "es")
    for part in (
        "una recaída en un plazo de 5 años.",
        "B: el tamaño (valor más bajo); Crece despacio.",
        "El tamaño: por encima de la media. En otros",
        "Revisaremos su plan.",
    ):
        assert part in said
    assert "Revisaremos" not in sheet(
        time_study, wordings, "es", REPLAN.model_copy(update={"action": "Stop"})
    )


def test_a_level_is_a_reason_in_its_own_words(time_study):
    patient = PatientView(time_study, {"grade": "high"}, 5, wordings={"en": Wording(**SPANISH)})
    vars(patient)["reasons"] = [Reason("grade", True, 1)]
    assert plain.reasons(patient) == [("Crece deprisa.", "In past patients, this went with a higher risk.")]


def test_an_example_comes_with_words_for_an_organs_dose():
    study = lkb_study()
    (name,) = study.model.metadata.predictors
    patient = PatientView(
        study, {name: 65.0}, None, wordings=store.wordings_of(study, store.Record(name="A"))
    )
    other = Scenario("B", {name: 55.0}, (name,), patient.assess({name: 55.0}))
    assert plain.outcome(patient) == "bleeding from the bowel within 3 years"
    assert plain.plan_changes(patient, other) == ["the radiation dose to your lower bowel is lower"]


def test_words_given_by_command_travel_in_files_and_to_a_newer_version(time_study, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)

    study_id, words, file = riskcore.save_study(time_study), tmp_path / "words.json", tmp_path / "a.riskcore"
    words.write_text(json.dumps({"ES": SPANISH}))
    assert json.loads(run("wording", study_id, words).stdout)["es"]["inputs"] == {"size_mm": "el tamaño"}
    newer = store.create_version(study_id, store.Record(name="Newer"), time_study)
    for sent in (newer, riskcore.save_consultation([study_id, newer])):
        run("export", sent, "--out", file)
        made = run("calculator", file, "--out", tmp_path / "a.html", "--language", "es")
        assert "model-translated" in made.stderr
        assert "una recaída" in (tmp_path / "a.html").read_text("utf-8").lower()
    run("language", "nl", "--out", tmp_path / "nl.po")
    assert run("language", tmp_path / "nl.po").stdout.startswith("nl: Dutch. The Dutch is model-translated")


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"spanish": {}}, "not the code of a language"),
        ({"es": "una recaída"}, "Give the words by language"),
        ({"es": {"outcom": "a"}}, "outcom"),
        ({"es": {"outcome": "a" * 81}}, "over 80 characters"),
        ({"es": {"inputs": {"sise": "a"}}}, 'no input "sise"'),
        ({"es": {"levels": {"grade": {"hihg": "a"}}}}, 'no category "hihg"'),
    ],
)
def test_words_that_cannot_be_used_are_refused_and_none_is_kept(time_study, given, why):
    study_id = riskcore.save_study(time_study.without_patients())
    with pytest.raises(RiskcoreError, match=why):
        give_wordings(open_study(study_id), {"fr": {"outcome": "une rechute"}} | given)
    assert not store.record(study_id).wordings
