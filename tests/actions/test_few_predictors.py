"""With `max_predictors`, the risk model takes fewer predictors than the study's candidates do."""

from dataclasses import replace

import pytest

from riskcore import run_study, save_study
from tests.cohorts import yes_no_table
from tests.later import LEAN
from tests.ui.conftest import faults_fail, visit  # noqa: F401
from tests.ui.users import words_on


def table(patients=400, seed=0):
    """Without ids, and with a dose in whole grays, which many patients share."""
    whole = yes_no_table(patients, seed).round()
    return whole.drop(columns=["patient_id", "centre"])


@pytest.fixture(scope="module")
def study():
    old = {"conditions": [{"column": "age", "operator": ">=", "value": "60"}]}
    derived = [{"kind": "endpoint", "name": "old", "rule": old}]
    return run_study(table(), outcome="toxicity", derived=derived, max_predictors=1, **LEAN)


def test_a_refitted_candidate_reads_all_its_predictors(study):
    held = study.patients.half("validation")
    assert len(study.model.predictors) == 1
    scores = study.refit("nb/none").scores(table().iloc[held])
    assert scores == pytest.approx(study.patients.score("nb/none")[held])


def test_a_refit_goes_by_the_stored_split(study):
    resplit = replace(study, spec=study.spec.model_copy(update={"validation_share": 0.3}))
    assert resplit.refit("nb/none").scores(table()) == pytest.approx(study.refit("nb/none").scores(table()))


def test_the_forests_predictors_are_counted_and_not_the_risk_models(study, visit):  # noqa: F811
    study = study.with_summary(dropped=("age", "boost"))
    said = words_on(visit("predictors", study=save_study(study), predictors="simplified"))
    assert "All 7<" in said
    assert "The 5 used<" in said


def test_the_cohort_page_counts_both(study, visit):  # noqa: F811
    assert "with 7 predictors (the model keeps 1)" in words_on(visit("cohort", study=save_study(study)))


def test_every_refit_on_the_patients_who_chose_the_predictors_says_so(study):
    for seed in (1, 2):
        study = study.update(table(150, seed), method="together", jobs=1).study
        assert "updated.selected" in {each.entry for each in study.notices}


def test_a_common_value_does_not_make_a_new_patient_one_of_the_studys(study):
    assert not study.predict(table(50, seed=1))["notices"].str.contains("fitted on").any()


def test_a_validation_says_that_it_cannot_notice_a_part_of_the_studys_own_patients(study, yes_no_study):
    assert "shared_patients" in {each.code for each in study.validate(table()).notices}
    assert "overlap_unchecked" in {each.code for each in study.validate(table()[:200]).notices}
    unnamed = yes_no_table(200, seed=1).drop(columns="patient_id")
    assert "overlap_unchecked" not in {each.code for each in yes_no_study.validate(unnamed).notices}
