"""Evidence that is none: a model's own cohort, a cohort that comes again, and a file that is in doubt."""

import numpy as np
import pandas as pd
import pytest

import riskcore
from riskcore import RiskcoreError, import_study, open_study, save_study, store
from riskcore.actions.keep import answer
from riskcore.analysis.evidence.finding import independent, kept_finding
from riskcore.analysis.release import release
from riskcore.analysis.signature import signature
from riskcore.output.overview import overview
from riskcore.output.wording.checks import caveats, in_cohorts
from tests.analysis.validation.test_updating import OTHER, dose_and_smoking, with_smoker
from tests.cohorts import time_table
from tests.later import LEAN, clinic_table

ELSEWHERE = clinic_table(400, seed=1)


def corrected(table, seed=0):
    """With 20 cells changed, in any of its columns but the id."""
    random, table = np.random.default_rng(seed), table.copy()
    for name in random.choice(table.columns.drop("patient_id"), 20):
        row, other = random.choice(table.index, 2)
        table.loc[row, name] = table.loc[other, name]
    return table


def signed(study, table):
    columns = [study.column("toxicity"), *study.model.predictors]
    typed = table.astype({each.name: str for each in columns if each.levels})
    return signature(typed, columns, np.arange(len(table)), table["patient_id"])


def test_a_cohort_is_known_after_corrections_and_never_taken_for_another(clinic_study):
    tables = [clinic_table(400, seed).assign(patient_id=ELSEWHERE["patient_id"]) for seed in range(25)]
    known = [signed(clinic_study, each) for each in tables]
    assert sum(one.matches(other) for one in known for other in known) == len(known)
    for seed, table in enumerate(tables):
        assert signed(clinic_study, corrected(table, seed)[::-1]).matches(known[seed])


def test_a_signature_says_nothing_of_a_column_in_which_few_people_stand_out(clinic_study):
    few = np.arange(400) % 37 == 5
    table = ELSEWHERE.assign(
        crp=np.where(few, 987.6, 1.0), site=ELSEWHERE["site"].replace("larynx", "oropharynx")
    )
    table.loc[7, "site"] = "larynx"
    found = signed(clinic_study, table)
    assert "crp" not in found.model_dump_json()
    assert not [name for name in found.moments if name.startswith("site")]


def test_the_same_patients_count_once_when_corrected_or_coded_otherwise(clinic_study):
    study = open_study(study_id := save_study(clinic_study))
    study.validate(ELSEWHERE, keep="First")
    study.validate(corrected(ELSEWHERE), keep="Corrected")
    recoded = ELSEWHERE.assign(
        patient_id=range(400), smoker=1 - ELSEWHERE["smoker"], toxicity=1 - ELSEWHERE["toxicity"]
    )
    study.validate(recoded[::-1], keep="Recoded", mapping={"confirmed": ["smoker"]})
    assert [each.name for each in independent(study)] == ["Recoded"]
    study.validate(clinic_table(400, seed=2), keep="Others")
    assert in_cohorts(study, None).startswith("It has been checked on 2 other cohorts")
    card = overview(study_id, store.record(study_id), store.manifest(study_id))
    assert (card.checked, card.worst) == ("Checked on 2 other cohorts", ("Did not hold up elsewhere", "no"))


@pytest.mark.parametrize("through", ["study file", "equation file"])
def test_a_copy_without_patients_knows_its_own_cohort(clinic_study, through):
    made = (
        save_study(release(clinic_study))
        if through == "study file"
        else import_study(clinic_study.equation())
    )
    copy = open_study(made)
    for name, table in (("Same", clinic_table()), ("Corrected", corrected(clinic_table()))):
        assert copy.validate(table, keep=name, independent=True).finding(None).conclusion == "own_patients"
    assert in_cohorts(copy, None).startswith("No check counts as one elsewhere")
    with pytest.raises(RiskcoreError, match="patients that the model was built on"):
        copy.update(clinic_table(), method="intercept")
    assert copy.validate(ELSEWHERE, independent=True).overlap == "none"


