import numpy as np
import pandas as pd
import pyreadstat
import pytest

import riskcore
from riskcore import ReadOptions, RiskcoreError, read_cohort, run_study
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.validation.overlap import shared_patients
from riskcore.output.wording import words
from riskcore.stats import metrics
from tests.cohorts import time_table, yes_no_table
from tests.later import LEAN, validate
from tests.updates import recalibrated

OTHER = yes_no_table(300, seed=1)


def codes(found):
    return {notice.code for notice in found.notices}


def test_the_figures_are_those_of_the_frozen_models_predictions(yes_no_study):
    found = yes_no_study.validate(OTHER)
    risk, label = yes_no_study.predict(OTHER)["risk"], OTHER["toxicity"] == "yes"
    for name, value in metrics.performance(label, risk).items():
        assert found.performance[0][name] == pytest.approx(value)
    assert "shared_patients" not in codes(found)  # although every id is also one of the study's


def test_other_names_and_values_are_matched_but_never_guessed(yes_no_study):
    theirs = OTHER.rename(columns={"toxicity": "skin", "age": "AGE_Y"})
    theirs["skin"] = theirs["skin"].map({"yes": 1, "no": 2})
    columns = {"toxicity": "skin", "age": "AGE_Y"}
    with pytest.raises(RiskcoreError, match='no column "toxicity"'):
        yes_no_study.validate(theirs)
    with pytest.raises(RiskcoreError, match="Say which is the event"):
        yes_no_study.validate(theirs, mapping={"columns": columns})
    found = yes_no_study.validate(theirs, mapping={"columns": columns}, event="1")
    assert found.performance == yes_no_study.validate(OTHER).performance


def test_a_files_value_labels_say_what_its_codes_mean(yes_no_study, tmp_path):
    coded = OTHER.assign(toxicity=OTHER["toxicity"].map({"yes": 0.0, "no": 1.0}))
    pyreadstat.write_sav(coded, tmp_path / "a.sav", variable_value_labels={"toxicity": {0: "Yes", 1: "No"}})
    assert yes_no_study.validate(tmp_path / "a.sav").events == (OTHER["toxicity"] == "yes").sum()


def test_differences_and_doubtful_columns_are_pointed_out(yes_no_study):
    theirs = OTHER.assign(mean_dose_gy=OTHER["mean_dose_gy"] * 100, centre="Elsewhere").drop(columns="boost")
    found = validate(yes_no_study.without_patients(), theirs)
    assert {"outside_range", "absent_inputs", "overlap_unchecked"} <= codes(found)
    assert found.differences["column"][0] == "mean_dose_gy"
    assert found.tables["centres"]["group"].tolist() == ["All patients", "Elsewhere"]


@pytest.mark.parametrize("change", [{"patient_id": "none"}, {"age": 1.0}])
def test_patients_in_both_are_found_under_new_ids_or_with_a_changed_value(yes_no_study, change):
    again = yes_no_table()[300:330].assign(**change)
    if "patient_id" in change:
        again["patient_id"] = [f"X{i}" for i in range(30)]
    mixed = pd.concat([OTHER, again], ignore_index=True)
    found = validate(yes_no_study, mixed)
    assert "shared_patients" in codes(found)
    assert 30 <= found.shared <= 31
    with pytest.raises(RiskcoreError, match="Leave them out"):
        recalibrated(yes_no_study, found)
    assert validate(yes_no_study, mixed, FileMapping(without_shared=True)).patients == 330 - found.shared


def test_a_recalibrated_copy_keeps_the_warning_of_a_leak():
    def leaking(table):
        return table.assign(dressing=table["toxicity"].map({"yes": "needed", "no": "spared"}))

    study = riskcore.run_study(leaking(yes_no_table()), outcome="toxicity", **LEAN)
    copy = study.update(leaking(OTHER), method="intercept").study
    assert [each.column for each in copy.notices if each.code == "leak"] == ["dressing"]


def test_equal_categories_under_equal_ids_are_no_sign_of_one_patient():
    own, other = np.random.default_rng(0).integers(2, size=(2, 500, 4)).astype(float)
    ids = pd.Series(range(500)).astype(str)
    assert not shared_patients(own, other, ids, ids).any()
    assert shared_patients(own, own, ids, ids).all()


