import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import riskcore
from benchmarks.simulations.updating import advice
from riskcore import RiskcoreError, open_study, save_study, store
from riskcore.analysis.evidence.answers import advised
from riskcore.analysis.release import release
from riskcore.analysis.validation.closed_test import closed_test
from tests.cohorts import time_table, yes_no_table
from tests.manuscripts import text_of

OTHER = yes_no_table(500, seed=1)


def typed(intercept, terms, outcome="toxicity"):
    document = {"name": "Typed", "kind": "logistic", "outcome": outcome, "event": "yes"}
    return open_study(riskcore.import_study(document | {"intercept": intercept, "terms": terms}))


def dose_and_smoking(shift=0.0, **more):
    dose = {"column": "mean_dose_gy", "coefficient": 1 / 7} | more
    return typed(-2.2 - 50 / 7 + shift, [dose, {"column": "smoker", "level": "yes", "coefficient": 0.9}])


def with_smoker(table):
    return table.assign(smoker=np.where(table["smoking"] == "current", "yes", "no"))


def gusto_model(reference, shift=0.0, slope=1.0):
    fitted = reference[reference["model"] == "gusto without R01"].set_index("what")["value"] * slope
    terms = [{"column": name, "coefficient": fitted[name]} for name in ("age", "systolic_bp", "pulse")]
    levels = (("sex", "male"), ("previous_mi", "yes"))
    terms += [{"column": name, "level": level, "coefficient": fitted[name + level]} for name, level in levels]
    return typed(fitted["(Intercept)"] + shift, terms, "died_30d")


@pytest.mark.parametrize(
    ("case", "shift", "slope", "method"),
    [
        ("as fitted", 0, 1, "none"),
        ("intercept + 0.7", 0.7, 1, "intercept"),
        ("log-odds x 1.6 + 1.4", 1.4, 1.6, "slope"),
    ],
)
def test_the_closed_tests_are_those_of_r(shared, case, shift, slope, method):
    reference = pd.read_csv(shared / "reference" / "r_regression.csv")
    here = pd.read_csv(shared / "cohorts" / "gusto_mi.csv").query("region == 'R01'")
    found = gusto_model(reference, shift, slope).update(here)
    expected = reference["value"][reference["model"] == f"closed test on R01, {case}"]
    assert list(found.tests["p"]) == pytest.approx(list(expected), rel=1e-4, abs=0)
    assert list(found.tests["df"]) == [6, 5, 4]
    assert (found.method, found.study is None) == (method, method == "none")
    if found.study:
        slope_is_one = found.study.model.recalibration[0, 1] == 1
        assert slope_is_one == (method == "intercept")
        assert found.study.predict(here)["risk"].mean() == pytest.approx(
            (here["died_30d"] == "yes").mean(), 1e-3
        )


@pytest.mark.parametrize("design", ["yes/no", "censored", "censored, competing, 3 horizons"])
def test_a_right_model_is_left_and_a_wrong_one_is_refitted(design):
    assert [advice(design, "right", 600, seed) for seed in range(40)].count("none") >= 35
    assert advice(design, "one effect reversed", 2000, 0) == "refit"


def test_repeated_rows_are_no_further_evidence():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 3))
    label = (random.random(400) < expit(x.sum(axis=1))).astype(int)
    once = closed_test(label, np.ones(400), np.arange(400), x.sum(axis=1), x)
    rows = np.arange(400).repeat(10)
    tenfold = closed_test(label[rows], np.ones(4000), rows, x.sum(axis=1)[rows], x[rows])
    assert list(tenfold["chi_square"]) == pytest.approx(list(once["chi_square"]), rel=0.3)


def test_a_small_group_without_events_does_not_condemn_a_weighted_model():
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=600), np.arange(600) < 6])
    label = (random.random(600) < expit(x[:, 0] - 1.5)) & (x[:, 1] == 0)
    assert (
        advised(closed_test(label * 1, random.uniform(1, 2, 600), np.arange(600), x[:, 0] - 1.5, x)) == "none"
    )


def test_an_update_names_its_parent_whose_risks_stay():
    parent, table = dose_and_smoking(shift=-1), with_smoker(OTHER)
    before, found = parent.predict(table)["risk"], parent.update(table)
    assert (found.method, "too low" in found.advice) == ("intercept", True)
    child = save_study(found.study)
    assert store.record(child).parent == parent._id
    assert list(store.newer_versions(store.record(parent._id))) == [child]
    assert open_study(parent._id).predict(table)["risk"].equals(before)
    assert 'newer version of "Typed"' in release(open_study(child)).notices[0].message
    store.delete(child)
    assert not store.newer_versions(store.record(parent._id))


def test_the_methods_of_a_shifted_equation_claim_no_fit_that_was_not_made():
    table = with_smoker(OTHER)
    once = dose_and_smoking(shift=-1).update(table).study
    said = text_of(once)
    assert "taken as given" in said
    assert not re.search("maximum likelihood|conditional mean|chosen by testing|already been recal", said)
    twice = once.update(with_smoker(yes_no_table(300, seed=2)), method="slope").study
    assert "already been recalibrated" in text_of(twice)


def test_a_refit_of_a_straight_equation_is_the_plain_regression():
    table = with_smoker(OTHER)
    refit = dose_and_smoking().update(table, method="refit", jobs=1).study
    x = np.column_stack([np.ones(500), table["mean_dose_gy"], table["smoker"] == "yes"])
    residuals = (table["toxicity"] == "yes") - refit.predict(table)["risk"]
    assert residuals @ x == pytest.approx(0, abs=1e-3)  # the likelihood's score equations
    assert set(refit.model.metadata.predictors) == {"mean_dose_gy", "smoker"}


def test_both_cohorts_are_one_whatever_their_ids_and_words(time_study):
    words = {"censored": "relapse", "relapse": "1", "death": "2"}  # one word changes its meaning
    ours, theirs = time_table(), time_table(300, seed=1)
    renamed = theirs.assign(status=theirs["status"].map(words))
    both = time_study.update(renamed, method="together", event="1", censored="relapse", jobs=1).study
    assert (both.summary.patients, both.summary.people) == (900, 900)
    codes = pd.concat([ours, theirs])["status"].map({"censored": 0, "relapse": 1, "death": 2})
    assert list(both.patients.outcomes.status) == list(codes)
    assert both.model.metadata.predictors == time_study.model.metadata.predictors


def test_what_cannot_be_refitted_is_tested_up_to_a_slope(ensemble_study, yes_no_study):
    for study, table in (
        (ensemble_study, OTHER),
        (yes_no_study, OTHER.drop(columns="age")),
        (yes_no_study, OTHER[:150]),
    ):
        found = study.update(table, method="intercept")
        assert (set(found.tests["largest"]), list(found.tests["df"])) == ({"slope"}, [2, 1])


def test_refusals_name_their_cause(ensemble_study, yes_no_study):
    for study, table, method, cause in (
        (ensemble_study, OTHER, "refit", "no coefficients"),
        (yes_no_study, OTHER.drop(columns="age"), "together", 'no values of "age"'),
        (yes_no_study.without_patients(), OTHER, "together", "no patients of its own"),
        (yes_no_study, yes_no_table(), "auto", "in both cohorts"),
        (yes_no_study, OTHER[:25], "auto", "at least 10"),
        (yes_no_study, OTHER, "best", 'no method "best"'),
    ):
        with pytest.raises(RiskcoreError, match=cause):
            study.update(table, method=method)
