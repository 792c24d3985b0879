import pandas as pd
import pytest

from riskcore.data.examples import example
from riskcore.data.examples.ovarian import STATUS, ovarian_failure
from riskcore.stats import metrics

MANY = 60_000


@pytest.fixture(scope="module")
def made():
    return example("ovarian", patients=MANY)


def follow_up(table):
    return table["age_at_exit"], table["status"].map(STATUS.index)


def test_it_is_set_up_as_table_g1():
    made = example("ovarian")
    table, settings = made.export, made.spec.follow_up
    assert table.drop(columns=["patient_id", "age_at_exit", "status"]).shape == (7900, 28)
    assert (settings.horizons, settings.is_age) == (tuple(range(21, 40)), True)
    assert tuple(made.true_risk) == settings.horizons
    assert (len(settings.yes_no), len(settings.interactions), table["race"].nunique()) == (7, 2, 3)
    assert {*settings.yes_no, *sum(settings.interactions, ())} <= set(table)
    assert (table[list(settings.yes_no)] > 0).mean().between(0.002, 0.04).all()


def test_diagnoses_and_treatments_have_the_stated_shares(made):
    table = made.export
    shares = table["diagnosis"].value_counts(normalize=True)
    assert shares.tolist() == pytest.approx([0.3, 0.18, 0.13, 0.09, 0.09, 0.08, 0.08, 0.05], abs=1e-4)
    assert shares.index[:3].tolist() == ["leukaemia", "CNS tumour", "Hodgkin lymphoma"]
    for condition, share in {
        "cyclophosphamide_mg_m2 > 0": 0.42,
        "procarbazine_mg_m2 > 0": 0.09,
        "ovarian_dose_gy - total_body_dose_gy > 2": 0.16,
        "total_body_dose_gy > 0": 0.02,
    }.items():
        assert table.eval(condition).mean() == pytest.approx(share, abs=0.005), condition


def test_its_columns_hang_together(made):
    table = made.export
    for impossible in (
        "total_body_dose_gy > 0 and transplant == 'no'",
        "total_body_dose_gy > ovarian_dose_gy or total_body_dose_gy > pituitary_dose_gy",
        "age_at_exit <= age_at_diagnosis_years or age_at_exit > 40",
        "ced_mg_m2 < cyclophosphamide_mg_m2",
    ):
        assert table.query(impossible).empty, impossible


def test_events_and_censoring_have_the_stated_rates(made):
    time, status = follow_up(made.cohort.table)
    curve = metrics.cumulative_incidence(time, status, [21, 30, 34])
    assert curve["event"].tolist() == pytest.approx([0.08, 0.10, 0.12], abs=0.005)
    assert curve["competing"][2] == pytest.approx(0.03, abs=0.004)
    censored = [1 - metrics.horizon_labels(time, status, age)[1].mean() for age in (21, 30, 39)]
    assert censored == pytest.approx([0.05, 0.3, 0.6], abs=0.01)


def test_half_fail_early_at_the_stated_doses():
    doses = {"ovarian_dose_gy": [24, 20, 17, 13], "ced_mg_m2": [0, 0, 30_000, 30_000]}
    women = pd.DataFrame(doses | {"age_at_diagnosis_years": [0, 18, 0, 18], "transplant": "no"})
    assert ovarian_failure(women)[0] == pytest.approx([0.5] * 4)


@pytest.mark.parametrize("age", [21, 30, 39])
def test_the_true_risk_is_the_cumulative_incidence_in_each_fifth(made, age):
    label, weight = metrics.censoring_weights(*follow_up(made.cohort.table), age)
    fifths = metrics.risk_groups(label, made.true_risk[age], weight)
    assert fifths["observed"].tolist() == pytest.approx(fifths["predicted"].tolist(), abs=0.015)
    assert (made.true_risk.diff(axis=1).iloc[:, 1:] > 0).all(axis=None)


def test_dependent_censoring_misleads_ordinary_weights_but_leaves_the_truth(made):
    dependent = example("ovarian", patients=MANY, dependent_censoring=True)
    pd.testing.assert_frame_equal(dependent.true_risk, made.true_risk)
    dosed = (made.cohort.table["ovarian_dose_gy"] > 10).to_numpy()
    label, weight = metrics.censoring_weights(*follow_up(dependent.cohort.table), 39)
    assert metrics.observed_risk(label[dosed], weight[dosed]) > made.true_risk[39][dosed].mean() + 0.1
