"""A study of visits is the study of its patients, and so is a validation."""

import numpy as np
import pandas as pd
import pytest

from riskcore import RiskcoreError, collapse_visits, evaluate, open_study, read_cohort, run_study, save_study
from riskcore.analysis.evidence.finding import Finding
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.release import release
from riskcore.analysis.validation.dates import dates_in
from riskcore.data.cohort.files import opening
from riskcore.output.wording.verdict import verdict
from tests.cohorts import yes_no_table
from tests.updates import recalibrated
from tests.visits import RECIPE, spread

SMALL = {
    "quick": True,
    "folds": 3,
    "jobs": 1,
    "model": "equation",
    "learners": ["lr"],
    "resamplers": ["none"],
}


def others(seed=5):
    return yes_no_table(200, seed).assign(patient_id=lambda table: "X" + table["patient_id"])


def warnings(found):
    return {each.code for each in found.notices if each.severity == "warning"}


@pytest.fixture(scope="module")
def flat():
    return run_study(yes_no_table(200), outcome="toxicity", **SMALL)


@pytest.fixture(scope="module")
def study():
    return run_study(spread(yes_no_table(200)), visits=RECIPE, **SMALL)


@pytest.mark.parametrize("seed", range(6))
def test_a_cohort_spread_into_shuffled_visits_collapses_to_itself(seed):
    table = yes_no_table(30 + 20 * seed, seed)
    back = collapse_visits(spread(table, seed), RECIPE).table[table.columns]
    pd.testing.assert_frame_equal(
        back.reset_index(drop=True), read_cohort(table).table.reset_index(drop=True)
    )


def test_it_gives_the_same_study(flat, study):
    assert (study.summary.patients, study.summary.people) == (200, 200)
    assert study.model.metadata.predictors == flat.model.metadata.predictors
    assert study.performance == flat.performance
    assert study.equation()["terms"] == flat.equation()["terms"]
    assert warnings(study) == warnings(flat)
    assert (prepare(*study.definition()).fold == study.patients.rows["fold"]).all()


@pytest.mark.parametrize("seed", [5, 6])
def test_it_gives_the_same_validation_and_the_same_risks(flat, study, seed):
    table, stored = others(seed), open_study(save_study(release(study)))
    expected = flat.validate(table)
    for later in (spread(table, seed), table):
        found = stored.validate(later)
        assert (found.patients, found.performance) == (200, expected.performance)
        assert warnings(found) == warnings(expected)
        risks = stored.predict(later.drop(columns=["grade", "toxicity"], errors="ignore"))
        assert risks["patient_id"].tolist() == table["patient_id"].tolist()
        assert risks["risk"].tolist() == flat.predict(table)["risk"].tolist()


def test_a_new_patient_with_no_visit_yet_gets_her_risk(flat, study):
    new = others().head(2).drop(columns="toxicity")
    assert study.predict(new.assign(seen=None, start=None))["risk"].equals(flat.predict(new)["risk"])


def test_a_recalibrated_copy_keeps_the_recipe(study):
    copy = recalibrated(study, study.validate(spread(others())))
    assert (copy.summary.patients, copy.spec.visits) == (200, study.spec.visits)
    assert "X00" not in release(copy).spec.model_dump_json()


def test_an_update_on_visits_fits_their_patients(study):
    newer = study.update(spread(others()), method="together", jobs=1).study
    assert (newer.summary.people, newer.spec.visits) == (400, study.spec.visits)


def test_an_outcome_that_the_study_had_once_a_patient_must_not_differ_later():
    def with_outcome(table):
        return spread(table).merge(table[["patient_id", "toxicity"]])

    study = run_study(
        with_outcome(yes_no_table(200)), outcome="toxicity", visits=RECIPE | {"outcome": None}, **SMALL
    )
    later = with_outcome(others())
    assert "outcome_disagrees" not in warnings(study.validate(later))
    found = study.validate(later.assign(toxicity=later["toxicity"].mask(later["grade"] == 2, "no")))
    assert Finding(found.tables, None).conclusion == "outcomes_disagree"
    with pytest.raises(RiskcoreError, match="nothing says how to combine"):
        study.validate(later.assign(toxicity=np.where(later["grade"] >= 3, "yes", "no")))


