import html
import re
from dataclasses import replace

import pytest

from riskcore.analysis.evidence.decision import Decision
from riskcore.analysis.patient.outcomes import model_version
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.sentences import Sentence
from riskcore.data.wordings import Wording
from riskcore.output.reports.cards import cards
from tests.printing import clinicians_copy, handout

WORDINGS = {
    "en": Wording(
        outcome="sore skin",
        inputs=dict.fromkeys(("mean_dose_gy", "max_dose_gy"), "your dose"),
    )
}


def text(page):
    """What is read, with a full stop where a block ends."""
    body = re.sub(r"<style>.*?</style>", "", page[page.index("<main>") :], flags=re.S)
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"(?<!\.)</(h2|div|span)>", ". ", body)))


@pytest.fixture
def patient(yes_no_study):
    return PatientView(yes_no_study, {"mean_dose_gy": 63.5, "age": 58.0}, None, wordings=WORDINGS)


@pytest.fixture
def scenarios(patient):
    plan = patient.changed({"mean_dose_gy": 45.0})
    return [Scenario("<b>Protons</b>", plan, ("mean_dose_gy",), patient.assess(plan))]


def figures(page):
    return re.findall(r'class="(?:number|range)">([^<]+)', page)


def test_the_screen_and_both_papers_give_one_figure_and_one_range_a_plan(patient, scenarios):
    paper = handout(patient, scenarios, "See <i>us</i> in May.")
    assert (
        figures(paper) == figures(cards(patient, scenarios)) == figures(clinicians_copy(patient, scenarios))
    )
    assert figures(paper)[:2] == figures(cards(patient))[:2]
    said, versions = text(paper).split("Model versions: ")
    assert versions.startswith(model_version(patient.study))
    numbers = [int(each) for each in re.findall(r"\d+", said) if each not in ("100", "90")]
    assert numbers[::3] == [round(100 * each) for each in (patient.risk, scenarios[0].assessment.risks[0])]
    assert numbers[1] < numbers[0] < numbers[2]
    assert not re.search("Age|Smoking|Max dose|Boost|cut-off", said)
    assert "<b>Protons</b>" in said
    assert "See <i>us</i> in May." in said


def test_a_reason_is_an_association_and_can_be_left_off(patient):
    reason = "Your dose is higher than average. In past patients, this went with a higher risk."
    assert reason in text(handout(patient, [], ""))
    assert reason not in text(handout(replace(patient, unticked=frozenset({"mean_dose_gy"})), [], ""))


def test_an_example_is_not_passed_off_as_the_reader(patient):
    example = replace(patient, made_up=frozenset({"age"}))
    assert "it is not about you" in text(handout(example, [], ""))
    assert "Still made up, from the example: Age." in text(clinicians_copy(example, []))


def test_the_clinicians_copy_has_the_details(patient, scenarios):
    said = text(clinicians_copy(patient, scenarios, decision=Decision(ratio=4)))
    for part in ("Mean dose: 63.5 Gy", "Over the agreed cut-off of 20%", "The change is likely from"):
        assert part in said


def test_the_handout_reads_at_grade_8_or_below(patient, scenarios):
    """The Flesch-Kincaid grade level, with each run of vowels as a syllable, bar a silent last e."""
    unusual = replace(patient, plan={"age": 120.0})
    nobody = replace(patient, made_up=frozenset(patient.plan))
    for each, standing in ((patient, "use"), (unusual, "not_yet"), (nobody, "do_not_use")):
        said = text(handout(each, scenarios, Sentence.NEXT_STEPS(), Decision(ratio=4, standing=standing)))
        sentences = [
            words for each in said.split(".") if len(words := re.findall(r"[a-z]+", each.lower())) > 3
        ]
        words = [word for sentence in sentences for word in sentence]
        syllables = sum(max(len(re.findall("[aeiouy]+", re.sub("(?<!l)e$", "", word))), 1) for word in words)
        assert 0.39 * len(words) / len(sentences) + 11.8 * syllables / len(words) - 15.59 <= 8