def test_exclusions_and_a_derived_outcome_apply_to_the_new_cohort():
    def graded(table):
        return table.assign(grade=np.where(table["toxicity"] == "yes", 3, 1)).drop(columns="toxicity")

    severe = {"conditions": [{"column": "grade", "operator": ">=", "value": "3"}]}
    study = riskcore.run_study(
        graded(yes_no_table()),
        outcome="severe",
        derived=[{"kind": "endpoint", "name": "severe", "rule": severe}],
        exclusions=[{"conditions": [{"column": "smoking", "operator": "=", "value": "former"}]}],
        learners=["nb"],
        resamplers=["none"],
        sweep=[],
        folds=2,
        jobs=1,
    )
    kept = OTHER[OTHER["smoking"] != "former"]
    found = study.validate(graded(OTHER))
    assert (found.patients, found.events) == (len(kept), (kept["toxicity"] == "yes").sum())
    assert study.validate(OTHER.rename(columns={"toxicity": "severe"})).performance == found.performance


def cut_at(table, years):
    late = table["years"] > years
    return table.assign(years=table["years"].mask(late, years), status=table["status"].mask(late, "censored"))


def test_horizons_beyond_the_follow_up_are_skipped_or_refused(time_study):
    found = time_study.validate(cut_at(time_table(seed=1), 5))
    assert [row["horizon"] for row in found.performance] == [2, 5]
    assert "horizon_skipped" in codes(found)
    with pytest.raises(RiskcoreError, match="horizon 2 cannot be used"):
        time_study.validate(cut_at(time_table(seed=1), 1))


def test_an_unknown_way_of_ending_is_not_taken_to_compete(time_study):
    theirs = time_table(seed=1).replace({"status": {"censored": "lost"}})
    with pytest.raises(RiskcoreError, match='"lost"'):
        time_study.validate(theirs)
    found = time_study.validate(
        theirs.assign(years=theirs["years"] * 12), event="relapse", censored=("lost",)
    )
    assert "time_unit" in codes(found)


def test_a_recalibrated_copy_fits_the_new_cohort_and_has_figures_of_its_own(yes_no_study):
    theirs = yes_no_table(1200, seed=2)
    theirs = theirs[(theirs["toxicity"] == "yes") | (theirs.index % 3 == 0)]
    study, model = yes_no_study, yes_no_study.model
    found = validate(study, theirs)
    assert found.performance[0]["oe"] > 1.4
    copy = riskcore.open_study(riskcore.save_study(recalibrated(study, found, "slope")))
    label, risk = theirs["toxicity"] == "yes", copy.predict(theirs)["risk"]
    assert metrics.calibration_line(label, risk) == pytest.approx((0, 1), abs=1e-4)
    assert copy.performance[0]["slope"] < 1 - 1e-3  # cross-validated, and so not the perfect fit above
    assert copy.summary.patients == len(theirs)
    assert copy.candidates.empty
    filled = copy.model.encoder.fill(copy.model.values(found.cohort.table))
    own, inherited = (
        np.linalg.norm(each.function.deviations(filled), axis=0) for each in (copy.model, model)
    )
    assert (own > copy.tables["recalibration"]["slope"].item() * inherited).all()


def test_a_copy_over_time_keeps_the_horizons_that_were_recalibrated(time_study):
    theirs = cut_at(time_table(seed=3).eval("years = years / 2"), 5)
    found = validate(time_study, theirs)
    copy = riskcore.open_study(riskcore.save_study(recalibrated(time_study, found)))
    risks = copy.predict(theirs)[["risk_2", "risk_5"]]
    assert copy.horizons == (2, 5)
    assert risks.mean().tolist() == pytest.approx(
        [row["observed_risk"] for row in found.performance], abs=0.03
    )
    assert (risks["risk_5"] >= risks["risk_2"]).all()


@pytest.mark.parametrize("synthetic_model", [False, True])
def test_a_recalibrated_copy_says_whose_patients_are_synthetic(yes_no_study, synthetic_model):
    study = yes_no_study.with_summary(synthetic=synthetic_model)
    table = OTHER if synthetic_model else OTHER.assign(patient_id=[f"synthetic-{i}" for i in range(300)])
    copy = recalibrated(study, validate(study, table))
    built, _, later = words.built_on(copy).partition("Recalibrated to")
    assert ("synthetic" in built, "synthetic" in later) == (synthetic_model, not synthetic_model)
    assert (copy.origin.built_on_synthetic, copy.summary.synthetic) == (synthetic_model, not synthetic_model)
    assert any("model was built on synthetic" in each.message for each in copy.notices) == synthetic_model


def test_outcome_values_that_the_study_merged_are_one_in_a_later_file_too():
    def split(table):
        return table.assign(
            toxicity=table["toxicity"].mask(table["toxicity"].eq("yes") & (table.index % 2 == 0), "severe")
        )

    options = ReadOptions(columns={"toxicity": {"rename": {"severe": "yes"}}})
    study = run_study(read_cohort(split(yes_no_table(200)), options), outcome="toxicity", **LEAN)
    other = yes_no_table(200, seed=1)
    for event in (None, "yes"):
        assert study.validate(split(other), event=event).events == other["toxicity"].eq("yes").sum()
