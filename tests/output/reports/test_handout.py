import html
import re
from dataclasses import replace

import pytest

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.models.risk.what_if import changed
from riskcore.output.reports.handout import clinicians_copy, handout
from riskcore.output.wording.handout import NEXT_STEPS
from riskcore.output.wording.patient import Cutoff


def text(page):
    """What is read, with a full stop where a block ends."""
    body = re.sub(r"<style>.*?</style>", "", page[page.index("<main>") :], flags=re.S)
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"(?<!\.)</(h2|div|span)>", ". ", body)))


@pytest.fixture
def patient(yes_no_study):
    """Started from the typical patient, with only the mean dose entered."""
    model = yes_no_study.model
    plan = changed(model, model.typical, {"mean_dose_gy": 63.5})
    return PatientView(yes_no_study, plan, None, assumed=frozenset(plan) - {"mean_dose_gy"})


@pytest.fixture
def scenarios(patient):
    plan = patient.changed({"mean_dose_gy": 45.0})
    return [Scenario("<b>Protons</b>", plan, ("mean_dose_gy",), patient.assess(plan))]


def test_the_handout_has_one_number_a_plan_and_no_assumed_value(patient, scenarios):
    said = text(handout(patient, scenarios, "See <i>us</i> in May."))
    risks = [round(100 * each) for each in (patient.risk, scenarios[0].assessment.risks[0])]
    assert [int(each) for each in re.findall(r"\d+", said) if each not in ("100", "90")] == risks
    assert "Mean dose is higher than usual. This raises your risk." in said
    assert not re.search("Age|Smoking|Max dose|Boost|cut-off", said)
    assert "<b>Protons</b>" in said
    assert "See <i>us</i> in May." in said
    assert "we used those of a typical patient" in said


def test_a_wholly_typical_patient_is_not_passed_off_as_the_reader(yes_no_study):
    typical = yes_no_study.model.typical
    said = text(handout(PatientView(yes_no_study, typical, None, assumed=frozenset(typical)), [], ""))
    assert "It uses no facts about you." in said
    assert "like you" not in said


def test_the_clinicians_copy_has_the_details_and_marks_what_was_assumed(patient, scenarios):
    said = text(clinicians_copy(patient, scenarios, Cutoff(4, saved=True)))
    assert re.search(r"Age: \d+ \(assumed\)", said)
    assert re.search(r"Max dose \(Gy\)[\d.]+ \(assumed\)[\d.]+ \(assumed\)", said)
    assert re.search(r"Mean dose: 63.5 Gy(?! \(assumed)", said)
    for part in (
        "Over the saved cut-off of 20%",
        "Under the saved cut-off",
        "95% interval",
        "would likely say",
    ):
        assert part in said


def test_the_handout_reads_at_grade_8_or_below(patient, scenarios):
    """The Flesch-Kincaid grade level, with each run of vowels as a syllable, bar a silent last e."""
    unusual = replace(patient, plan={"age": 120.0}, assumed=frozenset())
    nobody = replace(patient, assumed=frozenset(patient.plan))
    for each, standing in ((patient, "use"), (unusual, "not_yet"), (nobody, "do_not_use")):
        said = text(handout(each, scenarios, NEXT_STEPS, Decision(ratio=4, standing=standing)))
        sentences = [
            words for each in said.split(".") if len(words := re.findall(r"[a-z]+", each.lower())) > 3
        ]
        words = [word for sentence in sentences for word in sentence]
        syllables = sum(max(len(re.findall("[aeiouy]+", re.sub("(?<!l)e$", "", word))), 1) for word in words)
        assert 0.39 * len(words) / len(sentences) + 11.8 * syllables / len(words) - 15.59 <= 8