def test_a_typed_equation_has_not_held_up_until_it_is_said_whom_it_was_built_on():
    paper, table = dose_and_smoking(), with_smoker(OTHER)
    paper.validate(table, keep="Ours")
    assert "whom it may have been built on" in in_cohorts(paper, None)
    answer(paper._id, paper.validations[0], independent=False)
    paper.validate(table, keep="Ours", against="age")
    assert kept_finding(paper.validations[0], None).conclusion == "own_patients"
    assert not independent(paper)
    paper.validate(table, keep="Ours", independent=True)
    assert [each.overlap for each in independent(paper)] == ["none"]


def test_nothing_is_kept_or_updated_while_the_time_unit_is_in_doubt(time_study):
    typed = {"name": "Typed", "kind": "cox", "outcome": "status", "event": "relapse", "censored": "censored"}
    typed |= {"time": "years", "terms": [{"column": "size_mm", "coefficient": 0.08}]}
    typed |= {
        "baseline": [{"horizon": 10, "survival": 0.9}],
        "outcome_values": ["relapse", "censored", "death"],
    }
    table = time_table(300, seed=1)
    for study_id, times in ((save_study(time_study), 8), (import_study(typed), 12)):
        study, theirs = open_study(study_id), table.assign(years=table["years"] * times)
        with pytest.raises(RiskcoreError, match="not kept while its file is in doubt"):
            study.validate(theirs, keep="Months")
        with pytest.raises(RiskcoreError, match="Match that column first"):
            study.update(theirs)
        assert not open_study(study_id).validations
        # An earlier release kept it all the same.
        store.keep_validation(study_id, study.validate(theirs).kept_as("Months"))
        assert "Months" not in (caveats(open_study(study_id), study.horizons[-1]) or "")
        assert not study.validate(theirs, mapping={"confirmed": ["years"]}).in_doubt


@pytest.mark.parametrize("name", ["smoker", "ecog"])
def test_other_codes_cannot_be_right_as_they_are(clinic_study, name):
    theirs, study = ELSEWHERE.assign(**{name: ELSEWHERE[name] + 1}), open_study(save_study(clinic_study))
    for said in ({"confirmed": [name]}, {"values": {name: {"1": "1"}}, "confirmed": [name]}):
        assert [each.column for each in study.match(theirs, mapping=said).notices] == [name]
        with pytest.raises(RiskcoreError, match="not kept"):
            study.validate(theirs, mapping=said, keep="Theirs")
    meant = {"values": {name: {str(code + 1): str(code) for code in set(ELSEWHERE[name])}}}
    assert (
        study.validate(theirs, mapping=meant, keep="Theirs").performance
        == study.validate(ELSEWHERE).performance
    )


def test_a_cox_model_whose_hazards_are_not_proportional_is_left_alone_on_its_own_patients():
    random = np.random.default_rng(0)
    early, steady = random.normal(size=(2, 1200))
    # One effect lasts for the first year, and then turns round.
    first, later = (
        random.exponential(size=(2, 1200)) / np.exp([early * 1.2 + steady / 2, steady / 2 - early / 2]) * 6
    )
    time, end = np.where(first < 1, first, 1 + later), random.uniform(3, 10, 1200)
    table = pd.DataFrame(
        {"early": early, "steady": steady, "years": np.minimum(time, end), "died": (time < end) * 1}
    )
    follow_up = {"time": "years", "censored": "0", "horizons": (1, 5)}
    fitted = riskcore.run_study(table, outcome="died", event="1", follow_up=follow_up, plain=True, **LEAN)
    # Without its means it cannot know them, so the test alone must leave it.
    typed = open_study(import_study(fitted.equation() | {"means": []}))
    found = typed.update(table)
    assert (found.method, found.advice.startswith("Leave it")) == ("none", True)
    assert found.tests["p"].min() > 0.9
    assert typed.validate(table).finding(1).calibration.degree == "suspect"
    assert typed.update(table.eval("steady = -steady"), method="intercept").advised == "refit"
