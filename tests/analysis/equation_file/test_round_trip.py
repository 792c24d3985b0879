"""An equation that comes back from its file reads and judges another cohort as its study does."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from riskcore import ReadOptions, RiskcoreError, import_study, open_study, read_cohort, run_study, store
from riskcore.analysis.equation_file.document import stated
from riskcore.analysis.equation_file.file import StatedFollowUp, StatedSpec
from riskcore.analysis.equation_file.study import published_study
from riskcore.analysis.equation_file.typed import as_typed
from riskcore.analysis.release import release
from riskcore.data.spec import FollowUp, Spec
from tests.cohorts import time_table, yes_no_table
from tests.later import LEAN
from tests.papers import TOXICITY
from tests.updates import recalibrated
from tests.visits import RECIPE, spread


def rule(*conditions, join="any"):
    keys = ("column", "operator", "value")
    return {"conditions": [dict(zip(keys, each, strict=False)) for each in conditions], "join": join}


def came_back(study):
    return open_study(import_study(json.loads(json.dumps(study.equation()))))


def assert_alike(study, back, later):
    own, theirs = study.validate(later), back.validate(later)
    assert own.flow[-1].remaining < own.flow[0].remaining
    assert [step.removed for step in theirs.flow] == [step.removed for step in own.flow]
    assert (theirs.patients, theirs.events) == (own.patients, own.events)
    assert theirs.risks == pytest.approx(own.risks, abs=1e-12)
    assert theirs.performance == [pytest.approx(each) for each in own.performance]
    assert set(own.tables) - set(theirs.tables) == {"differences"}
    risks = [each.predict(later).filter(like="risk").to_numpy() for each in (study, back)]
    known = ~np.isnan(risks[1])
    assert known.mean() > 0.5
    assert risks[1][known] == pytest.approx(risks[0][known], abs=1e-12)
    assert back.equation() == came_back(back).equation()


def graded_table(seed):
    """The outcome comes from a grade with a code for "not known", and old patients fare far worse."""
    table, random = yes_no_table(seed=seed), np.random.default_rng(seed)
    severe = (table.pop("toxicity") == "yes") | (table["age"] > 78)

    def sprinkled(values, odd):
        return np.where(random.random(len(table)) < 0.06, odd, values)

    crp = random.lognormal(1, 0.8, len(table)).round(1)
    return table.assign(
        patient_id=f"{seed}-" + table["patient_id"],
        age=sprinkled(sprinkled(table["age"].fillna(999), 999), 140),
        grade=sprinkled(np.where(severe, 3, random.integers(3, size=len(table))), 9),
        smoking=sprinkled(sprinkled(table["smoking"], "ex"), "pipe"),
        intent=sprinkled(sprinkled(["curative"] * len(table), "palliative"), "symptoms"),
        crp=np.where(crp < 2, "<2", crp.astype(str)),
    )


@pytest.fixture(scope="module")
def graded_study():
    overrides = {
        "age": {"missing_codes": ["999"], "low": 18, "high": 110},
        "grade": {"missing_codes": ["9"]},
        "smoking": {"rename": {"ex": "former"}},
        "intent": {"rename": {"symptoms": "palliative"}},
    }
    return run_study(
        read_cohort(graded_table(0), ReadOptions(columns=overrides)),
        outcome="severe",
        event_words="a severe reaction",
        by_when="by day 90",
        id="patient_id",
        centre="centre",
        only=("mean_dose_gy", "smoking", "crp"),
        derived=[
            {"kind": "endpoint", "name": "severe", "rule": rule(("grade", ">=", 3))},
            {"kind": "sum", "name": "total_gy", "columns": ["max_dose_gy", "boost_dose_gy"]},
            {"kind": "endpoint", "name": "withdrew", "rule": rule(("patient_id", "=", "0-P0009"))},
        ],
        exclusions=[
            rule(("age", ">", 78)),
            rule(("smoking", "=", "pipe")),
            rule(("intent", "=", "palliative")),
            rule(("total_gy", ">", 88), ("patient_id", "=", "0-P0007")),
        ],
        **LEAN,
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_exclusions_codes_ranges_levels_and_a_derived_outcome_come_back(graded_study, seed):
    back = came_back(graded_study)
    assert_alike(graded_study, back, graded_table(seed))
    assert (back.spec.event_words, back.spec.by_when) == ("a severe reaction", "by day 90")


def test_they_outlast_a_correction_in_the_tables_too(graded_study):
    typed = as_typed(stated(release(came_back(graded_study))))
    corrected = open_study(store.create(store.Record(name="x"), published_study(typed.document())))
    assert_alike(graded_study, corrected, graded_table(1))
    (smoking,) = (row.id for row in typed.inputs if row.name == "smoking")
    shorter = published_study(typed.without_row("inputs", smoking).document())
    assert shorter.spec.exclusions == corrected.spec.exclusions


def test_they_outlast_an_update_on_a_file_that_lacks_some_of_their_columns(graded_study):
    later = graded_table(3).drop(columns=["centre", "intent"])
    updated = recalibrated(graded_study, graded_study.validate(later))
    updated = open_study(store.create(store.Record(name="x"), updated))
    assert_alike(updated, came_back(updated), graded_table(1))


def test_no_id_and_no_centres_name_leaves(graded_study):
    spec = graded_study.spec
    named = [
        rule(("patient_id", "=", "0-P0008"), ("age", "<", 50), join="all"),
        rule(("withdrew", "=", "yes")),
    ]
    study = replace(graded_study, spec=Spec(**dict(spec) | {"exclusions": named}))
    for each in (graded_study, study):
        text = json.dumps(each.equation())
        assert "P000" not in text
        assert "North" not in text
    assert [each["conditions"][0]["column"] for each in study.equation()["exclusions"]] == ["withdrew"]


def dated_table(seed):
    """Follow-up from two dates, a sample of those without the event, and codes among the outcomes."""
    table, random = time_table(400, seed), np.random.default_rng(seed)
    start = pd.Timestamp("2005-01-01") + pd.to_timedelta(random.integers(900, size=len(table)), "D")
    end = start + pd.to_timedelta((365.25 * table.pop("years")).round() + 30, "D")
    odd = random.choice(["", "moved away", "unknown", "withdrawn"], len(table), p=[0.85, 0.05, 0.05, 0.05])
    return table.assign(
        patient_id=f"{seed}-" + table["patient_id"],
        start=start,
        end=end.mask(random.random(len(table)) < 0.05),
        joined=random.integers(2, size=len(table)) / 2,
        status=np.where(odd == "", table["status"], odd),
        stands_for=np.where(table["status"] == "relapse", 1, 3),
    )


def test_a_derived_time_its_unit_entry_weights_and_the_outcomes_codes_come_back():
    status = {"rename": {"moved away": "censored"}, "missing_codes": ["unknown"]}
    follow_up = {"time": "followed", "unit": "months", "entry": "joined", "weight": "stands_for"}
    study = run_study(
        read_cohort(dated_table(0), ReadOptions(columns={"status": status})),
        outcome="status",
        event="relapse",
        only=("size_mm", "grade"),
        derived=[{"kind": "interval", "name": "followed", "start": "start", "end": "end", "unit": "months"}],
        exclusions=[rule(("followed", "is empty")), rule(("status", "=", "withdrawn"))],
        follow_up=follow_up | {"censored": "censored", "horizons": [24, 48]},
        **LEAN,
    )
    back = came_back(study)
    assert_alike(study, back, dated_table(1))
    assert back.spec.follow_up == study.spec.follow_up


def test_an_exclusion_by_what_visits_show_comes_back():
    visits = RECIPE | {"columns": [{"take": "count", "column": "grade", "name": "visits", "until": 34}]}
    settings = {"only": ("mean_dose_gy", "smoking"), "exclusions": [rule(("visits", "<", 3))]}
    study = run_study(spread(yes_no_table(200)), visits=visits, **settings, **LEAN)
    later = yes_no_table(200, seed=1)
    assert_alike(study, came_back(study), spread(later.assign(patient_id="B" + later["patient_id"])))


def test_a_setting_travels_unless_it_only_steers_the_fit():
    """A new field of `Spec` or `FollowUp` fails here until somebody has said which it is."""
    of_the_fit = (
        "lkb drop keep only model plain splines products max_predictors rises falls protocol seed validation"
        " validation_share date folds quick learners resamplers sweep penalties follow_up answered start_from"
    )
    assert Spec.model_fields.keys() - StatedSpec.model_fields.keys() == set(of_the_fit.split())
    assert FollowUp.model_fields.keys() - StatedFollowUp.model_fields.keys() == {
        "yes_no",
        "interactions",
        "fill_time",
    }


def test_a_papers_exclusions_can_be_written_by_hand():
    table = yes_no_table().dropna()
    exclusions = [rule(("max_dose_gy", ">", 70), ("boost", "=", "yes"), join="all")]
    document = TOXICITY | {"exclusions": exclusions}
    with pytest.raises(RiskcoreError, match=r'"boost = yes" cannot be used.*other_columns'):
        import_study(document)
    study = open_study(
        import_study(document | {"other_columns": [{"name": "boost", "levels": ["no", "yes"]}]})
    )
    assert study.validate(table).patients == len(table.query("max_dose_gy <= 70 or boost == 'no'"))
    assert [column.name for column in study.model.inputs] == ["mean_dose_gy", "age", "smoking"]
