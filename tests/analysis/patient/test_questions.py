"""Which inputs of several studies are one question, and the rule for choosing a plan."""

import numpy as np
import pytest

from riskcore import RiskcoreError
from riskcore.analysis.equation_file.study import published_study
from riskcore.analysis.patient.plan_rule import PlanRule
from riskcore.analysis.patient.questions import Form


def form(*columns, same_as=None):
    """Of a made-up equation for each column."""

    def study(column):
        terms = [{"level": level} for level in column.get("levels", ())[1:]] or [{}]
        terms = [{"column": column["name"], "coefficient": 0.001} | each for each in terms]
        named = {"name": "Made up", "kind": "logistic", "outcome": "event", "event": "yes", "intercept": -2}
        return published_study(named | {"columns": [column], "terms": terms})

    return Form(dict(enumerate(map(study, columns))), same_as or {})


@pytest.mark.parametrize(
    ("first", "second", "answer", "taken"),
    [
        ({"name": "weight_kg"}, {"name": "Weight", "unit": "g"}, 71.3, 71300),
        ({"name": "creatinine", "unit": "mg/dL"}, {"name": "creatinine", "unit": "µmol/L"}, 1.1312, 100),
        ({"name": "parotid_mean_dose_gy"}, {"name": "Dmean_parotid", "unit": "cGy"}, 26.1, 2610),
        ({"name": "sex", "levels": ["female", "male"]}, {"name": "Sex", "levels": ["M", "F"]}, "male", "M"),
        ({"name": "smoker", "levels": ["no", "yes"]}, {"name": "smoker", "low": 0, "high": 1}, "yes", 1),
    ],
)
def test_one_input_is_asked_once_whatever_its_name_or_unit(first, second, answer, taken):
    found = form(first, second)
    (key,) = found.questions
    assert found.plan(1, {key: answer}) == {second["name"]: pytest.approx(taken)}
    assert found.answers(1, {second["name"]: taken}) == {key: pytest.approx(answer)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"name": "dose", "unit": "Gy"}, {"name": "dose", "unit": "mg"}),
        ({"name": "age", "low": 18, "high": 90}, {"name": "age", "low": 200, "high": 1000}),
        ({"name": "smoking", "levels": ["0", "1", "2"]}, {"name": "smoking", "levels": ["0", "1"]}),
        ({"name": "smoking", "levels": ["no", "yes"]}, {"name": "smoking", "low": 0, "high": 80}),
    ],
)
def test_different_things_of_one_name_are_asked_apart_and_read_apart_from_a_file(first, second):
    found, name = form(first, second), first["name"]
    assert list(found.questions) == [name, f"{name} (2)"]
    assert found.title(f"{name} (2)", {1: "Second"}).endswith(" · Second")
    assert found.mapping(1, [name]).absent == (name,)
    assert found.mapping(1, [name, f"{name} (2)"]).columns == {name: f"{name} (2)"}


def test_the_user_says_what_names_cannot():
    ages = {"name": "age"}, {"name": "age_at_treatment"}
    assert list(form(*ages).proposals()) == [("age", "age_at_treatment")]
    assert list(form(*ages, same_as={1: {"age_at_treatment": "age"}}).questions) == ["age"]
    assert len(form(ages[0], ages[0], same_as={1: {"age": ""}}).questions) == 2


def test_what_one_study_cannot_take_leaves_the_other_standing():
    found = form({"name": "size_mm", "low": 10, "high": 30}, {"name": "size_mm", "low": 10, "high": 900})
    assert found.read("size_mm", "800") == 800
    with pytest.raises(RiskcoreError, match="is not a number"):
        found.read("size_mm", "8oo")
    found = form(
        {"name": "site", "levels": ["lip", "gum"]}, {"name": "site", "levels": ["lip", "gum", "jaw"]}
    )
    assert (found.plan(0, {"site": "jaw"}), found.plan(1, {"site": "jaw"})) == ({}, {"site": "jaw"})
    assert "does not know “jaw”" in found.lost(0, {"site": "jaw"})[0]


@pytest.mark.parametrize(
    ("gains", "met"),
    [
        ([100 * (0.3 - 0.2), 0, 0], 1),
        ([9.99, 5, 4.99], 0),
        ([0, 0, 5], 1),
        ([8, 7, 0], 1),
        ([9, -1, 4], 0),
        ([12, np.nan, 0], 1),
        ([8, np.nan, 0], np.nan),
    ],
)
def test_the_dutch_thresholds(gains, met):
    gains = np.array([gains], float)
    assert PlanRule.dutch([2, 2, 3]).applied(gains, gains, gains).met == pytest.approx([met], nan_ok=True)


def test_an_answer_that_the_ranges_could_turn_is_unsure():
    gains = np.array([[11.0], [14.0], [9.0], [2.0]])
    assert PlanRule.dutch([2]).applied(gains, gains - 3, gains + 3).unsure.tolist() == [1, 0, 1, 0]
