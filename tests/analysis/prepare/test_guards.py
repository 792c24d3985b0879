import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from riskcore.analysis.prepare.guards import guards
from riskcore.analysis.prepare.record_numbers import sign_of_id
from riskcore.data.cohort import Column, derive, read_cohort
from riskcore.data.examples import example

PATIENTS = 2000
EVENT = np.random.default_rng(0).permutation(PATIENTS) < 200
#: A tenth of the events.
SOME = EVENT & (EVENT.cumsum() <= 20)
KINDS = {"f": "numeric", "i": "numeric", "M": "date"}


def warnings_for(values, label=EVENT):
    table = pd.DataFrame({"x": values})
    column = Column(name="x", label="The column", kind=KINDS.get(table["x"].dtype.kind, "categorical"))
    return guards(table, [column], label)


def record_numbers(cohort):
    numbers = (column.name for column in cohort.columns if column.kind == "numeric")
    return [name for name in numbers if sign_of_id(cohort.table[name].dropna().to_numpy())]


def flagged(cohort, outcome, event, code="leak", drop=()):
    table = cohort.table.dropna(subset=outcome)
    columns = [column for column in cohort.columns if column.name not in (outcome, *drop)]
    notices = guards(table, columns, (table[outcome] == event).to_numpy())
    return {notice.column: notice for notice in notices if notice.code == code}


def noise(seed=1):
    return np.random.default_rng(seed).normal(size=PATIENTS)


LEAKS = {
    "a level": (np.where(SOME, "rescue", "usual"), 'is "rescue", 20 of 20'),
    "gaps": (np.where(SOME, np.nan, noise()), "is empty, 20 of 20"),
    "cells": (np.where(SOME, noise(), np.nan), "is filled in, 20 of 20"),
    "an upper tail": (np.where(SOME, 9 + abs(noise()), noise()), "20 of 20"),
    "a lower tail": (np.where(SOME, -9 - abs(noise()), noise()), "20 of 20"),
    "a code among numbers": (np.where(SOME, 0, noise()), "is 0, 20 of 20"),
    "many small levels": (np.where(SOME, EVENT.cumsum().astype(str), "none"), 'but "none", 20 of 20'),
    "all the events": (np.where(EVENT | (noise() > 0.5), "tested", "untested"), "200 of"),
    "a noisy copy": (np.where(EVENT ^ (noise() > 1.6), "yes", "no"), "patients had the event"),
    "a near-perfect marker": (noise() + 3.5 * EVENT, "is at"),
    "a late date": (np.datetime64("2020-01-01", "s") + SOME * np.timedelta64(366, "D"), "2021-01-01"),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_described_whichever_outcome_is_the_event(kind):
    values, words = LEAKS[kind]
    [notice] = warnings_for(values)
    assert (notice.code, notice.severity, notice.column) == ("leak", "warning", "x")
    assert words in notice.message
    assert "leave it out" in notice.message
    assert notice.quotes_cells == (kind not in ("gaps", "cells"))
    assert [notice.code for notice in warnings_for(values, ~EVENT)] == ["leak"]


@pytest.mark.parametrize("patients", [200, 2000, 10_000])
@pytest.mark.parametrize("level", [-3, 0, 3])
def test_an_honest_predictor_with_an_auc_of_0_83_is_seldom_called_a_leak(patients, level):
    alarms = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        dose = rng.normal(size=patients)
        alarms += len(warnings_for(dose, rng.random(patients) < expit(level + 1.5 * dose)))
    assert alarms <= 4


def test_chance_and_empty_columns_are_no_leak():
    assert warnings_for(np.where(EVENT & (EVENT.cumsum() <= 2), "rare", "usual")) == []
    assert warnings_for(np.full(PATIENTS, np.nan)) == warnings_for(np.ones(PATIENTS)) == []
    assert warnings_for(noise(), np.zeros(PATIENTS)) == guards(pd.DataFrame(), [], EVENT) == []


def test_numbers_that_look_like_ids():
    rng = np.random.default_rng(1)
    for numbers in (
        np.arange(PATIENTS),
        rng.permutation(PATIENTS) + 500,
        rng.choice(30_000, PATIENTS, replace=False),
        rng.integers(10**9, 10**10, PATIENTS),
        rng.integers(1, 10**7, 400),
        rng.integers(10**4, 10**5, 200),
    ):
        assert sign_of_id(numbers.astype(float))


@pytest.mark.parametrize("patients", [30, 200, 2000])
def test_whole_number_measurements_do_not(patients):
    rng = np.random.default_rng(1)
    for numbers in (
        np.sort(rng.normal(60, 10, patients)),
        rng.normal(3400, 500, patients),
        rng.lognormal(9, 1, patients),
        rng.uniform(0, 3650, patients),
        rng.normal(250, 60, patients).round().clip(20) * 1000,
        rng.lognormal(11.5, 2, patients),
    ):
        assert sign_of_id(numbers.round()) is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["desquamation", "ovarian"])
def test_the_examples_pass(name, seed):
    made = example(name, seed)
    cohort, spec = derive(made.cohort, made.spec.derived), made.spec
    assert flagged(cohort, spec.outcome, spec.event, drop=["age_at_exit"]) == {}
    assert record_numbers(cohort) == []


def test_the_leaks_in_public_files(shared):
    trial = read_cohort(shared / "files/indo_rct_pep.dta")
    rarer = trial.table["outcome"].value_counts().idxmin()
    leaks = flagged(trial, "outcome", rarer)
    assert list(leaks) == ["mspep"]
    assert "40 of 40" in leaks["mspep"].message

    electric = read_cohort(shared / "files/electric.sav")
    for event in electric.table["CHD"].unique():
        assert "FIRSTCHD" in flagged(electric, "CHD", event)
    for event in electric.table["VITAL10"].unique():
        assert "is empty" in flagged(electric, "VITAL10", event)["DAYOFWK"].message


@pytest.mark.parametrize(
    "name",
    [
        "radiotherapy_osteoradionecrosis",
        "mi_pulmonary_oedema",
        "support_cancer",
        "thoracic_surgery",
        "ercp_pancreatitis",
        "preterm_birth",
        "ist_stroke",
        "gusto_mi",
    ],
)
def test_no_predictor_of_a_real_cohort_is_flagged(shared, name):
    cohort = read_cohort(shared / f"cohorts/{name}.csv")
    assert flagged(cohort, cohort.columns[-1].name, "yes", drop=["patient_id"]) == {}
    assert record_numbers(cohort) == []