def test_visits_under_other_names_are_refused_until_they_are_matched(study):
    later = spread(others()).rename(columns={"seen": "datum"})
    with pytest.raises(RiskcoreError, match=r'made from .*"seen"'):
        study.validate(later)
    assert study.validate(later, mapping={"columns": {"seen": "datum"}}).patients == 200
    assert study.predict(later)["notices"].str.contains("each row is taken on its own").all()


@pytest.mark.parametrize("name", ["patient_id", "Akte"])
def test_rows_that_disagree_on_the_outcome_update_nothing(flat, name):
    later = spread(others()).assign(toxicity=lambda t: np.where(t["grade"] >= 3, "yes", "no"))
    found = flat.validate(later.rename(columns={"patient_id": name}))
    assert (found.patients, found.rows) == (200, len(later))
    assert "outcome_disagrees" in warnings(found)
    lines = verdict(Finding(found.tables, None))
    assert "disagree on the outcome" in lines["data"].reason
    assert lines["calibration"].grade == "unsure"
    with pytest.raises(RiskcoreError, match="nothing says how to combine them"):
        recalibrated(flat, found)
    with pytest.raises(RiskcoreError, match="nothing says how to combine them"):
        flat.update(later.rename(columns={"patient_id": name}))


def test_a_recipe_lets_a_study_without_one_be_validated_on_visits(flat):
    found = flat.validate(collapse_visits(spread(others()), RECIPE))
    assert found.performance == flat.validate(others()).performance


def test_anybodys_risks_count_patients_too():
    table = others().assign(risk=lambda t: t["mean_dose_gy"] / 100).drop(columns="patient_id")
    found = evaluate(pd.concat([table] * 2), outcome="toxicity", risk="risk")
    assert (found.patients, found.rows) == (200, 400)


def test_a_workbooks_visits_sheet_is_joined_each_time(flat, tmp_path):
    def workbook(table):
        visits, path = spread(table), tmp_path / "book.xlsx"
        with pd.ExcelWriter(path) as book:
            table.drop(columns=["toxicity", "mean_dose_gy"]).to_excel(
                book, sheet_name="Patients", index=False
            )
            visits[["patient_id", "start", "seen", "grade", "mean_dose_gy"]].to_excel(
                book, sheet_name="V", index=False
            )
        return path

    outcome = RECIPE["outcome"] | {"timed": True}
    recipe = RECIPE | {"sheets": ["Patients", "V"], "outcome": outcome}
    study = run_study(workbook(yes_no_table(200)), visits=recipe, follow_up={"horizons": [60]}, **SMALL)
    assert (study.summary.patients, study.summary.events) == (200, flat.summary.events)
    assert (study.spec.follow_up.unit, study.spec.event) == ("days", "event")
    found = study.validate(workbook(others()))
    assert (found.patients, found.events) == (200, (others()["toxicity"] == "yes").sum())


def test_drift_and_a_rivals_column_do_not_depend_on_the_order_of_visits(study):
    visits = spread(others()).sort_values(["patient_id", "seen"])
    visits["index"] = visits["max_dose_gy"].where(~visits["patient_id"].duplicated())
    # A row that is nobody's must not lend its score to the patient above it.
    visits = pd.concat([visits, visits.tail(1).assign(patient_id=None, index=1.0)])
    forward, backward = (
        study.validate(each, date="seen", against="index") for each in (visits, visits[::-1])
    )
    starts = visits.groupby("patient_id")["start"].first()
    assert dates_in(backward)["seen"].tolist() == starts.tolist()
    for name in ("periods", "cusum", "rival_leads"):
        pd.testing.assert_frame_equal(forward.tables[name], backward.tables[name])


def test_the_file_is_opened_once_for_the_model_its_rivals_and_its_dates(study, flat, tmp_path, monkeypatch):
    spread(others()).to_csv(file := tmp_path / "visits.csv", index=False)
    opened, load = [], opening.load
    monkeypatch.setattr(opening, "load", lambda source: opened.append(source) or load(source))
    found = study.validate(file, date="start", against=["max_dose_gy", study, flat])
    assert (len(found.comparisons), opened) == (3, [file])
